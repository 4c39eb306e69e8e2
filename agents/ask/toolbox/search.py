"""Searches the user's documents, tables, mail, events, tasks, facts and day's page, for numbered sources."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from agents.ask.holdings import CALENDAR, REMEMBERED, TASKS, day_text, event_text, short_description, task_text
from agents.ask.session import Session, ToolResult
from agents.briefing.marking import days_briefing
from agents.digest.page import stories_in
from agents.inbox.marks import current_marks
from agents.runner.page.contents import runs_of
from memory import chats, documents
from memory.documents import StoredPassage
from memory.errors import DaybreakError
from tools.evidence.passages import Document, Passage, as_source, passages_of
from tools.evidence.ranking import by_words, rank
from tools.evidence.selection import with_later_note, within
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.personal.calendars.event import Event
from tools.personal.documents.index import as_passages
from tools.personal.mail.passages import mail_passages

MOST_PASSAGES = 25
NOTHING_NEW = "No further source."
MOST_ENTRIES = 5  # of the events, of the tasks and of the facts: by words, and as many by meaning
MOST_EMBEDDED_ENTRIES = 300
MOST_ROWS_OF_A_TABLE = 3
RANK_DAMPING = 3  # in places, for adding up the reciprocals of two rankings


def search_documents(session: Session, query: str) -> ToolResult:
    """a fact, total, date or other detail looked up in their files

    It searches papers, notes, tables, mail, calendar, tasks and remembered facts. "query": a short question that
    stands alone, spelt correctly, in the words and the language that the files are likely to use.
    """
    # The user's own words may be the file's, where the model's are not.
    queries = [query] if session.has_searched or session.conversation.turns else [query, session.request]
    session.has_searched = True
    found = _not_yet_given(session, search(session, *dict.fromkeys(queries)))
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
    nearest = _not_yet_given(session, sorted(whole, key=lambda other: abs(distance[other])))
    return _add_sources(session, sorted(within(nearest, session.run.model.budget.evidence), key=distance.__getitem__))


def source_numbered(session: Session, number: int) -> Passage:
    if not 0 < number <= len(session.sources):
        raise DaybreakError(f"There is no source [{number}].")
    return session.sources[number - 1]


def _not_yet_given(session: Session, passages: Sequence[Passage]) -> list[Passage]:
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


def candidates(session: Session, query: str) -> dict[Passage, StoredPassage | None]:
    """The passages worth ranking, each with its place in the index if it is from a file."""
    run, holdings = session.run, session.holdings
    stored = session.library.gather(query) if session.library.roots else []
    told = [*chats.facts(), *(turn.request for turn in session.conversation.turns if turn.told)]
    others = _nearest_entries(query, [Passage(fact, REMEMBERED) for fact in told], run.model)
    others += _nearest_entries(query, list(_event_passages(holdings.events, run.today)), run.model)
    tasks = [Passage(task_text(task, run.today), TASKS) for task in holdings.tasks]
    others += _nearest_entries(query, tasks, run.model)
    others += mail_passages(run, query) if run.settings.mail.accounts and not session.offline else []
    others += [] if session.offline else _nearest_entries(query, list(_passages_of_todays_page(run.today)), run.model)
    return dict(zip(as_passages(stored), stored, strict=True)) | dict.fromkeys(others)


def search(session: Session, *wordings: str) -> list[Passage]:
    """The passages that bear on a question in any of its wordings, likeliest first.

    The table of each row that is found is noted in the session.
    """
    model, rankings = session.run.model, []
    found: dict[Passage, StoredPassage | None] = {}
    for query in map(session.library.respelt, wordings):
        found |= (gathered := candidates(session, query))
        rankings.append(list(rank(query, list(gathered), model, len(gathered))))
    passages, rows_seen = [], Counter[str]()
    for passage in _fuse_rankings(rankings):
        if (row := found[passage]) and row.table_row:
            sheet = next(sheet for sheet in session.holdings.sheets if sheet.holds(row))
            session.sheets[passage] = sheet
            rows_seen[sheet.name] += 1
            if rows_seen[sheet.name] > MOST_ROWS_OF_A_TABLE:
                continue
        passages.append(passage)
    clauses = session.library.cited_clauses(wordings[0])
    return list(dict.fromkeys([*clauses, *with_later_note(passages[:3], passages), *passages]))


def _fuse_rankings(rankings: list[list[Passage]]) -> list[Passage]:
    """The passages of several rankings in one order, each text of a source once."""
    first_copies: dict[tuple[str, str], Passage] = {}
    scores: dict[Passage, float] = {}
    for ranking in rankings:
        for place, copy in enumerate(ranking):
            passage = first_copies.setdefault((copy.document.url, as_source([copy])), copy)
            scores[passage] = scores.get(passage, 0) + 1 / (RANK_DAMPING + place)
    return sorted(scores, key=lambda passage: -scores[passage])


def _nearest_entries(query: str, entries: list[Passage], model: Model) -> list[Passage]:
    scores = by_words(query, entries)
    nearest = [entry for entry, score in scores.items() if score][:MOST_ENTRIES]
    embedded = list(scores)[:MOST_EMBEDDED_ENTRIES]
    with suppress(ModelError):
        if embedded:
            closeness = model.embed([entry.titled for entry in embedded]) @ model.embed([query], cache=False)[0]
            nearest += [embedded[at] for at in (-closeness).argsort()[:MOST_ENTRIES]]
    return nearest


def _event_passages(events: list[Event], today: date) -> Iterator[Passage]:
    """A passage for each event title, with its next two dates and its latest past one. Coming events are first."""
    by_title: dict[str, list[Event]] = {}
    for event in sorted(events, key=lambda event: (event.last_day < today, abs(event.start.date() - today))):
        by_title.setdefault(event.title, []).append(event)
    for same in by_title.values():
        coming = [event for event in same if event.last_day >= today][:2]
        past = [event for event in same if event.last_day < today][:1]
        lines = [f"{_day_of_event(event, today)}, {event_text(event)}." for event in coming + past]
        yield Passage("\n".join(filter(None, [lines[0], short_description(same[0]), *lines[1:]])), CALENDAR)


def _day_of_event(event: Event, today: date) -> str:
    day = event.start.date()
    nearness = {0: "Today, ", 1: "Tomorrow, "}.get((day - today).days, "Past: " if event.last_day < today else "")
    return f"{nearness}{day_text(day, today)}"


def _passages_of_todays_page(today: date) -> Iterator[Passage]:

    def passage(section: str, text: str) -> Passage:
        return Passage(text, Document(f"Today's page, {section}", text, published=today))

    if briefing := days_briefing(today):
        marks = current_marks()
        if left := [f"{item.title}. {item.why}" for item in briefing.focus if not item.state(marks, today)]:
            yield passage("the list of what to do first", "\n".join(left))
        if weather := briefing.weather:
            yield passage("the weather", f"{weather.place}: {weather.outlook}.")
    runs = runs_of(today)
    for story in stories_in([run for run in runs if run.agent == "digest"]):
        yield passage(f"the news: {story.title}", story.summary or story.title)
    for market in [run for run in runs if run.agent == "market" and run.data["outlook"]][-1:]:
        yield passage("the markets", market.data["outlook"])
