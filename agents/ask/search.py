"""Ranks the user's documents, notes, table rows, mail, events, tasks, remembered facts and the day's page."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from agents.ask.entries import day_text, event_text, task_text
from agents.ask.holdings import CALENDAR, LONGEST_DESCRIPTION_CHARACTERS, REMEMBERED, TASKS
from agents.ask.session import Session
from agents.briefing.marking import days_briefing
from agents.digest.page import stories_in
from agents.inbox.marks import current_marks
from agents.runner.page.contents import runs_of
from memory import chats
from memory.documents import StoredPassage
from tools.evidence.passages import Document, Passage, as_source
from tools.evidence.ranking import by_words, rank
from tools.evidence.selection import with_later_note
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.personal.calendars.event import Event
from tools.personal.documents.index import as_passages
from tools.personal.mail.passages import mail_passages
from tools.text import one_line, shorten

MOST_ENTRIES = 5  # of the events, of the tasks and of the facts: by words, and as many by meaning
MOST_EMBEDDED_ENTRIES = 300
MOST_ROWS_OF_A_TABLE = 3
RANK_DAMPING = 3  # in places, for adding up the reciprocals of two rankings


def candidates(session: Session, query: str) -> dict[Passage, StoredPassage | None]:
    """The passages worth ranking, each with its place in the index if it is from a file."""
    run, holdings = session.run, session.holdings
    stored = session.library.gather(query) if session.library.roots else []
    told = [*chats.facts(), *(turn.request for turn in session.conversation.turns if turn.told)]
    others = _nearest_entries(query, [Passage(fact, REMEMBERED) for fact in told], run.model)
    others += _nearest_entries(query, list(_event_passages(holdings.events, run.today)), run.model)
    others += _nearest_entries(
        query, [Passage(task_text(task, run.today), TASKS) for task in holdings.tasks], run.model
    )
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
    return list(
        dict.fromkeys(
            [*session.library.cited_clauses(wordings[0]), *with_later_note(passages[:3], passages), *passages]
        )
    )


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
    """The short entries that are nearest to the query in words or in meaning."""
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
        description = shorten(one_line(same[0].description), LONGEST_DESCRIPTION_CHARACTERS)
        yield Passage("\n".join(filter(None, [lines[0], description, *lines[1:]])), CALENDAR)


def _day_of_event(event: Event, today: date) -> str:
    """The event's first day in words, after "Today", "Tomorrow" or "Past" where one of these holds."""
    day = event.start.date()
    nearness = {0: "Today, ", 1: "Tomorrow, "}.get((day - today).days, "Past: " if event.last_day < today else "")
    return f"{nearness}{day_text(day, today)}"


def _passages_of_todays_page(today: date) -> Iterator[Passage]:
    """Passages for what today's page adds to the user's files: its list, weather, stories and markets."""
    if briefing := days_briefing(today):
        marks = current_marks()
        left = [f"{item.title}. {item.why}" for item in briefing.focus if not item.state(marks, today)]
        if left:
            yield _page_passage("Today's page, the list of what to do first", "\n".join(left), today)
        if weather := briefing.weather:
            yield _page_passage("Today's page, the weather", f"{weather.place}: {weather.outlook}.", today)
    runs = runs_of(today)
    for story in stories_in([run for run in runs if run.agent == "digest"]):
        yield _page_passage(f"Today's page, the news: {story.title}", story.summary or story.title, today)
    for market in [run for run in runs if run.agent == "market" and run.data["outlook"]][-1:]:
        yield _page_passage("Today's page, the markets", market.data["outlook"], today)


def _page_passage(title: str, text: str, today: date) -> Passage:
    return Passage(text, Document(title, text, published=today))
