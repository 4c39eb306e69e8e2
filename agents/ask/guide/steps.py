"""A guided model's calls, in an order that code sets. What each call says is the model's."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from agents.ask.guide import choosing
from agents.ask.guide.choosing import calls_with_arguments, choose, is_true_of_request, shortlist
from agents.ask.guide.classifier import examples_by_kind
from agents.ask.guide.queries import KINDS_ONLY_FROM_TABLES, kind_of_query, write_query
from agents.ask.holdings import TASKS
from agents.ask.registry import AGENDA, CALCULATOR, SEARCH, TABLE, TOOLS
from agents.ask.session import ANSWER, CANNOT, TALK, Session, ToolCall
from agents.ask.toolbox.computing import NO_ROWS
from memory import chats
from tools.days import ANY_TIME, forms_in
from tools.evidence.details import figures_in
from tools.evidence.language import language_of
from tools.evidence.passages import Passage, with_labels
from tools.evidence.ranking import by_words
from tools.evidence.selection import within
from tools.evidence.terms import terms
from tools.guide import reading
from tools.judge.verdicts import pick
from tools.model.prompts import prompt
from tools.personal.documents.sheets import Sheet
from tools.text import one_line, shorten

FINAL_TOOLS = ("write_file", "read_file", "add_task", "mark_item")
WANTS_A_SUM = "Does the user ask to multiply, divide, add or subtract, with {number:f}?"
WANTS_A_FILE = "Does the user ask to save the result in a file, with {name}?"
_CODE = re.compile(r"[^\W\d]+\d+")  # as km2, which has no number in it
_FILE_NAME = re.compile(r"[\w-]+\.(?:txt|md)\b")
MOST_SOURCES = 2  # Each further one has figures that a small model may mix in.
MOST_SOURCE_TOKENS = 400
OFFERED_TABLES = 2
OPTION_CHARACTERS = 100
MOST_ROWS_OF_A_READ_TABLE = 30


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
        session.question = choosing.standalone_question(session.run.model, session.request, earlier, turns[-1].reply)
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
        if _may_read(session):
            yield from answer_from_texts(session, best_sources(session, session.sources))
    if not session.results and (likely[1] == TALK or session.run.model.lacks_small_models):
        yield ToolCall(TALK, {})


def _is_sum_of_given_numbers(session: Session, call: ToolCall) -> bool:
    """Whether the call is a sum whose numbers are in the request or the last reply, and not in a file."""
    last_reply = "".join(turn.reply for turn in session.conversation.turns[-1:])
    return call.name == CALCULATOR and (len(_numbers_in(session.request)) > 1 or bool(_numbers_in(last_reply)))


def _agenda_calls(session: Session, call: ToolCall, likely: list[str]) -> Iterator[ToolCall]:
    """The call that lists the days which the question names. A question on one entry is looked up first."""
    days = choosing.days_named(session)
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
        if kind and kind not in KINDS_ONLY_FROM_TABLES and found[:1] == prose[:1]:
            yield from answer_from_texts(session, prose)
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
        yield from calls_with_arguments(session, ToolCall(CALCULATOR, {}), texts)  # It had worked a figure out itself.


def _may_read(session: Session) -> bool:
    model = session.run.model
    if not (may_read := reading.can_decline(model)):
        session.run.hint(
            f"{model.name} can't tell whether a passage answers a question, so it gives no answers from your files. "
            "Choose a model of 3 billion parameters or more, or add --no-model to get the closest quotes."
        )
    return may_read


def _has_tried_to_answer(session: Session) -> bool:
    return any(step.call.name in (ANSWER, TABLE) for step in session.steps)


def _further_calls(session: Session) -> Iterator[ToolCall]:
    """The calls after a result: a sum with a number still unused, and a write to a named file, if asked for."""
    if not session.results or (last := session.steps[-1]).call.name in FINAL_TOOLS:
        return
    used = _numbers_in(last.text, *(quote.titled for quote in session.results[-1].quotes))
    left = _numbers_in(session.request) - used if last.call.name in (ANSWER, "web_search", "get_stock_data") else set()
    if left and _numbers_in(last.text) and is_true_of_request(session, WANTS_A_SUM.format(number=min(left))):
        yield from calls_with_arguments(session, ToolCall(CALCULATOR, {}))
    for name in _FILE_NAME.findall(session.request)[-1:]:
        if not session.library.named_in(name) and is_true_of_request(session, WANTS_A_FILE.format(name=name)):
            yield ToolCall("write_file", {"path": name, "text": session.results[-1].in_full})


def _numbers_in(*texts: str) -> set[Decimal]:
    return figures_in(_CODE.sub("", " ".join(texts)))


def is_readable(session: Session, source: Passage) -> bool:
    """Whether the source may be read as text. A few rows of a long table would pass for all of it."""
    return source not in session.sheets or session.sheets[source].row_count <= MOST_ROWS_OF_A_READ_TABLE


def best_sources(session: Session, found: list[Passage]) -> list[Passage]:
    """The few best passages, for the model to read. Rows of one table count as one source, and so do tasks."""
    found = [source for source in found if is_readable(session, source)]
    groups: dict[object, list[Passage]] = {}
    for source in found:
        groups.setdefault(session.sheets.get(source, TASKS if source.document is TASKS else source), []).append(source)
    return within([source for group in list(groups.values())[:MOST_SOURCES] for source in group], MOST_SOURCE_TOKENS)


def answer_from_texts(session: Session, texts: list[Passage]) -> Iterator[ToolCall]:
    """Yield the model's answer from the texts, if it finds that they have one. A refused answer goes back once."""
    model, question, refusal = session.run.model, session.question, ""
    if not (texts and reading.has_answer(model, question, texts)):
        return
    while answer := reading.read(model, question, texts, refusal):
        if reading.unknown_names(answer.text, with_labels(answer.sources)):
            return
        numbers = [session.sources.index(source) + 1 for source in answer.sources]
        yield ToolCall(ANSWER, {"text": answer.text, "sources": numbers})
        if refusal or not (refusal := session.steps[-1].error):
            return


def answer_from_one_row(session: Session) -> Iterator[ToolCall]:
    """Yield the model's answer from the best hit, if that is a long table's row and no other fits as well."""
    if session.sources and not is_readable(session, row := session.sources[0]):
        said = set(terms(session.question))
        cells = zip(*(column.written for column in session.sheets[row].columns), strict=True)
        shared = [said.intersection(terms(" ".join(row_cells))) for row_cells in cells]
        best = max(shared, key=len)
        if best and best <= set(terms(row.text)) and list(map(len, shared)).count(len(best)) == 1:
            yield from answer_from_texts(session, [row])


def answer_from_a_table(session: Session, kind: str) -> Iterator[ToolCall]:
    model, question = session.run.model, session.question
    respelt = session.library.respelt(question)
    sheet = _picked_sheet(session, respelt)
    if not (sheet and (sql := write_query(model, question, respelt, kind, sheet, session.run.today))):
        return
    yield ToolCall(TABLE, {"sql": sql})
    step, refusal = session.steps[-1], ""
    while step.result and step.text != NO_ROWS:
        asked = prompt(__file__, "state", question=question, result=step.text, refusal=refusal)
        text = one_line(model.ask(asked, max_tokens=model.budget.reply, temperature=0))
        if reading.unknown_names(text, f"{sql} {step.text}".replace("_", " ")):
            return
        yield ToolCall(ANSWER, {"text": text, "sources": []})
        if refusal or not (refusal := session.steps[-1].error):
            return


def answer_in_sources_language(session: Session, texts: list[Passage]) -> Iterator[ToolCall]:
    """If a text is in another language than the question, yield a search in it and an answer from that."""
    languages = [language_of(text.text) for text in texts if text not in session.sheets]
    if language := next((name for name in languages if name != language_of(session.question)), ""):
        query = choosing.translated(session.run.model, session.question, language)
        yield ToolCall(SEARCH, {"query": query})
        theirs = [source for source in session.sources if language_of(source.text) == language]
        yield from answer_from_texts(session, best_sources(session, list(by_words(query, theirs))[:2]))


def _picked_sheet(session: Session, respelt: str) -> Sheet | None:
    """The table that the model picks among those whose name and best row have most of the question's words."""
    # "April" is in the names of tables that are not about it.
    said = set(terms(respelt)) - set(terms(" ".join(forms_in(respelt, session.run.today))))
    rows = [(sheet, row.text) for row, sheet in session.sheets.items()]
    rows += [(session.holdings.sheet_of(row), row.text) for row in session.library.rows_with(said)]
    rows += [(sheet, sheet.first_row_text) for sheet in session.holdings.sheets]
    shared = [len(said.intersection(terms(f"{sheet.name} {row}".replace("_", " ")))) for sheet, row in rows]
    most = max(shared, default=0)
    rows = [pair for pair, count in zip(rows, shared, strict=True) if count == most]
    offered = sorted(dict(rows), key=lambda sheet: -sheet.row_count)[:OFFERED_TABLES]
    options = {}
    for sheet in offered:
        cells = next(row for row_sheet, row in rows if row_sheet is sheet).split("; ")
        cells.sort(key=lambda cell: -len(said.intersection(terms(cell))))
        options[sheet.name] = shorten("; ".join(cells), OPTION_CHARACTERS)
    choice = options and pick(session.run.model, f"Question: {session.question}", "the table to query for it", options)
    return next((sheet for sheet in offered if sheet.name == choice), None)
