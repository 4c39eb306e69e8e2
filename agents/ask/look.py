"""The look that comes before any choice: the best of the user's documents, notes, tables, tasks and events."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from pydantic import BaseModel

from agents.ask.entries import described
from agents.ask.found import AGENDA, TOLD, Found
from agents.ask.session import Session
from memory import chats
from memory.documents import StoredPassage
from tools.evidence.language import language_of
from tools.evidence.passages import Passage
from tools.evidence.ranking import Scores, best_first, by_words, rank
from tools.evidence.selection import likeliest, within
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens
from tools.personal.calendars.event import Event
from tools.personal.day import events_between, open_tasks
from tools.personal.documents.index import as_passages
from tools.personal.documents.table import table_key, table_of
from tools.personal.mail.passages import mail_passages
from tools.personal.tasks.task import Task
from tools.text import one_line, shorten

SHARE = 0.6  # of the model's budget for evidence: a person's own files are few, and seldom need more
# In the ranker's log odds: how far behind the best a passage is still worth reading, and where the web is likelier.
WORTH_READING, HOPELESS = 7.0, -13.0
AT_A_LOSS = -9.0  # There the ranker's order means little, and embeddings see more.
ALIKE = 0.25  # of a note's words
EVENTS_BEFORE, EVENTS_AHEAD = timedelta(days=30), timedelta(days=120)
ENTRIES, FACTS, TABLES = 10, 20, 3


class _Translation(BaseModel):
    translation: str


def candidates(session: Session, question: str) -> dict[Passage, StoredPassage | None]:
    """Each with its place in the index, if it is from a file."""
    stored = session.library.gather(question) if session.library.roots else []
    told = [*chats.facts(), *(turn.request for turn in session.conversation.turns if turn.told)]
    others = list(by_words(question, [Passage(fact, TOLD) for fact in told]))[:FACTS]
    others += [] if session.offline else _entries(session, question)
    others += [] if session.offline or not session.run.settings.mail.accounts else mail_passages(session.run, question)
    return dict(zip(as_passages(stored), stored, strict=True)) | dict.fromkeys(others)


def look(session: Session) -> Found:
    """Done once for a request."""
    session.found = session.found or _look(session)
    return session.found


def _look(session: Session) -> Found:
    model, question = session.run.model, session.library.respelt(session.question)
    found = candidates(session, question)
    scores, translation = _across_languages(session, likeliest(question, list(found), model, len(found)), found)
    top = max(scores.values(), default=HOPELESS)
    floor = max(top - WORTH_READING, HOPELESS) if session.wants_web else top - WORTH_READING
    best = [passage for passage, score in scores.items() if score >= floor]
    if not best:
        return Found()
    rows = [row for passage in scores if (row := found[passage]) and row.table_row]
    tables = list({table_key(row): row for row in rows}.values())[:TABLES]
    prose = [passage for passage in best if passage.document is not AGENDA and found[passage] not in rows]
    if top < AT_A_LOSS and not session.wants_web:
        places = {row: passage for passage, row in found.items()}
        prose = [*(places[row] for row in session.library.by_meaning(question)[:2] if row in places), *prose]
    return Found(
        within(_with_later_note(prose, list(found)), round(model.budget.evidence * SHARE)),
        [table_of(row, session.run.settings.date_order) for row in tables],
        "prose" if best[0] in prose else "agenda" if best[0].document is AGENDA else "table",
        top,
        translation,
    )


def _with_later_note(best: list[Passage], found: list[Passage]) -> list[Passage]:
    """What overrules a note seldom has the question's words, but it has the note's."""
    for at, note in enumerate(best[:3]):
        later = [passage for passage in found if note.document.published and passage.day > note.day]
        alike = [
            one
            for one in by_words(note.titled, later)
            if len(set(one.terms) & set(note.terms)) >= ALIKE * len(set(note.terms))
        ]
        if alike:
            return list(dict.fromkeys([*best[: at + 1], alike[0], *best]))
    return best


def translated(text: str, language: str, model: Model) -> str:
    asked = prompt(__file__, "translate", language=language, text=text)
    return one_line(
        model.ask(asked, _Translation, max_tokens=30 + 2 * estimate_tokens(text), temperature=0).translation
    )


def _entries(session: Session, question: str) -> list[Passage]:
    # A fault in a calendar is told when that is asked about.
    run = replace(session.run, warnings=[], hints=[])
    events = events_between(run, run.today - EVENTS_BEFORE, run.today + EVENTS_AHEAD)[0]
    entries: list[Event | Task] = [*events, *open_tasks(run)]
    texts = dict.fromkeys(shorten(described(entry), 160) for entry in entries)
    scores = by_words(question, [Passage(text, AGENDA) for text in texts])
    return [passage for passage, score in scores.items() if score][:ENTRIES]


def _across_languages(
    session: Session, scores: Scores, found: dict[Passage, StoredPassage | None]
) -> tuple[Scores, str]:
    """A file in another language is found by its names at best. Its passages are then ranked by a translation."""
    model, own = session.run.model, language_of(session.question)
    prose = (passage for passage in list(scores)[:5] if (row := found[passage]) and not row.table_row)
    if not (other := next((name for passage in prose if (name := language_of(passage.text)) != own), None)):
        return scores, ""
    query = ""
    with suppress(ModelError):
        query = translated(session.question, other, model)
        stored = session.library.gather(query)
        more = {
            passage: row
            for passage, row in zip(as_passages(stored), stored, strict=True)
            if language_of(passage.text) == other
        }
        found |= more
        top = max(scores.values())
        scores = {passage: score for passage, score in scores.items() if language_of(passage.text) != other}
        scores |= {passage: top + 0.1 - at for at, passage in enumerate(list(rank(query, list(more), model))[:2])}
    return best_first(scores), query
