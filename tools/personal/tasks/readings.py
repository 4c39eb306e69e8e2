"""What a file held, kept between runs so that a folder costs only the reading of what changed in it."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass, field, fields
from datetime import date
from itertools import starmap
from operator import attrgetter
from pathlib import Path

from memory import readings
from tools.personal.notes.dated import Entry
from tools.personal.problems import Problem
from tools.personal.tasks.task import Reader, Task

# Raise it with any change to what a file is read as. Readings of another version are made again.
READERS_VERSION = 1
_STORED_FIELDS = [column.name for column in fields(Task) if column.name != "file"]
_DAY_PLACES = [_STORED_FIELDS.index(name) for name in ("due", "scheduled", "starts", "noted", "was_due")]
_NEEDS_PLACE = _STORED_FIELDS.index("needs")
_SECOND_NANOSECONDS = 10**9


@dataclass
class Reading:
    is_list: bool = False
    tasks: list[Task] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    uncounted: list[str] = field(default_factory=list)
    lasts: bool = True  # False where another day or another try could give something else


class KeptReadings:
    def __init__(self, folder: Path, reader: Reader) -> None:
        self._old = readings.under(str(folder))
        self._fresh: dict[str, readings.Stored] = {}
        self._setting = f"{READERS_VERSION} {reader.zone} {reader.date_order}"

    def get(self, path: str, status: os.stat_result, context: str, read: Callable[[], Reading]) -> Reading:
        """The file's stored reading if neither it, the settings nor the `context` have changed; else `read()`."""
        stamp = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {self._setting} {context}"
        if (old := self._old.get(path)) and old[0] == stamp:
            with suppress(ValueError, TypeError, LookupError):  # A damaged one is read again.
                kept = _from_json(old[1], path)
                del self._old[path]
                return kept
        # A further change within one tick of the file system's clock would go unseen. Some tick in two seconds.
        tick = _SECOND_NANOSECONDS // 50 if status.st_mtime_ns % _SECOND_NANOSECONDS else 2 * _SECOND_NANOSECONDS
        has_settled = abs(time.time_ns() - status.st_mtime_ns) > tick
        reading = read()
        if reading.lasts and has_settled:
            self._fresh[path] = stamp, _to_json(reading)
        return reading

    def leave(self, path: str) -> None:
        """Keep a file's stored reading though it is not asked for, because another source has read the file."""
        self._old.pop(path, None)

    def save(self) -> None:
        """Store the new readings, and drop those of files that were not asked for."""
        if self._fresh or self._old:
            readings.update(self._fresh, gone=self._old)


def _to_json(reading: Reading) -> str:
    tasks, entries = list(map(attrgetter(*_STORED_FIELDS), reading.tasks)), [entry[:-1] for entry in reading.entries]
    parts = [reading.is_list, tasks, list(map(astuple, reading.problems)), reading.notes, entries, reading.uncounted]
    return json.dumps(parts, default=date.toordinal, separators=(",", ":"))


def _from_json(text: str, path: str) -> Reading:
    is_list, tasks, problems, notes, entries, uncounted = json.loads(text)
    for values in tasks:
        for at in _DAY_PLACES:
            values[at] = values[at] and date.fromordinal(values[at])
        values[_NEEDS_PLACE] = tuple(values[_NEEDS_PLACE])
        values.append(path)
    entries = [Entry._make([day and date.fromordinal(day), *rest, path]) for day, *rest in entries]
    return Reading(is_list, list(starmap(Task, tasks)), list(starmap(Problem, problems)), notes, entries, uncounted)
