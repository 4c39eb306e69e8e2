"""Time and memory of a briefing without the model, at two sizes: python -m benchmarks.briefing_scale"""

import json
import os
import subprocess
import sys
import time

from benchmarks.briefing_lists import TODAY, as_json, calendar, task_list
from benchmarks.common import print_table, scratch_home

SIZES = ((1_000, 500), (10_000, 5_000))
REPEATS = 3
SETTINGS = 'timezone = "Europe/Berlin"\n[briefing]\ncalendars = ["calendar.ics"]\n'


def measure(tasks: int, events: int) -> tuple[float, float, int]:
    """Seconds, peak megabytes and lines of the file, for a whole process on a new home."""
    with scratch_home(SETTINGS) as home:
        truth = task_list(tasks, seed=0)
        (home / "tasks.json").write_text(as_json(truth), encoding="utf-8")
        (home / "calendar.ics").write_text(calendar(events, seed=0), encoding="utf-8", newline="")
        command = [sys.executable, "-m", "daybreak", "briefing", "--no-model", "--json", "--date", str(TODAY)]
        with (home / "report").open("w") as output:
            started = time.monotonic()
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=output).pid, 0)
            seconds = time.monotonic() - started
        report = json.loads((home / "report").read_bytes())
        assert status == 0 and report["events"] and report["open"] == sum(task.is_open for task in truth)
        lines = (home / "output" / f"briefing_{TODAY:%Y%m%d}.txt").read_bytes().count(b"\n")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), lines


def main() -> None:
    results = [min(measure(*size) for _ in range(REPEATS)) for size in SIZES]
    rows = [
        [f"{tasks:,}", f"{events:,}", f"{seconds:.2f} s", f"{megabytes:.0f} MB", lines]
        for (tasks, events), (seconds, megabytes, lines) in zip(SIZES, results, strict=True)
    ]
    print_table([["Tasks", "Events", "Time", "Peak memory", "Lines in the file"], *rows])
    print(f"\nTen times the input takes {results[1][0] / results[0][0]:.1f} times as long.")


if __name__ == "__main__":
    main()
