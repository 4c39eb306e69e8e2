"""The user's tasks and events, from the sources that the settings or the command line name."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path

from memory import mail, marks
from memory.errors import DaybreakError
from memory.home import home
from memory.secrets import is_address, keep_secret, redact
from tools.files import read_limited, typed_path
from tools.personal.calendars.event import Event, merged
from tools.personal.folders import original_of, visible_files
from tools.personal.notes.dated import Entry
from tools.personal.problems import Problem, describe, shown_path
from tools.personal.servers import TODOIST, calendar_files, own_addresses, task_source, web_address
from tools.personal.tasks.files import TaskSource, read_sources
from tools.personal.tasks.phrases import judged_deadlines, with_order_of_titles, with_stated_days
from tools.personal.tasks.starter import GETTING_STARTED
from tools.personal.tasks.task import Reader, Task
from tools.run import Run
from tools.settings import PersonalSources
from tools.tables import MAX_BYTES
from tools.text import decode, plural, sha256_of

_NOTES_SHOWN = 3
_FOLD_IN_A_CHARACTER = re.compile(rb"(?<=[\x80-\xff])(\r?\n[ \t])([\x80-\xbf]{1,3})")  # of iCalendar lines in UTF-8


@dataclass
class CalendarSource:
    key: str  # names the source in memory, without giving its address away
    events: list[Event] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    @property
    def is_current(self) -> bool:
        """Whether the calendar was read now: no whole file failed, and no old copy stands in for one."""
        return all(problem.line for problem in self.problems)


def open_tasks(run: Run) -> list[Task]:
    return [task for source in read_tasks(run) for task in source.tasks if not task.closed]


def todays_events(run: Run) -> list[Event]:
    return events_between(run, run.today, run.today)[0]


def events_between(run: Run, first: date, last: date, places: list[str] | None = None) -> tuple[list[Event], bool]:
    """The events of those days that the user has not declined, and whether every calendar was read."""
    sources = read_calendars(replace(run, now=datetime.combine(first, run.now.timetz())), last, places)
    events = [event for event in merged(source.events for source in sources) if not event.declined]
    return events, all(source.is_current for source in sources)


def read_tasks(run: Run, named: list[str] | None = None) -> list[TaskSource]:
    """The task lists `named` on the command line, else those of the settings and the home's tasks.json."""
    settings = run.settings
    path_of = _absolute_path if named else settings.path
    places = {text: path_of(text) for text in named or settings.of(PersonalSources).tasks}
    live = [text for text in places if is_address(text) or (text.lower() == TODOIST and not places[text].exists())]
    paths = [path for text, path in places.items() if text not in live]
    home_list = settings.path("tasks.json")
    beside = [home_list] if not named and home_list not in paths and home_list.exists() else []
    reader = reader_for(run)
    sources = [task_source(run, place, reader) for place in live]
    sources += read_sources(paths + beside, reader, settings.of(PersonalSources).exclude)
    if places and beside:  # Whoever has put their own lists in its place is done with these.
        starters = {title for title, _, _ in GETTING_STARTED}
        sources[-1].tasks = [task for task in sources[-1].tasks if task.title not in starters]
    marked = {key for key in marks.holding() if key.startswith(("task:", "later:"))}
    for source in sources:
        source_reader = with_order_of_titles(reader, source.tasks)
        source.tasks = [with_stated_days(task, source_reader, source.notes) for task in source.tasks]
        for at, task in enumerate(source.tasks if marked else ()):
            if not task.closed and (state := marks.state_of(task.done_key, marked, run.today)):
                dealt_with = replace(task, closed=True) if state == "done" else replace(task, hold="hidden")
                source.tasks[at] = replace(dealt_with, is_marked=True)
        for message in describe(source.problems):
            run.warn(message)
        for note in source.notes[:_NOTES_SHOWN]:
            run.hint(note)
        if rest := source.notes[_NOTES_SHOWN:]:
            run.hint(f"{shown_path(source.path)}: and {len(rest)} more like that")
    return sources


def with_days_judged(run: Run, sources: list[TaskSource]) -> list[TaskSource]:
    """Copies of the lists, with the due dates that the model finds in the titles of undated tasks."""
    tasks = [task for source in sources for task in source.tasks]
    reader = with_order_of_titles(reader_for(run), tasks)
    judged, unread = judged_deadlines(tasks, reader, run.model) if not run.model.off else ({}, 0)
    if unread:
        run.hint(f"The model has yet to read {plural(unread, 'day')} in your tasks' titles. The next run goes on.")
    return [replace(source, tasks=[judged.get(task, task) for task in source.tasks]) for source in sources]


def read_notes(run: Run) -> list[Entry]:
    """The meeting notes in the settings' `notes`. Tasks in those files, and their faults, don't count."""
    settings = run.settings.of(PersonalSources)
    sources = read_sources(list(map(run.settings.path, settings.notes)), reader_for(run), settings.exclude)
    for source in sources:
        if not source.entries:
            run.warn(f"{shown_path(source.path)} holds no Markdown or Org notes. Check `notes` under [briefing].")
    return [entry for source in sources for entry in source.entries]


def read_calendars(run: Run, last: date, named: list[str] | None = None) -> list[CalendarSource]:
    """The events from today to `last`, in the calendars `named` on the command line, else in those of the settings."""
    sources, path_of = [], _absolute_path if named else run.settings.path
    for place in dict.fromkeys(named or run.settings.of(PersonalSources).calendars):
        sources.append(_read_calendar(run, web_address(place) if is_address(place) else path_of(place), last))
        for message in describe(sources[-1].problems):
            run.warn(message)
    return sources


def reader_for(run: Run) -> Reader:
    return Reader(run.today, run.settings.zone, run.settings.date_order)


def _absolute_path(text: str) -> Path:
    return typed_path(text).absolute()


def _read_calendar(run: Run, place: str | Path, last: date) -> CalendarSource:
    from tools.personal.calendars.events import read_events

    # A file inside the home keeps its key when the home moves.
    lasting = place.relative_to(home()) if isinstance(place, Path) and place.is_relative_to(home()) else place
    source = CalendarSource(sha256_of(str(lasting))[:16])
    if isinstance(place, str):
        keep_secret(place)
    name = shown_path(place) if isinstance(place, Path) else f"The calendar at {redact(place)}"
    me, sender = run.settings.me, mail.usual_sender()
    try:
        if isinstance(place, str):
            files, me = calendar_files(run, place, name, last, source.problems), own_addresses(run, place)
        else:
            # In a folder, sync programs keep a file for each event.
            paths = [path for path in visible_files(place) if path.suffix.lower() == ".ics" and not original_of(path)]
            files = [(shown_path(path), read_limited(path, MAX_BYTES)) for path in paths or [place]]
    except DaybreakError as error:
        source.problems.append(Problem(name, 0, "", str(error)))
        return source
    for file, data in files:
        try:
            text = decode(_FOLD_IN_A_CHARACTER.sub(rb"\2\1", data))
            events, problems = read_events(text, file, run.today, last, run.settings.zone, me, sender)
        except DaybreakError as error:
            events, problems = [], [Problem(file, 0, "", str(error))]
        source.events += events
        source.problems += problems
    return source
