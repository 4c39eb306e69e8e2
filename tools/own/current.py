"""The run that the user's script is part of. It is the whole process's, so the script's threads share it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from tools.model.current import current_model
from tools.run import Run
from tools.settings import PersonalSources, Settings, read_settings

_running: list[Run] = []


class _WithSources(Settings):
    briefing: PersonalSources = PersonalSources()


@contextmanager
def running(run: Run) -> Iterator[None]:
    _running.append(run)
    try:
        yield
    finally:
        _running.pop()


def is_running() -> bool:
    return bool(_running)


@contextmanager
def current_run() -> Iterator[Run]:
    """A script that was started by itself has no report, so what it missed goes to stderr."""
    if _running:
        yield _running[-1]
        return
    settings = read_settings(_WithSources)
    run = Run("", 0, settings, datetime.now(settings.zone), current_model())
    yield run
    for warning in run.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
