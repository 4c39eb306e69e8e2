"""A guided model answers from what a search has found: from the texts, or by a query on one table."""

from collections.abc import Iterator

from agents.ask.registry import TABLE
from agents.ask.session import ANSWER, Session, ToolCall
from agents.ask.toolbox.replies import missing_details
from agents.ask.toolbox.tables import NO_ROWS, schema
from tools.evidence.passages import Passage
from tools.guide.queries import state_result, write_query
from tools.guide.reading import best_sentences, is_confirmed, read
from tools.judge.verdicts import pick
from tools.personal.documents.sheets import Sheet
from tools.text import shorten

MOST_PASSAGES = 6
MOST_WHOLE_PASSAGES = 3
OFFERED_TABLES = 2
OPTION_CHARACTERS = 90
SAMPLE_ROWS = 2
MOST_ROWS_OF_A_READ_TABLE = 30


def best_sources(session: Session, most_table_rows: int = MOST_ROWS_OF_A_READ_TABLE) -> list[Passage]:
    """The passages that the model is to read. A few rows of a longer table would pass for all of it."""
    sheets = session.sheets
    sources = [found for found in session.sources if found not in sheets or sheets[found].row_count <= most_table_rows]
    return sources[:MOST_PASSAGES]


def from_texts(session: Session, texts: list[Passage]) -> Iterator[ToolCall]:
    """The model's answer from the best sentences, or else from the best passages. A refused one goes back once."""
    model, question, refusal = session.run.model, session.question, ""
    if not (shown := best_sentences(model, question, texts)):
        return
    if not (reading := read(model, question, shown)) and not set(texts[:MOST_WHOLE_PASSAGES]) <= set(shown):
        reading = read(model, question, shown := texts[:MOST_WHOLE_PASSAGES])
    while reading:
        whole = [
            text
            for text in texts
            if any(piece.text in text.text and piece.label == text.label for piece in reading.sources)
        ]
        if not (missing_details(session, reading.text, whole) or is_confirmed(model, question, reading, whole)):
            return
        yield ToolCall(ANSWER, {"text": reading.text, "sources": [session.sources.index(text) + 1 for text in whole]})
        if refusal or not (refusal := session.steps[-1].error):
            return
        reading = read(model, question, shown, refusal)


def from_a_table(session: Session) -> Iterator[ToolCall]:
    """A query on the table that the model picks, another if that fails, and the answer from its result."""
    if not (sheet := _picked_sheet(session)):
        return
    model, question, failed = session.run.model, session.question, ""
    rows = [row.text for row, its_sheet in session.sheets.items() if its_sheet is sheet][:SAMPLE_ROWS]
    for _ in range(2):
        sql = write_query(model, question, schema(sheet, in_short=True), rows, session.run.today, failed)
        yield ToolCall(TABLE, {"sql": sql})
        step = session.steps[-1]
        if step.result and step.text != NO_ROWS:
            yield ToolCall(ANSWER, {"text": state_result(model, question, step.text), "sources": []})
            if refusal := session.steps[-1].error:
                yield ToolCall(ANSWER, {"text": state_result(model, question, step.text, refusal), "sources": []})
            return
        failed = f"{sql} gave: {step.text}"


def _picked_sheet(session: Session) -> Sheet | None:
    """The table whose row leads the search. Where a text leads, the model must pick the table that comes next."""
    rows = {session.sheets[row]: row for row in reversed(session.sources) if row in session.sheets}
    offered = sorted(rows, key=lambda sheet: session.sources.index(rows[sheet]))[:OFFERED_TABLES]
    if not offered or rows[offered[0]] == session.sources[0]:
        return next(iter(offered), None)
    options = {sheet.name: shorten(rows[sheet].text, OPTION_CHARACTERS) for sheet in offered}
    choice = pick(session.run.model, f'Which of these tables should be queried for "{session.question}"?', options)
    return next((sheet for sheet in offered if sheet.name == choice), None)
