"""Rewrites the records of each app's export with the field names and values of a plain task list."""

import re
from contextlib import suppress
from datetime import UTC, date, tzinfo
from zoneinfo import ZoneInfo

from tools.dates import DateError, parse_date
from tools.personal.notes.markup import without_markup
from tools.personal.tasks.phrases import UnknownRepeatError, todoist_day
from tools.personal.tasks.priorities import UNMARKED, Priority
from tools.personal.tasks.records import Record
from tools.personal.tasks.task import TaskFile
from tools.personal.tasks.vocabulary import without_tags
from tools.tables import column_name
from tools.text import shorten

_TODOIST_LABEL = re.compile(r"@\S+")


def plain_record(record: Record, file: TaskFile) -> Record | None:
    """The record as a plain list would have it, or None if it is no task but a section, comment or template."""
    names = record.keys()
    if {"type", "content", "indent"} <= names or {"type", "content", "datelang"} <= names:
        return _plain_todoist_row(record, file)
    if {"listname", "title", "ischecklist"} <= names or {"listname", "title", "isallday"} <= names:
        return _plain_ticktick_row(record, file)
    if "description" in names and names & {"uuid", "entry"} and not names & {"title", "name", "task"}:
        return _plain_taskwarrior_task(record, file)
    if {"content", "projectid"} <= names:
        return _plain_todoist_object(record)
    if record.get("kind") == "tasks#task":
        # Google keeps only the day, and writes it in UTC.
        return {**record, "due": _day_in_zone(UTC, record.get("due") or record.get("scheduledtime"))}
    return {name: _inner_value(value) for name, value in record.items()}


def _plain_todoist_row(record: Record, file: TaskFile) -> Record | None:
    """A row of Todoist's CSV as a title, a priority and the earlier of its date and deadline."""
    kind = column_name(str(record["type"]))
    if kind in ("section", "note", "meta") or str(record["content"]).startswith("* "):  # "* " can't be completed
        return None
    title = without_tags(without_markup(str(record["content"])), _TODOIST_LABEL)
    days: list[date | str] = []
    for phrase in (str(record.get(column, "")) for column in ("date", "deadline")):
        try:
            days += filter(None, [todoist_day(phrase, file)])
        except UnknownRepeatError:
            file.undated_repeats.append(f"“{shorten(title, 60)}” ({shorten(phrase, 40)})")
    with suppress(DateError):
        days.sort(key=lambda day: parse_date(day, file.order, near=file.today()))
    priority = {"1": "high", "2": "medium", "3": "3"}.get(_numeric_code(record.get("priority")))
    return {"title": title, "due": days[0] if days else None, "priority": priority}


def _plain_todoist_object(record: Record) -> Record:
    """A task of Todoist's API with a plain due date and priority. The API counts priorities backwards."""
    due = record.get("due") or record.get("deadline")
    priority = {"4": "high", "3": "medium", "2": "3"}.get(str(record.get("priority")))
    return {**record, "due": due.get("date") if isinstance(due, dict) else due, "priority": priority}


def _plain_ticktick_row(record: Record, file: TaskFile) -> Record | None:
    if str(record.get("kind")).upper() == "NOTE":
        return None
    days = {"due": record.get("duedate"), "scheduled": record.get("startdate")}
    # A whole day is stored as its midnight in the task's own zone, and stays that day wherever it is read.
    keeps_its_day = any(str(record.get(name)).lower() in ("true", "y") for name in ("isallday", "isfloating"))
    with suppress(KeyError, ValueError, OSError):
        zone = ZoneInfo(str(record.get("timezone"))) if keeps_its_day else file.reader.zone
        days = {name: _day_in_zone(zone, day) for name, day in days.items()}
    status = _numeric_code(record.get("status", ""))
    return {
        "title": record["title"],
        **days,
        "project": record["listname"],
        "status": {"0": "open", "1": "done", "2": "done", "-1": "cancelled"}.get(status, status),
        "priority": {"5": "high", "3": "medium", "1": "low"}.get(_numeric_code(record.get("priority"))),
    }


def _plain_taskwarrior_task(record: Record, file: TaskFile) -> Record | None:
    if record.get("status") == "recurring":  # the template; its instances are listed too
        return None
    # Taskwarrior ranks even a low priority above none.
    priority = Priority(UNMARKED.rank - 1, "low") if record.get("priority") == "L" else record.get("priority")
    days = {name: _day_in_zone(file.reader.zone, record.get(name)) for name in ("due", "scheduled", "wait")}
    # The date alone says how long it waits. `start` is when work on it began, and each repeat has its own due date.
    status = "pending" if record.get("status") == "waiting" and record.get("wait") else record.get("status")
    return {**record, **days, "status": status, "priority": priority, "start": None, "recur": None}


def _day_in_zone(zone: tzinfo, due: object) -> object:
    """The day of a timestamp in that zone. What is no date is returned as it is, to be named with its task."""
    with suppress(DateError):
        return parse_date(due, zone=zone)
    return due


def _numeric_code(cell: object) -> str:
    """The cell as text, with a number as the app wrote it, before a spreadsheet made 2.0 of 2."""
    with suppress(ValueError):
        return f"{float(str(cell)):g}"
    return str(cell)


def _inner_value(value: object) -> object:
    """The date or name inside an object such as To Do's {"dateTime": …}. Any other value stays as it is."""
    if not isinstance(value, dict):
        return value
    if "dateTime" in value and value.get("timeZone") == "UTC":
        return f"{str(value['dateTime'])[:19]}Z"
    return next((value[key] for key in ("dateTime", "date", "name", "value") if key in value), value)
