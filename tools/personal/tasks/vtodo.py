"""To-dos in iCalendar files, as Thunderbird, Nextcloud and Reminders keep them."""

from itertools import islice
from typing import Any

from tools.personal.calendars.ical import READ_ERRORS, CalendarText, Entry
from tools.personal.tasks.task import Plan, TaskFile
from tools.personal.tasks.vocabulary import HIGH, LOW, MEDIUM, UNMARKED, Priority, read_state

_REPEATS_SEARCHED = 5000
_PRIORITIES = {digit: Priority(HIGH.rank + int(digit) - 1, HIGH.label) for digit in "1234"}
_PRIORITIES |= {"5": MEDIUM} | dict.fromkeys("6789", LOW)


def read_vtodo(text: str, file: TaskFile) -> None:
    calendar = CalendarText(text, file.name, file.reader.zone)
    # A file's name is often an id.
    file.project = calendar.header.get("X-WR-CALNAME", "" if file.path else file.project)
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
    if (state := _todo_state(todo)) is None:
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
    priority = _PRIORITIES.get(str(todo.get("PRIORITY")), UNMARKED)
    file.add(entry.line, str(todo.get("SUMMARY", "")), due, priority, state, plan)


def _todo_state(todo: Any) -> str | None:
    if "STATUS" in todo:
        return read_state(todo["STATUS"])
    return "done" if "COMPLETED" in todo or str(todo.get("PERCENT-COMPLETE")) == "100" else "open"
