"""Progress, on a terminal's stderr only."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tools.text import one_line

T = TypeVar("T")


def at_terminal() -> bool:
    """Whether someone sees what is said on stderr."""
    return sys.stderr is not None and sys.stderr.isatty()


def say(text: str) -> None:
    if at_terminal():
        print(f"\033[2m{one_line(text)}\033[0m", file=sys.stderr, flush=True)


def track(items: Iterable[T], text: str, total: int | None = None) -> Iterator[T]:
    if not at_terminal():
        yield from items
        return
    from rich import progress
    from rich.console import Console
    from rich.markup import escape

    yield from progress.track(items, escape(one_line(text)), total=total, console=Console(stderr=True), transient=True)
