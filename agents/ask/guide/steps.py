"""A guided model's calls, in an order that code sets. What each call says is the model's."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from agents.ask.guide.arguments import calls_with_arguments, days_named
from agents.ask.guide.choosing import choose, is_true_of_request, shortlist
from agents.ask.guide.classifier import examples_by_kind
from agents.ask.guide.lookups import (
    answer_from_a_table,
    answer_from_one_row,
    answer_from_texts,
    answer_in_sources_language,
    best_sources,
    is_readable,
)
from agents.ask.guide.queries import KINDS_ONLY_FROM_TABLES, kind_of_query
from agents.ask.guide.rewording import standalone_question
from agents.ask.registry import AGENDA, CALCULATOR, SEARCH, TABLE, TOOLS
from agents.ask.session import ANSWER, CANNOT, TALK, Session, ToolCall
from memory import chats
from tools.days import ANY_TIME
from tools.evidence.details import figures_in
from tools.evidence.ranking import BEARS, rank
from tools.evidence.terms import terms
from tools.guide.reading import can_decline

LEAST_CHANCE_OF_PROSE_BEFORE_A_TABLE = 0.5
FINAL_TOOLS = ("write_file", "read_file", "add_task", "mark_item")
_CODE = re.compile(r"[^\W\d]+\d+")  # as km2, which has no number in it
_FILE_NAME = re.compile(r"[\w-]+\.(?:txt|md)\b")


def guided_calls(session: Session) -> Iterator[ToolCall]:
    """The calls for a guided model's request, in turn. An error or a refusal goes back to the model once."""
    if not session.steps:
        yield from _main_calls(session)
    yield from _further_calls(session)


def _main_calls(session: Session) -> Iterator[ToolCall]:
    """The calls of the tool that the model chooses, after it has reworded a follow-up to stand alone."""
    turns = session.conversation.turns
    likely_calls = shortlist(session)
    if turns and not _needs_no_rewording(session, likely_calls):
        earlier = turns[-1].question or turns[-1].request
        session.question = standalone_question(session.run.model, session.request, earlier, turns[-1].reply)
        # The earlier request may have been a write, which its words in this one must not repeat.
        likely_calls = [call for call in shortlist(session) if not TOOLS[call.name].writes] or [ToolCall(SEARCH, {})]
    chosen, *others = choose(session, likely_calls)
    likely = [call.name for call in (chosen, *others)]
    if chosen.name == AGENDA:
        yield from _agenda_calls(session, chosen, likely)
    elif chosen.name in (SEARCH, TABLE):
        yield from _lookup_calls(session, likely)
        if likely[1:2] == [CANNOT] and not session.results:
            yield ToolCall(CANNOT, {})
    elif chosen.name == TALK:
        yield from _talk_calls(session, likely)
    elif chosen.name == CALCULATOR and not _is_sum_of_given_numbers(session, chosen):
        yield ToolCall(SEARCH, {"query": session.question})
        yield from calls_with_arguments(session, chosen, best_sources(session, session.sources))
    else:
        yield from calls_with_arguments(session, chosen)
        is_settled = TOOLS[chosen.name].writes or chosen.name == CANNOT or session.results
        if SEARCH in likely and not is_settled:
            yield from _lookup_calls(session, likely)


def _needs_no_rewording(session: Session, likely: list[ToolCall]) -> bool:
    """Whether the model chooses a write or a sum, whose arguments it fills in from the chat itself."""

    def is_filled_from_chat(call: ToolCall) -> bool:
        return TOOLS[call.name].writes or call.name == "remember" or _is_sum_of_given_numbers(session, call)

    return any(map(is_filled_from_chat, likely)) and is_filled_from_chat(choose(session, likely)[0])


def _talk_calls(session: Session, likely: list[str]) -> Iterator[ToolCall]:
    """The calls for ordinary talk. The files come first if they may have the answer, since talk replies to anything."""
    if SEARCH in likely or chats.facts():
        yield ToolCall(SEARCH, {"query": session.question})
        if (SEARCH in likely or _has_a_source_on_the_subject(session)) and _may_read(session):
            yield from answer_from_texts(session, best_sources(session, session.sources))
    if not session.results and (likely[1] == TALK or session.run.model.lacks_small_models):
        yield ToolCall(TALK, {})


def _has_a_source_on_the_subject(session: Session) -> bool:
    """Whether the ranker finds that any of the session's sources bears on the question."""
    return any(score >= BEARS for score in rank(session.question, session.sources, session.run.model).values())


def _is_sum_of_given_numbers(session: Session, call: ToolCall) -> bool:
    """Whether the call is a sum whose numbers are in the request or the last reply, and not in a file."""
    last_reply = "".join(turn.reply for turn in session.conversation.turns[-1:])
    return call.name == CALCULATOR and (len(_numbers_in(session.request)) > 1 or bool(_numbers_in(last_reply)))


def _agenda_calls(session: Session, call: ToolCall, likely: list[str]) -> Iterator[ToolCall]:
    """The call that lists the days which the question names. A question on one entry is looked up first."""
    days = days_named(session)
    subject = set(terms(session.question)) - _agenda_terms() - set(terms(days.words) if days.when != ANY_TIME else ())
    if subject and call.arguments.get("show") != "free time":
        yield from _lookup_calls(session, likely)
        if session.results or days.when == ANY_TIME:
            return
    yield ToolCall(AGENDA, {"show": "both"} | call.arguments | {"when": days.when})


def _agenda_terms() -> set[str]:
    """The words that any question on the agenda may have, such as "meeting" and "next"."""
    examples = [text for kind, texts in examples_by_kind().items() if kind.startswith(AGENDA) for text in texts]
    return {term for term, count in Counter(term for text in examples for term in terms(text)).items() if count > 1}


def _lookup_calls(session: Session, likely: list[str]) -> Iterator[ToolCall]:
    """The calls of a search, and of an answer from a table or the texts. A few rows are no ground for a total."""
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
        if kind and kind not in KINDS_ONLY_FROM_TABLES and found[:1] == prose[:1]:
            yield from answer_from_texts(session, prose, least_chance=LEAST_CHANCE_OF_PROSE_BEFORE_A_TABLE)
        if kind and not session.results:
            yield from answer_from_a_table(session, kind)
        if kind in (None, "count") and not _has_tried_to_answer(session):
            yield from answer_from_one_row(session)
        texts = [] if kind in KINDS_ONLY_FROM_TABLES else prose if TABLE in likely else texts
    if not _has_tried_to_answer(session):
        yield from answer_in_sources_language(session, texts)
    if not _has_tried_to_answer(session):
        yield from answer_from_texts(session, texts)
    if CALCULATOR in likely and session.steps[-1].call.name == ANSWER and not session.results:
        yield from calls_with_arguments(
            session, ToolCall(CALCULATOR, {}), texts
        )  # It had worked a figure out by itself.


def _may_read(session: Session) -> bool:
    """Whether the model may answer from the user's files. If not, the run gets a hint that says why."""
    model = session.run.model
    if not (may_read := can_decline(model)):
        session.run.hint(
            f"{model.name} can't tell whether a passage answers a question, so it gives no answers from your files. "
            "Choose a model of 3 billion parameters or more, or add --no-model to get the closest quotes."
        )
    return may_read


def _has_tried_to_answer(session: Session) -> bool:
    """Whether any step so far was an answer or a query on a table."""
    return any(step.call.name in (ANSWER, TABLE) for step in session.steps)


def _further_calls(session: Session) -> Iterator[ToolCall]:
    """The calls after a result: a sum with a number still unused, and a write to a named file, if asked for."""
    if not session.results or (last := session.steps[-1]).call.name in FINAL_TOOLS:
        return
    used = _numbers_in(last.text, *(quote.titled for quote in session.results[-1].quotes))
    left = _numbers_in(session.request) - used if last.call.name in (ANSWER, "web_search", "get_stock_data") else set()
    if (
        left
        and _numbers_in(last.text)
        and _request_asks_to(session, "multiply, divide, add or subtract", f"{min(left):f}")
    ):
        yield from calls_with_arguments(session, ToolCall(CALCULATOR, {}))
    for name in _FILE_NAME.findall(session.request)[-1:]:
        if not session.library.named_in(name) and _request_asks_to(session, "save the result in a file", name):
            yield ToolCall("write_file", {"path": name, "text": session.results[-1].in_full})


def _numbers_in(*texts: str) -> set[Decimal]:
    """The numbers in the texts, without the digits of codes such as km2."""
    return figures_in(_CODE.sub("", " ".join(texts)))


def _request_asks_to(session: Session, action: str, thing: str) -> bool:
    """Whether the model finds that the user asks for that action with that number or file."""
    return is_true_of_request(session, f"Does the user ask to {action}, with {thing}?")
