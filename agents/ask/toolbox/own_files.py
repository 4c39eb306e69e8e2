"""Searching and reading the user's own files, as tools. They give the model numbered sources."""

from collections.abc import Sequence

from agents.ask.result import ToolResult
from agents.ask.search import search
from agents.ask.session import Session
from memory import documents
from memory.errors import DaybreakError
from tools.evidence.passages import Passage, as_source, passages_of
from tools.evidence.selection import within
from tools.personal.documents.index import as_passages

MOST_PASSAGES = 25
NOTHING_NEW = "No further source."


def search_documents(session: Session, query: str) -> ToolResult:
    """a fact, total, date or other detail looked up in their files

    It searches papers, notes, tables, mail, calendar, tasks and remembered facts. "query": a short question that
    stands alone, spelt correctly, in the words and the language that the files are likely to use.
    """
    # The user's own words may be the file's, where the model's are not.
    queries = [query] if session.has_searched or session.conversation.turns else [query, session.request]
    session.has_searched = True
    found = _unread(session, search(session, *dict.fromkeys(queries)))
    return _add_sources(session, within(found[:MOST_PASSAGES], session.run.model.budget.evidence))


def read_around(session: Session, source: int) -> ToolResult:
    """the text before and after a source

    "source": its number.
    """
    passage = source_numbered(session, source)
    document = passage.document
    whole = as_passages(documents.of_file(document.url)) if document.page else passages_of(document)
    place = next((at for at, other in enumerate(whole) if other.text == passage.text), 0)
    distance = {other: at - place for at, other in enumerate(whole)}
    nearest = _unread(session, sorted(whole, key=lambda other: abs(distance[other])))
    return _add_sources(session, sorted(within(nearest, session.run.model.budget.evidence), key=distance.__getitem__))


def source_numbered(session: Session, number: int) -> Passage:
    """The passage that the model was given under this number. Raises DaybreakError if there is none."""
    if not 0 < number <= len(session.sources):
        raise DaybreakError(f"There is no source [{number}].")
    return session.sources[number - 1]


def _unread(session: Session, passages: Sequence[Passage]) -> list[Passage]:
    """The passages that the model has not been given yet."""
    known = {(source.label, source.text) for source in session.sources}
    return [passage for passage in passages if (passage.label, passage.text) not in known]


def _add_sources(session: Session, passages: Sequence[Passage]) -> ToolResult:
    """Add the passages to the session's sources, and return them as the numbered list that the model reads."""
    lines = []
    for passage in passages:
        session.sources.append(passage)
        row = f"(one row of the table {sheet.name}) " if (sheet := session.sheets.get(passage)) else ""
        lines.append(f"[{len(session.sources)}] {row}{as_source([passage])}")
    return ToolResult(None, data="\n".join(lines) or NOTHING_NEW)
