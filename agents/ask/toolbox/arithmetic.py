"""The calculator as a tool. The model may arrange numbers, but they come from the user or from another tool."""

import re
from decimal import Decimal
from typing import Any

from agents.ask.result import ToolResult
from agents.ask.session import Session
from agents.ask.spoken_sums import (
    OPERATION,
    UNARY,
    YEAR,
    as_expression,
    as_formula,
    numbers_in,
    refers_back,
    with_digits,
)
from agents.ask.tool import Limited
from agents.ask.toolbox import lookup
from memory.errors import DaybreakError
from tools.calculator import calculate, written

MOST_OPERANDS = 12
# Numbers that a sum may need though nobody typed them, by the words that call for them.
IMPLIED = {
    r"%|per ?cent": ["100", "1"],
    r"hal[fv]|double|twice|square": ["2"],
    r"triple|third|cube": ["3"],
    r"quarter": ["4"],
    r"dozen|month.*(?:year|annual)|(?:year|annual).*month": ["12"],
    r"week.*(?:year|annual)|year.*week": ["52"],
    r"day.*year|year.*day": ["365"],
    r"week.*day|day.*week": ["7"],
    r"day.*(?:hour|minute|second)|(?:hour|minute|second).*day": ["24"],
    r"minutes|seconds": ["60"],
    r"mile.*\b(?:km|kilomet)|\b(?:km|kilomet).*mile": ["1.609344"],
    r"inch.*\b(?:cm|centimet)|\b(?:cm|centimet).*inch": ["2.54"],
    r"(?:pound|lb).*\b(?:kg|kilo)|\b(?:kg|kilo).*(?:pound|lb)": ["0.45359237"],
}
_ORDERED = re.compile(r"(?i)\b(?:multipl(?:y|ied) .{0,20}by|divided? .{0,20}by|plus|minus|times) \W?\d")
CONSTANTS = {Decimal(number) for number in [*range(101), 180, 360, 365, 1000, 1024, 3600, 86_400, 10**6, 10**9]}


def calculator(session: Session, expression: str) -> ToolResult:
    """Solve a maths problem: sums, products, percentages, prices, speeds, averages."""
    value = written(calculate(expression))
    said = [session.request, *(step.text for step in session.steps if step.result)]
    said += [f"{turn.request}\n{turn.reply}" for turn in session.conversation.turns]
    known = {Decimal(number) for text in said for number in numbers_in(with_digits(text), signed=False)}
    known |= {form for number in known for form in (number / 100, 1 + number / 100, 1 - number / 100)}
    known |= CONSTANTS | {abs(Decimal(number)) for number in [*_at_hand(session), *_implied(session.request)]}
    for number in numbers_in(expression, signed=False):
        if Decimal(number) not in known:
            raise DaybreakError(f"{number} is in neither the request nor a result. Look it up first, or give it.")
    return ToolResult(f"{expression.strip()} = {value}", numbers=[value])


def applies(session: Session) -> bool:
    if session.results and session.task == session.question:
        # The question just answered may speak of halves or averages without asking for a sum.
        last = session.results[-1]
        return bool(
            last.numbers
            and (_ORDERED.search(session.task) or (_settled(session) and (last.exact or len(last.numbers) == 1)))
        )
    if _settled(session):
        return True
    if not session.steps and numbers_in(session.task) and lookup.is_spelt_out(session):
        return False
    typed = numbers_in(with_digits(session.task))
    if not OPERATION.search(session.task):
        # A word problem has quantities rather than years.
        quantities = [number for number in typed if not YEAR.fullmatch(number)]
        converts = len(quantities) == 1 and bool(_implied(session.task))
        return not session.steps and (converts or len(quantities) > 1)
    count = len(typed) + len(_at_hand(session))
    return count > 1 or (count == 1 and bool(UNARY.search(session.task) or _implied(session.task)))


def narrow(session: Session) -> dict[str, Any]:
    if expression := _settled(session):
        return {"expression": expression}
    at_hand, typed = _at_hand(session), numbers_in(with_digits(session.task))
    operands = [*at_hand, *typed][:MOST_OPERANDS]
    percentages = [written(float(number) / 100) for number in re.findall(r"([\d.]*\d) ?(?:%|per ?cent)", session.task)]
    allowed = dict.fromkeys([*operands, *percentages, *_implied(session.task)])
    number = "(" + "|".join(text.replace(".", "[.]") for text in allowed) + ")"
    sign = " [-+*/] "
    bracket = rf"[(]{number}({sign}{number}){{1,{len(operands)}}}[)]"
    part = f"({number}|{bracket})"
    pattern = f"^({bracket}|{part}({sign}{part}){{1,{len(operands) + 1}}})$"
    instruction = f"Write the arithmetic expression that answers the request, with the numbers {', '.join(operands)}."
    return {"expression": Limited(instruction, {"pattern": pattern})}


def _implied(task: str) -> list[str]:
    return [number for cue, numbers in IMPLIED.items() if re.search(cue, task.lower()) for number in numbers]


def _at_hand(session: Session) -> list[str]:
    """The numbers that tools gave: in this turn, else in the last one if the task points back to it."""
    if session.results:
        last = session.results[-1]
        wants_all = re.search(r"(?i)\b(?:them|both|these|those|two|together|difference|sum)\b", session.task)
        return [number for result in (session.results if wants_all else [last]) for number in result.numbers]
    turns = session.conversation.turns
    return turns[-1].numbers if turns and not session.steps and refers_back(session.task) else []


def _settled(session: Session) -> str | None:
    at_hand = _at_hand(session)
    return as_expression(session.task, at_hand[0] if len(at_hand) == 1 else None) or as_formula(session.task, at_hand)
