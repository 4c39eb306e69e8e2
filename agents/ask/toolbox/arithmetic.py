"""The calculator as a tool. The model may arrange numbers, but they come from the user or from a source."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from agents.ask.look import look
from agents.ask.result import ToolResult
from agents.ask.session import Session
from memory.errors import DaybreakError
from tools.calculator import calculate, written
from tools.evidence.details import figures_in
from tools.evidence.passages import Passage
from tools.evidence.ranking import BEARS
from tools.model.prompts import prompt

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

    "expression": the arithmetic that answers the request, with the numbers as they are given. Do not work it out.
    """
    value = written(calculate(expression))
    if re.fullmatch(r"[\d.,() ]*", expression):  # That is a guess at a fact, and no sum.
        return ToolResult(None)
    said = [session.request, *(step.text for step in session.steps if step.result)]
    said += [f"{turn.request}\n{turn.reply}" for turn in session.conversation.turns]
    known = _forms("\n".join(said))
    read = [one for passage in (session.found.passages if session.found else []) for one in passage.sentences()]
    quotes: dict[Passage, str] = {}
    for number in _operands(expression):
        holder = None if number in known else next((one for one in read if number in _forms(one.text)), None)
        if number not in known | CONSTANTS and holder is None:
            raise DaybreakError(f"{number} is in neither the request nor a source. Look it up first, or give it.")
        quotes |= {holder: ""} if holder and number not in CONSTANTS else {}
    result = f"{expression.strip()} = {value}"
    # With no number from anyone, it converts units or it is made up.
    return ToolResult(result, quotes) if known or quotes or _answers(session, result) else ToolResult(None)


def _answers(session: Session, result: str) -> bool:
    if session.run.model.off:
        return True
    asked = prompt(__file__, "answers", quotes=result, question=session.question)
    return look(session).score < BEARS and session.run.model.chance_of_yes(asked) >= 0.5


def lacks_numbers(session: Session) -> bool:
    """Whether some must come from the user's files."""
    turns = session.conversation.turns
    return (
        not session.results
        and (len(figures_in(session.request)) < 2 or bool(session.steps))
        and not (turns and session.question == session.request and figures_in(turns[-1].reply))
    )


def _operands(text: str) -> list[Decimal]:
    return [Decimal(number.replace(",", "")) for number in _NUMBER.findall(text)]


def _forms(text: str) -> set[Decimal]:
    """Its numbers, also as the factors that a percentage stands for."""
    numbers = {*figures_in(text), *_operands(text)}
    return {form for number in numbers for form in (number, number / 100, 1 + number / 100, 1 - number / 100)}
