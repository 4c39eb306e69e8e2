"""A guided model's calls, in an order that code sets. What each call says is the model's."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from agents.ask.guide.arguments import days_named, tried_twice
from agents.ask.guide.choosing import choose, is_true_of_request, shortlist
from agents.ask.guide.classifier import examples_by_kind
from agents.ask.guide.lookups import (
    best_sources,
    from_a_table,
    from_one_row,
    from_texts,
    in_their_language,
    is_readable,
)
from agents.ask.registry import AGENDA, CALCULATOR, SEARCH, TABLE, TOOLS
from agents.ask.session import ANSWER, CANNOT, TALK, Session, ToolCall
from memory import chats
from tools.days import ANY_TIME
from tools.evidence.details import figures_in
from tools.evidence.ranking import BEARS, rank
from tools.evidence.terms import terms
from tools.guide.queries import ONLY_COMPUTED, kind_of_query
from tools.guide.reading import can_decline
from tools.guide.rewording import standing_alone

_CODE = re.compile(r"[^\W\d]+\d+")  # as km2, which has no number in it
_FILE_NAME = re.compile(r"[\w-]+\.(?:txt|md)\b")


def guided_calls(session: Session) -> Iterator[ToolCall]:
    """The calls for a request. An error or a refusal goes back to the model once."""
    if not session.steps:
        yield from _main_calls(session)
    yield from _further_calls(session)


def _main_calls(session: Session) -> Iterator[ToolCall]:
    turns = session.conversation.turns
    likely_calls = shortlist(session)
    if turns and not _needs_no_rewording(session, likely_calls):
        earlier = turns[-1].question or turns[-1].request
        session.question = standing_alone(session.run.model, session.request, earlier, turns[-1].reply)
        # The earlier request may have been a write, which its words in this one must not repeat.
        likely_calls = [call for call in shortlist(session) if not TOOLS[call.name].writes] or [ToolCall(SEARCH, {})]
    chosen, *others = choose(session, likely_calls)
    likely = [call.name for call in (chosen, *others)]
    if chosen.name == AGENDA:
        yield from _agenda(session, chosen, likely)
    elif chosen.name in (SEARCH, TABLE):
        yield from _looked_up(session, likely)
        if likely[1:2] == [CANNOT] and not session.results:
            yield ToolCall(CANNOT, {})
    elif chosen.name == TALK:
        yield from _talk(session, likely)
    elif chosen.name == CALCULATOR and not _has_its_numbers(session, chosen):
        yield ToolCall(SEARCH, {"query": session.question})
        yield from tried_twice(session, chosen, best_sources(session, session.sources))
    else:
        yield from tried_twice(session, chosen)
        is_settled = TOOLS[chosen.name].writes or chosen.name == CANNOT or session.results
        if SEARCH in likely and not is_settled:
            yield from _looked_up(session, likely)


def _needs_no_rewording(session: Session, likely: list[ToolCall]) -> bool:
    """Whether the model chooses a write or a sum, whose arguments it fills in from the chat itself."""

    def is_such(call: ToolCall) -> bool:
        return TOOLS[call.name].writes or call.name == "remember" or _has_its_numbers(session, call)

    return any(map(is_such, likely)) and is_such(choose(session, likely)[0])


def _talk(session: Session, likely: list[str]) -> Iterator[ToolCall]:
    """The calls for ordinary talk. The files come first if they may have the answer, since talk replies to anything."""
    if SEARCH in likely or chats.facts():
        yield ToolCall(SEARCH, {"query": session.question})
        if (SEARCH in likely or _has_a_source_on_the_subject(session)) and _may_read(session):
            yield from from_texts(session, best_sources(session, session.sources))
    if not session.results and (likely[1] == TALK or session.run.model.lacks_small_models):
        yield ToolCall(TALK, {})


def _has_a_source_on_the_subject(session: Session) -> bool:
    return any(score >= BEARS for score in rank(session.question, session.sources, session.run.model).values())


def _has_its_numbers(session: Session, call: ToolCall) -> bool:
    """Whether the call is a sum whose numbers are in the request or the last reply, and not in a file."""
    last_reply = "".join(turn.reply for turn in session.conversation.turns[-1:])
    return call.name == CALCULATOR and (len(_numbers(session.request)) > 1 or bool(_numbers(last_reply)))


def _agenda(session: Session, call: ToolCall, likely: list[str]) -> Iterator[ToolCall]:
    """The list for the days that the question names. A question on one entry is first looked up like any other."""
    days = days_named(session)
    subject = set(terms(session.question)) - _agenda_terms() - set(terms(days.words) if days.when != ANY_TIME else ())
    if subject and call.arguments.get("show") != "free time":
        yield from _looked_up(session, likely)
        if session.results or days.when == ANY_TIME:
            return
    yield ToolCall(AGENDA, {"show": "both"} | call.arguments | {"when": days.when})


def _agenda_terms() -> set[str]:
    """The words that any question on the agenda may have, such as "meeting" and "next"."""
    examples = [text for kind, texts in examples_by_kind().items() if kind.startswith(AGENDA) for text in texts]
    return {term for term, count in Counter(term for text in examples for term in terms(text)).items() if count > 1}


def _looked_up(session: Session, likely: list[str]) -> Iterator[ToolCall]:
    """A search, and an answer from a table or the texts. A few of a table's rows are no ground for a total."""
    yield ToolCall(SEARCH, {"query": session.question})
    if not _may_read(session):
        return
    found = session.sources
    texts = best_sources(session, found)
    if TABLE in likely or not all(is_readable(session, source) for source in found[:2]):
        prose = best_sources(session, [source for source in found if source not in session.sheets])
        kind = kind_of_query(session.run.model, session.question)
        if not kind and TABLE in likely and found[:1] != prose[:1]:
            kind = kind_of_query(session.run.model, session.question, is_second_try=True)
        if kind and kind not in ONLY_COMPUTED and found[:1] == prose[:1]:
            yield from from_texts(session, prose, least=0.5)
        if kind and not session.results:
            yield from from_a_table(session, kind)
        if kind in (None, "count") and not _has_tried_to_answer(session):
            yield from from_one_row(session)
        texts = [] if kind in ONLY_COMPUTED else prose if TABLE in likely else texts
    if not _has_tried_to_answer(session):
        yield from in_their_language(session, texts)
    if not _has_tried_to_answer(session):
        yield from from_texts(session, texts)
    if CALCULATOR in likely and session.steps[-1].call.name == ANSWER and not session.results:
        yield from tried_twice(session, ToolCall(CALCULATOR, {}), texts)  # It had worked a figure out by itself.


def _may_read(session: Session) -> bool:
    model = session.run.model
    if not (may_read := can_decline(model)):
        session.run.hint(
            f"{model.name} can't tell whether a passage answers a question, so it gives no answers from your files. "
            "Choose a model of 3 billion parameters or more, or add --no-model to get the closest quotes."
        )
    return may_read


def _has_tried_to_answer(session: Session) -> bool:
    return any(step.call.name in (ANSWER, TABLE) for step in session.steps)


def _further_calls(session: Session) -> Iterator[ToolCall]:
    """A sum with a number that no step has used, and a write to a file that is named, if the model says so."""
    if not session.results or (last := session.steps[-1]).call.name in (
        "write_file",
        "read_file",
        "add_task",
        "mark_item",
    ):
        return
    used = _numbers(last.text, *(quote.titled for quote in session.results[-1].quotes))
    left = _numbers(session.request) - used if last.call.name in (ANSWER, "web_search", "get_stock_data") else set()
    if left and _numbers(last.text) and _is_asked(session, "multiply, divide, add or subtract", f"{min(left):f}"):
        yield from tried_twice(session, ToolCall(CALCULATOR, {}))
    for name in _FILE_NAME.findall(session.request)[-1:]:
        if not session.library.named_in(name) and _is_asked(session, "save the result in a file", name):
            yield ToolCall("write_file", {"path": name, "text": session.results[-1].in_full})


def _numbers(*texts: str) -> set[Decimal]:
    return figures_in(_CODE.sub("", " ".join(texts)))


def _is_asked(session: Session, action: str, thing: str) -> bool:
    return is_true_of_request(session, f"Does the user ask to {action}, with {thing}?")
