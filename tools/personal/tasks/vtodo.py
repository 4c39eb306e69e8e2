"""To-dos in iCalendar files, as Thunderbird, Nextcloud and Reminders keep them."""

from itertools import islice
from typing import Any

from tools.personal.calendars.ical import READ_ERRORS, CalendarText, Entry
from tools.personal.tasks.priorities import HIGH, LOW, MEDIUM, UNMARKED, Priority
from tools.personal.tasks.task import Plan, TaskFile
from tools.personal.tasks.vocabulary import read_state

_REPEATS_SEARCHED = 5000


def read_vtodo(text: str, file: TaskFile) -> None:
    """Add the to-dos of an iCalendar text to `file`."""
    calendar = CalendarText(text, file.name, file.reader.zone)
    file.project = calendar.header.get(
        "X-WR-CALNAME", "" if file.path else file.project
    )  # A file's name is often an id.
    for entries in calendar.series("VTODO"):
        try:
            _add_todo(_first_open_repeat(calendar, entries), entries[0], file)
        except READ_ERRORS as error:
            file.refuse(entries[0].line, entries[0].title, f"the to-do cannot be read ({error})")
    file.problems += calendar.problems


def _first_open_repeat(calendar: CalendarText, entries: list[Entry]) -> Any:
    """The to-do that these entries describe or, if it repeats, its first repeat that is still open."""
    todos = calendar.parse(entries)
    main = next((todo for todo in reversed(todos) if "RECURRENCE-ID" not in todo), todos[0])
    if "RRULE" not in main or ("DUE" not in main and "DTSTART" not in main) or _todo_state(main) != "open":
        return main
    for repeat in islice(calendar.repeats(todos).all(), _REPEATS_SEARCHED):
        main = repeat
        if _todo_state(repeat) == "open":
            break
    return main


def _add_todo(todo: Any, entry: Entry, file: TaskFile) -> None:
    state = _todo_state(todo)
    if state is None:
        file.refuse(entry.line, entry.title, f"the status “{todo['STATUS']}” is unknown")
        return
    due = None
    if "DUE" in todo and (entry.raw("DUE") or entry.raw("DURATION")):  # The library gives every repeat one.
        due = todo["DUE"].dt
    elif "DTSTART" in todo and "DURATION" in todo:
        due = todo["DTSTART"].dt + todo["DURATION"].dt
    # Reminders gives a start with every due date, so it means the day to do it, and hides nothing.
    start = todo["DTSTART"].dt if "DTSTART" in todo and entry.raw("DTSTART") else None
    plan = Plan(scheduled=start, repeats=bool(entry.raw("RRULE")))
    file.add(entry.line, str(todo.get("SUMMARY", "")), due, _ical_priority(str(todo.get("PRIORITY", "0"))), state, plan)


def _todo_state(todo: Any) -> str | None:
    if "STATUS" in todo:
        return read_state(todo["STATUS"])
    return "done" if "COMPLETED" in todo or str(todo.get("PERCENT-COMPLETE")) == "100" else "open"


def _ical_priority(number: str) -> Priority:
    if number in ("1", "2", "3", "4"):
        return Priority(HIGH.rank + int(number) - 1, HIGH.label)
    return MEDIUM if number == "5" else LOW if number in ("6", "7", "8", "9") else UNMARKED
