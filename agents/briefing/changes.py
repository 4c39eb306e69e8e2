"""What changed since the last earlier day, source by source.

Memory keeps two snapshots of each source, so that a second run on one day compares with the same day as the first.
A source that failed, or was left out of the run, keeps its snapshots and has changed nothing.
"""

import os
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from agents.briefing.agenda import clock
from agents.briefing.parts import ALL_DAY, Change
from memory import interactions
from memory.home import home
from memory.state import load_memory, save_memory
from tools.personal.day import CalendarSource
from tools.personal.tasks.files import TaskSource
from tools.report.wording import day_name

DAYS_WATCHED = 31  # A meeting that is moved is followed this far ahead.
_DAYS_REPORTED = 7
_DAYS_REMEMBERED = 120
_MEMORY = "briefing"
_ORDER = ("moved", "event removed", "new event", "done", "cancelled", "removed", "new", "rescheduled")

Snapshot = dict[str, Any]


def forget_snapshots(before: date | None) -> None:
    """Delete the snapshots from before that day, or all of them. They hold the titles of tasks and meetings."""
    kept = {
        key: {day: snapshot for day, snapshot in days.items() if before and day >= str(before)}
        for key, days in load_memory(_MEMORY).items()
    }
    save_memory(_MEMORY, {key: days for key, days in kept.items() if days})


class Changes:
    """Compares the lists and calendars with their last snapshots. `found` has the changes since the day `since`."""

    def __init__(self, today: date, lists: list[TaskSource], calendars: list[CalendarSource]) -> None:
        self._today = today
        self._memory: dict[str, dict[str, Snapshot]] = load_memory(_MEMORY)
        self.since: date | None = None
        self.found: list[Change] = []
        for source in lists:
            if source.files_read:
                self._add_task_changes(source)
        for calendar in calendars:
            if calendar.is_current:
                self._add_event_changes(calendar)
        self.found.sort(key=lambda change: _ORDER.index(change.kind))

    def remember(self) -> None:
        """Store today's snapshots, and drop those of sources that were last read over 120 days ago."""
        today = interactions.trusted_time(datetime.combine(self._today, time(), UTC)).date()
        oldest = str(today - timedelta(_DAYS_REMEMBERED))
        save_memory(_MEMORY, {key: days for key, days in self._memory.items() if max(days) >= oldest})

    def _swap_snapshot(self, key: str, now: Snapshot) -> tuple[date, Snapshot] | None:
        """Take today's snapshot of a source, and return the last earlier one with its day, or None."""
        kept = self._memory.get(key, {})
        day = max((day for day in kept if day < str(self._today)), default=None)
        self._memory[key] = {**({day: kept[day]} if day else {}), str(self._today): now}
        if day is None:
            return None
        then = date.fromisoformat(day)
        self.since = min(then, self.since or then)
        return then, kept[day]

    def _add_task_changes(self, source: TaskSource) -> None:
        now: Snapshot = {"open": {}, "done": Counter(), "cancelled": Counter(), "whole": not source.problems}
        for task in source.tasks:
            if task.closed:
                now["cancelled" if task.cancelled else "done"][task.title] += 1
            else:
                now["open"].setdefault(task.title, []).append(task.due and str(task.due))
        now["uncounted"] = {title: count for title, count in source.uncounted.items() if title in now["open"]}
        # A list inside the home keeps its key when the home moves.
        if not (earlier := self._swap_snapshot(f"tasks {str(source.path).removeprefix(f'{home()}{os.sep}')}", now)):
            return
        before = earlier[1]
        hidden = {task.title for task in source.tasks if task.hold == "hidden"}
        for title in before["open"] | now["open"]:
            if title not in hidden and before["open"].get(title) != now["open"].get(title):
                self.found += self._changes_of_title(title, before, now, source.uncounted[title])
        if source.problems:  # What could not be read today is presumed to be as it was.
            closed = now["done"] | now["cancelled"]
            now["open"] = {title: dues for title, dues in before["open"].items() if title not in closed} | now["open"]

    def _changes_of_title(self, title: str, before: Snapshot, now: Snapshot, uncounted: int) -> list[Change]:
        """The changes to the tasks of one title. They are counted, as a recurring task is ticked and written anew."""
        was, remains = Counter(before["open"].get(title, [])), Counter(now["open"].get(title, []))
        gone, came = list((was - remains).elements()), list((remains - was).elements())
        changes = []
        for kind in ("done", "cancelled"):
            newly_closed = min(now[kind][title] - before[kind].get(title, 0), len(gone))
            if newly_closed > 0:
                changes += [Change(kind=kind, title=title)] * newly_closed
                gone, came = gone[newly_closed:], came[newly_closed:]
        for old, new in zip(gone, came, strict=False):
            if (new or now["whole"]) and (old or before["whole"]):
                when = f"(now due {day_name(date.fromisoformat(new), self._today)})" if new else "(no date now)"
                changes.append(Change(kind="rescheduled", title=title, detail=when))
        if now["whole"]:
            # What is still written down, but is now left out or has a later copy, was not removed.
            newly_uncounted = max(uncounted - before.get("uncounted", {}).get(title, 0), 0)
            changes += [Change(kind="removed", title=title) for _ in gone[len(came) + newly_uncounted :]]
        return changes + [Change(kind="new", title=title) for _ in came[len(gone) :]]

    def _add_event_changes(self, calendar: CalendarSource) -> None:
        now = [[event.key, event.title, str(event.start.date()), clock(event)] for event in calendar.events]
        earlier = self._swap_snapshot(f"calendar {calendar.key}", {"events": now, "whole": not calendar.problems})
        if not earlier:
            return
        then, before = earlier
        # Some feeds make up new ids each time, so an event with the same title and time is the same event.
        same = {tuple(event[1:]) for event in now} & {tuple(event[1:]) for event in before["events"]}
        gone = {event[0]: event[1:] for event in before["events"] if tuple(event[1:]) not in same}
        came = {event[0]: event[1:] for event in now if tuple(event[1:]) not in same}
        declined = {event.key for event in calendar.events if event.declined}
        for key, (title, day, start) in came.items():
            old = gone.pop(key, None)
            if key in declined:
                continue
            if old and old[1:] != [day, start] and (self._is_this_week(day) or self._is_this_week(old[1])):
                detail = f"({self._day_and_hour(*old[1:])} → {self._day_and_hour(day, start)})"
                self.found.append(Change(kind="moved", title=title, detail=detail))
            elif not old and before["whole"] and self._is_this_week(day) and day <= str(then + timedelta(DAYS_WATCHED)):
                self.found.append(Change(kind="new event", title=title, detail=f"({self._day_and_hour(day, start)})"))
        for title, day, start in gone.values():
            if self._is_this_week(day) and not calendar.problems:
                detail = f"(was {self._day_and_hour(day, start)})"
                self.found.append(Change(kind="event removed", title=title, detail=detail))

    def _is_this_week(self, day: str) -> bool:
        return 0 <= (date.fromisoformat(day) - self._today).days <= _DAYS_REPORTED

    def _day_and_hour(self, day: str, start: str) -> str:
        return day_name(date.fromisoformat(day), self._today) + ("" if start == ALL_DAY else f" {start}")
