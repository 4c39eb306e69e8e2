"""Sets up the standard streams, and shows progress on stderr if that is a terminal."""

import io
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def prepare_streams() -> None:
    """Make stdout and stderr UTF-8, and give a stand-in to each standard stream that is missing."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # As under pythonw.exe, which Windows' scheduler starts.
            setattr(sys, name, io.StringIO())  # Windows' null device would pass for a terminal.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def at_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def say(text: str) -> None:
    """Show a dim line of progress, at a terminal only."""
    if at_terminal():
        from tools.text import one_line  # Slow to import, and `--help` imports this module.

        print(f"\033[2m{one_line(text)}\033[0m", file=sys.stderr, flush=True)


def track(items: Iterable[T], text: str, total: int | None = None) -> Iterator[T]:
    if not at_terminal():
        yield from items
        return
    from rich import progress
    from rich.console import Console
    from rich.markup import escape

    from tools.text import one_line

    yield from progress.track(items, escape(one_line(text)), total=total, console=Console(stderr=True), transient=True)
