"""Times `daybreak catch-up` with nothing due, beside a bare Python."""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

from benchmarks.common import print_table, scratch_home
from daybreak.schedulers import catch_up_command

RUNS = 15
SETTINGS = "[schedule]\nmorning = '0 8 29 2 *'\n"


def median_seconds(command: list[str], before: Callable[[], object] = lambda: None) -> list[str]:
    """The command's median wall time and processor time, with `before` called ahead of each run."""
    times = []
    for _ in range(RUNS):
        before()
        wall, processor = time.perf_counter(), _processor_seconds()
        if subprocess.check_output(command, stderr=subprocess.STDOUT):
            raise SystemExit("The tick was not silent.")
        times.append((time.perf_counter() - wall, _processor_seconds() - processor))
    return [f"{statistics.median(column):.3f}" for column in zip(*times, strict=True)]


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    with scratch_home(SETTINGS) as home:
        settings, tick = home / "daybreak.toml", catch_up_command()
        edited = median_seconds(tick, lambda: settings.write_text(settings.read_text() + "\n"))
        rows = [
            ["", "wall, s", "processor, s"],
            ["python -c pass", *median_seconds([sys.executable, "-c", "pass"])],
            ["a tick", *median_seconds(tick)],
            ["the first tick after an edit of the settings", *edited],
        ]
    print_table(rows)


if __name__ == "__main__":
    main()
