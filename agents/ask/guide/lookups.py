"""A guided model answers from what a search has found: from the texts, or by a query on one table."""

from collections.abc import Iterator

from agents.ask.guide.queries import state_result, write_query
from agents.ask.guide.rewording import translated
from agents.ask.holdings import CALENDAR, TASKS
from agents.ask.registry import SEARCH, TABLE
from agents.ask.session import ANSWER, Session, ToolCall
from agents.ask.toolbox.replies import missing_details
from agents.ask.toolbox.tables import NO_ROWS
from tools.days import forms_in
from tools.evidence.language import language_of
from tools.evidence.passages import Passage, with_labels
from tools.evidence.ranking import by_words
from tools.evidence.selection import with_later_note, within
from tools.evidence.terms import terms
from tools.guide.reading import LEAST_CHANCE_OF_AN_ANSWER, Reading, chance_of_an_answer, may_follow, read, unknown_names
from tools.judge.verdicts import pick
from tools.model.client import Model
from tools.personal.documents.sheets import Sheet
from tools.text import shorten

MOST_SOURCES = 3  # Each further one has figures that a small model may mix in.
MOST_SOURCE_TOKENS = 400
OFFERED_TABLES = 2
OPTION_CHARACTERS = 100
MOST_ROWS_OF_A_READ_TABLE = 30


def is_readable(session: Session, source: Passage) -> bool:
    """Whether the source may be read as text. A few rows of a long table would pass for all of it."""
    return source not in session.sheets or session.sheets[source].row_count <= MOST_ROWS_OF_A_READ_TABLE


def best_sources(session: Session, found: list[Passage]) -> list[Passage]:
    """The few best passages, for the model to read. Rows of one table count as one source, and so do tasks."""
    found = [source for source in found if is_readable(session, source)]
    groups: dict[object, list[Passage]] = {}
    for source in found:
        groups.setdefault(session.sheets.get(source, TASKS if source.document is TASKS else source), []).append(source)
    best = within([source for group in list(groups.values())[:MOST_SOURCES] for source in group], MOST_SOURCE_TOKENS)
    return with_later_note(best, found)


def answer_from_texts(
    session: Session, texts: list[Passage], least_chance: float = LEAST_CHANCE_OF_AN_ANSWER
) -> Iterator[ToolCall]:
    """Yield the model's answer from the texts, if it finds that they have one. A refused answer goes back once."""
    model, question, refusal = session.run.model, session.question, ""
    if not texts or chance_of_an_answer(model, question, texts) < least_chance:
        return
    while reading := read(model, question, texts, refusal):
        # An answer with missing details is refused with that reason, so the slow entailment model need not read it.
        if not missing_details(session, reading.text, reading.sources) and _is_doubtful(model, reading):
            return
        numbers = [session.sources.index(source) + 1 for source in reading.sources]
        yield ToolCall(ANSWER, {"text": reading.text, "sources": numbers})
        if refusal or not (refusal := session.steps[-1].error):
            return


def _is_doubtful(model: Model, reading: Reading) -> bool:
    """Whether the answer has a name that its sources lack, or the entailment model doubts it."""
    if unknown_names(reading.text, with_labels(reading.sources)):
        return True
    # The entailment model knows prose, and does not see that 14:00 is 2 pm.
    return reading.sources[0].document is not CALENDAR and not may_follow(model, reading)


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
    """Yield a query of that kind on the table that the model picks, and then its answer from the result."""
    model, question = session.run.model, session.question
    respelt = session.library.respelt(question)
    sheet = _picked_sheet(session, respelt)
    if not (sheet and (sql := write_query(model, question, respelt, kind, sheet, session.run.today))):
        return
    yield ToolCall(TABLE, {"sql": sql})
    step, refusal = session.steps[-1], ""
    while step.result and step.text != NO_ROWS:
        text = state_result(model, question, step.text, refusal)
        if unknown_names(text, f"{sql} {step.text}".replace("_", " ")):
            return
        yield ToolCall(ANSWER, {"text": text, "sources": []})
        if refusal or not (refusal := session.steps[-1].error):
            return


def answer_in_sources_language(session: Session, texts: list[Passage]) -> Iterator[ToolCall]:
    """If a text is in another language than the question, yield a search in it and an answer from that."""
    languages = [language_of(text.text) for text in texts if text not in session.sheets]
    if language := next((name for name in languages if name != language_of(session.question)), ""):
        yield ToolCall(SEARCH, {"query": (query := translated(session.run.model, session.question, language))})
        theirs = [source for source in session.sources if language_of(source.text) == language]
        yield from answer_from_texts(session, best_sources(session, list(by_words(query, theirs))[:2]))


def _picked_sheet(session: Session, respelt: str) -> Sheet | None:
    """The table that the model picks among those whose name and best row have most of the question's words."""
    # "April" is in the names of tables that are not about it.
    said = set(terms(respelt)) - set(terms(" ".join(forms_in(respelt, session.run.today))))
    rows = [(sheet, row.text) for row, sheet in session.sheets.items()]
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
