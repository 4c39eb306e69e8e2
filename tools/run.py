"""The `Run` that an agent is handed."""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import TypeVar

from memory.secrets import redact
from tools import progress
from tools.model.client import Model
from tools.outputs import numbered, read_output
from tools.report.blocks import Block
from tools.settings import Settings
from tools.text import one_line
from tools.web import network

T = TypeVar("T")
Frame = Callable[[list[Block]], list[Block]]  # puts the run's warnings and footer around a report's blocks


@dataclass
class Run:
    """One run of an agent: its time, settings and model, and what it has noted for the report's top and for memory."""

    agent: str
    id: int
    settings: Settings
    now: datetime
    model: Model
    rehearsal: bool = False
    replaces: int | None = None  # in a retry by `catch-up`, the id of the run whose place this one takes
    on_stage: Callable[[str], None] = progress.say
    named_sources: list[str] = field(default_factory=list)
    """Tasks and calendars from the command line. Each account among them needs a password of its own."""
    warnings: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    attachments: dict[str, str] = field(default_factory=dict)
    copies: list[Callable[[Path, Frame], object]] = field(default_factory=list)
    """Each is called with the report's file once that is written, to keep the report somewhere else as well."""
    memory_moves: list[Callable[[], object]] = field(default_factory=list)
    deserves_retry: bool = False
    """Set when a process that worked for the run was killed, or found the model or the network down."""

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def interactive(self) -> bool:
        """Whether someone is at the terminal to answer a question."""
        return sys.stdin is not None and sys.stdin.isatty() and progress.at_terminal()

    def warn(self, text: str) -> None:
        """Note that a source failed. The report says so at its top, and the exit status is 3."""
        _add_redacted_once(self.warnings, text)

    def hint(self, text: str) -> None:
        """Add a note to the report's top that is no failure, and leaves the exit status alone."""
        _add_redacted_once(self.hints, text)

    def note_model_problems(self) -> None:
        for failure in self.model.failures:
            self.warn(failure)
        for hint in self.model.hints:
            self.hint(hint)

    def is_worth_retrying(self) -> bool:
        """Whether the run met a fault that may soon be gone, as when the model's server or the network was down."""
        return self.deserves_retry or self.model.down or network.was_down()

    def stage(self, text: str) -> None:
        """Tell whoever is waiting what the run is doing now."""
        self.on_stage(redact(text))

    def track(self, items: Iterable[T], text: str, total: int | None = None) -> Iterator[T]:
        return progress.track(items, text, total)

    def after_write(self, move: Callable[[], object]) -> None:
        """Make this change to memory once the report is written, together with its log row. Not in a rehearsal."""
        self.memory_moves.append(move)

    def attach(self, name: str, text: str) -> str:
        """Have a further file written beside the report. Returns its name, numbered if an earlier report's has it."""
        paths = numbered(self.settings.output_dir / name)
        name = next(path.name for path in paths if not path.exists() or read_output(path) == text)
        self.attachments[name] = text
        return name


def _add_redacted_once(notes: list[str], text: str) -> None:
    if (note := redact(one_line(text))) not in notes:
        notes.append(note)
