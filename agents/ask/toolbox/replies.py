"""The model's replies to the user. An answer is checked against its sources, and is refused, never replaced."""

import re
from calendar import day_name
from contextlib import suppress
from datetime import date

from agents.ask.session import Session, ToolResult
from agents.ask.toolbox.search import source_numbered
from memory.errors import DaybreakError
from tools.dates import WEEKDAYS, DateError, DateOrder, parse_date
from tools.evidence.details import unsupported_details
from tools.evidence.passages import Passage, as_source
from tools.evidence.ranking import closest_sentences
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens
from tools.report.blocks import Block, Paragraph
from tools.text import one_line, words

TALK_HISTORY_TOKENS = 900
CANNOT_DO = (
    "I can't do that. I can look things up, calculate, add a task, mark one as done and write a text file. "
    "Your mail, calendar and own lists are only read."
)
_CITATION = re.compile(r" ?\[\d+(?:, ?\d+)*\]")
_TIME = re.compile(r"(?i)(?<![\d.,$€£])([01]?\d|2[0-3])(?:[:.]([0-5]\d)(?!\d)|(?= ?[ap]m\b)) ?(pm)?")
_NUMERIC_DAY = re.compile(r"\b(?:\d{4}-\d\d-\d\d|\d\d?/\d\d?(?:/\d{2,4})?|\d\d?\.\d\d?\.\d{2,4})\b")


def answer(session: Session, text: str, sources: list[int]) -> ToolResult:
    """the answer

    "text": one or two plain sentences to the user, at most 50 words, with what was asked first. Every figure, date
    and name must stand in a source that you cite or in a tool's result, so work out nothing yourself. "sources": the
    numbers of the sources that it rests on, if any. Results need none.
    """
    text = one_line(_CITATION.sub("", text))
    cited = [source_numbered(session, number) for number in dict.fromkeys(sources)]
    if not ((cited or session.workings) and any(map(str.isalnum, text))):
        raise DaybreakError("The answer was refused, since it rests on no source and no tool's result.")
    missing = _missing_details(session, text, cited)
    session.run.model.count(kept=not missing)
    if missing:
        raise DaybreakError(f"The answer was refused, since its sources do not have: {', '.join(missing)}.")
    quotes = [quote for passage in cited for quote in closest_sentences(text, [passage], 2, fewest_new=2) or [passage]]
    return ToolResult(text, dict.fromkeys(quotes, text))


def _missing_details(session: Session, text: str, cited: list[Passage]) -> list[str]:
    """The text's figures, dates and names that are in no cited source, no tool's result and not in the chat."""
    run = session.run
    evidence = [*(as_source([passage]) for passage in cited), *(result.in_full for result in session.workings)]
    said = [session.request, *(f"{turn.request}\n{turn.reply}" for turn in session.conversation.turns[-2:])]
    known = "\n".join([*evidence, *said, run.today.isoformat()])
    return unsupported_details(text, "\n".join([known, *_other_spellings(known, run.today, run.settings.date_order)]))


def not_found(session: Session) -> ToolResult:
    """word that the files don't tell

    Also where they tell only of something similar. A wrong answer is worse than none.
    """
    return ToolResult(None)


def cannot(session: Session) -> ToolResult:
    """something sent, booked, moved, cancelled or deleted

    It tells the user that this can't be done.
    """
    return ToolResult(None, brief=CANNOT_DO)


def _other_spellings(text: str, today: date, order: DateOrder | None) -> list[str]:
    """The text's times by the other clock, and its short weekdays and numeric dates in full."""
    spellings = [f"{day_name[WEEKDAYS[word]]}." for word in set(words(text)) if len(word) > 2 and word in WEEKDAYS]
    for hour, minute, is_pm in set(_TIME.findall(text)):
        hours = {int(hour), int(hour) % 12 + 12 if is_pm else int(hour) % 12 or 12}
        spellings += [f"{other}:{minute or '00'}." for other in hours]
    orders: list[DateOrder] = [order] if order else ["dmy", "mdy"]
    for written in set(_NUMERIC_DAY.findall(text)):
        for possible in orders:
            with suppress(DateError):
                spellings.append(f"{parse_date(written, possible, near=today):%A %d %B %Y}.")
    return spellings


def has_evidence(session: Session) -> bool:
    return session.has_searched or bool(session.workings)


def talk(session: Session) -> ToolResult:
    """small talk, proofreading or an explanation of a general idea

    Never for anything about the user's own affairs.
    """
    model = session.run.model  # It sees no source here, so its words are marked as its own.
    messages = session.conversation.messages(TALK_HISTORY_TOKENS)
    reply = model.ask(
        prompt(__file__, "talk", messages=messages, request=session.request),
        system=prompt(__file__, "talker", today=f"{session.run.today:%A, %d %B %Y}"),
        max_tokens=3 * model.budget.reply + estimate_tokens(session.request),  # Proofreading gives the text back.
        stop=["\nUser:"],
        on_text=session.on_text,
    )
    first, *rest = [line for line in reply.splitlines() if line.strip()] or [""]
    blocks: list[Block] = list(map(Paragraph, rest))
    return ToolResult(reply or None, blocks=blocks, brief=first or None, unsourced=True)
