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
from tools.evidence.ranking import Scores, best_first, by_words, rank
from tools.evidence.selection import within
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.personal.calendars.event import Event
from tools.personal.documents.index import as_passages
from tools.personal.mail.passages import mail_passages

NOTHING_NEW = "No further source."
EVIDENCE_TOKENS_PER_CANDIDATE = 150  # A model that reads more gets more candidates from each way of searching.
MOST_EMBEDDED_ENTRIES = 300
MOST_ROWS_OF_A_TABLE = 3


def search_documents(session: Session, query: str) -> ToolResult:
    """a fact, total, date or other detail looked up in their files

    It searches papers, notes, tables, mail, calendar, tasks and remembered facts. "query": a short question that
    stands alone, spelt correctly, in the words and the language that the files are likely to use.
    """
    # The user's own words may be the file's, where the model's are not.
    queries = [query] if session.has_searched or session.conversation.turns else [query, session.request]
    session.has_searched = True
    found = _not_yet_given(session, search(session, *dict.fromkeys(queries)))
    return _add_sources(session, within(found, session.run.model.budget.evidence))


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
    count = run.model.budget.evidence // EVIDENCE_TOKENS_PER_CANDIDATE
    stored = session.library.gather(query, count) if session.library.roots else []
    told = [*chats.facts(), *(turn.request for turn in session.conversation.turns if turn.told)]
    entries = [*(Passage(fact, REMEMBERED) for fact in told), *_event_passages(holdings.events, run.today)]
    entries += [] if session.offline else _passages_of_todays_page(run.today)
    tasks = [Passage(task_text(task, run.today), TASKS) for task in holdings.tasks]
    others = _nearest_in_meaning(query, entries, run.model)[:count]
    for kind in (entries, tasks):
        others += [entry for entry, score in by_words(query, kind).items() if score][:count]
    others += mail_passages(run, query)[:count] if run.settings.mail.accounts and not session.offline else []
    return dict(zip(as_passages(stored), stored, strict=True)) | dict.fromkeys(others)


def search(session: Session, *wordings: str) -> list[Passage]:
    """The passages that bear on a question in any of its wordings, likeliest first.

    The table of each row that is found is noted in the session.
    """
    found: dict[Passage, StoredPassage | None] = {}
    scores: Scores = {}
    first_copies: dict[tuple[str, str], Passage] = {}
    for query in map(session.library.respelt, wordings):
        found |= (gathered := candidates(session, query))
        for copy, score in rank(query, list(gathered), session.run.model, len(gathered)).items():
            passage = first_copies.setdefault((copy.document.url, as_source([copy])), copy)
            scores[passage] = max(score, scores.get(passage, score))
    passages, rows_seen = [], Counter[str]()
    for passage in best_first(scores):
        if (row := found[passage]) and row.table_row:
            sheet = session.sheets[passage] = session.holdings.sheet_of(row)
            rows_seen[sheet.name] += 1
            if rows_seen[sheet.name] > MOST_ROWS_OF_A_TABLE:
                continue
        passages.append(passage)
    return list(dict.fromkeys([*session.library.cited_clauses(wordings[0]), *passages]))


def _nearest_in_meaning(query: str, entries: list[Passage], model: Model) -> list[Passage]:
    with suppress(ModelError):
        if embedded := list(by_words(query, entries))[:MOST_EMBEDDED_ENTRIES]:
            closeness = model.embed([entry.titled for entry in embedded]) @ model.embed([query], cache=False)[0]
            return [embedded[at] for at in (-closeness).argsort()]
    return []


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
