"""Run `daybreak` as a real run of another day, which `--date` is not, and perhaps kill it at a chosen point.

python -m benchmarks.as_on 2023-10-10 never|before-write|after-write digest --feed …
"""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from pathlib import Path
from unittest import mock

from daybreak.cli import main
from tools.outputs import write_output


def command(day: date, *args: object, kill: str = "never") -> list[str]:
    return [sys.executable, "-m", "benchmarks.as_on", str(day), kill, *map(str, args)]


@contextmanager
def morning_of(day: date) -> Iterator[None]:
    with mock.patch("agents.runner.execution.datetime", wraps=datetime) as clock:
        clock.now = lambda zone: datetime.combine(day, time(8, microsecond=datetime.now().microsecond), zone)
        yield


def _run(day: str, kill: str, *args: str) -> None:
    def write(path: Path, text: str, agent: str, *names: set[str]) -> Path:
        if kill != "before-write":
            path = write_output(path, text, agent, *names)
        if kill != "never":
            os.kill(os.getpid(), signal.SIGKILL)
        return path

    with morning_of(date.fromisoformat(day)), mock.patch("agents.runner.reruns.write_output", write):
        main(list(args))


if __name__ == "__main__":
    _run(*sys.argv[1:])
