"""Entries of a user's file that could not be read."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from tools.text import printable

_NAMED_PER_FILE = 4
_LINES_LISTED = 12


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    line: int  # 0 for the file as a whole
    title: str
    cause: str

    def __str__(self) -> str:
        if self.file.removeprefix("~") in self.cause and not self.line:  # it names the file itself
            return self.cause
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: “{self.title}”: {self.cause}" if self.title else f"{place}: {self.cause}"


def shown_path(path: Path) -> str:
    """A path as reports show it, with ~ for the user's home directory."""
    return printable(f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path))


def describe(problems: Iterable[Problem]) -> list[str]:
    """Warnings for the problems: the first few of each file in full, and the rest by their line numbers."""
    messages: list[str] = []
    for file, group in groupby(problems, key=lambda problem: problem.file):
        found = list(group)
        named = found if len(found) <= _NAMED_PER_FILE + 1 else found[:_NAMED_PER_FILE]
        messages += map(str, named)
        if rest := found[len(named) :]:
            lines = ", ".join(str(problem.line) for problem in rest[:_LINES_LISTED])
            more = "… (--json lists them all)" if rest[_LINES_LISTED:] else ""
            messages.append(f"{file}: {len(rest)} more entries could not be read, on lines {lines}{more}")
    return messages
