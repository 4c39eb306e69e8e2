"""The calculator as a tool. The model may arrange numbers, but they come from the user or from a source."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from agents.ask.result import ToolResult
from agents.ask.session import Session
from memory.errors import DaybreakError
from tools.calculator import calculate, written
from tools.evidence.details import figures_in
from tools.evidence.passages import Passage

# Numbers that a sum may need though nobody typed them: small ones, and those that convert units.
_UNITS = (
    "52 60 100 180 360 365 1000 1024 3600 86400 1000000 1.609344 1.60934 1.609 2.54 0.3048 0.45359237 0.453592 0.5 0.25"
)
CONSTANTS = {Decimal(number) for number in [*range(13), 24, 30, *_UNITS.split()]}
_NUMBER = re.compile(r"(?<![\w.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")
_SYMBOLS = "^([-0-9.,+*/^() ]|sqrt|abs|round|min|max|exp|log|sin|cos|tan|floor|ceil|pi){1,120}$"
Expression = Annotated[str, Field(json_schema_extra={"pattern": _SYMBOLS})]


def calculator(session: Session, expression: Expression) -> ToolResult:
    """a calculation

    "expression": the arithmetic, with numbers as the user or a source gives them. Do not work it out.
    """
    value = written(calculate(expression))
    if re.fullmatch(r"[\d.,() ]*", expression):
        raise DaybreakError(f"“{expression}” is a number, not a calculation.")
    if session.sources and not session.workings and set(_operands(expression)) <= CONSTANTS:
        raise DaybreakError(f"“{expression}” has no number from the sources.")
    return ToolResult(
        f"{expression.strip()} = {value}", dict.fromkeys(sentences_with_operands(session, expression), "")
    )


def sentences_with_operands(session: Session, expression: str) -> list[Passage]:
    """The sources' sentences that the expression takes numbers from. Raises for a number from nowhere."""
    said = [session.request, str(session.run.today), *(result.in_full for result in session.workings)]
    said += [f"{turn.request}\n{turn.reply}" for turn in session.conversation.turns]
    known = _numbers_and_factors("\n".join(said)) | CONSTANTS
    read = [sentence for passage in session.sources for sentence in passage.sentences()]
    holders = []
    for number in _operands(expression):
        if number not in known:
            holders.append(next((sentence for sentence in read if number in _numbers_and_factors(sentence.text)), None))
            if not holders[-1]:
                raise DaybreakError(f"{number} is in neither the request nor a source. Look it up first, or give it.")
    return list(filter(None, holders))


def _operands(text: str) -> list[Decimal]:
    """The numbers that are written in digits in the text, without their signs."""
    return [Decimal(number.replace(",", "")) for number in _NUMBER.findall(text)]


def _numbers_and_factors(text: str) -> set[Decimal]:
    """The text's numbers, each also as the factors that it gives as a percentage: 15, 0.15, 1.15 and 0.85."""
    numbers = {*figures_in(text), *_operands(text)}
    return {form for number in numbers for form in (number, number / 100, 1 + number / 100, 1 - number / 100)}
