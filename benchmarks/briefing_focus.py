"""Whether the task that matters is in the focus, by the model's choice and by code's.

python -m benchmarks.briefing_focus [--half tuning|other]
"""

import argparse
import json
import random
import sys
import tomllib
from datetime import timedelta
from pathlib import Path
from typing import Any

from benchmarks.briefing_lists import TODAY, run_briefing
from benchmarks.common import print_table, scratch_home

CASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
CHORES_A_DAY = 5


def write_day(home: Path, number: int) -> None:
    chance = random.Random(number)
    wanted, meetings = CASES["days"][number]
    tasks = [wanted, *chance.sample(CASES["chores"], CHORES_A_DAY), *CASES["idle"]]
    chance.shuffle(tasks)
    (home / "tasks.json").write_text(json.dumps([_record(*task) for task in tasks]), encoding="utf-8")
    events = [
        f"BEGIN:VEVENT\nDTSTART:{TODAY:%Y%m%d}T{text[:2]}{text[3:5]}00\nDURATION:PT1H\nSUMMARY:{text[6:]}\nEND:VEVENT\n"
        for text in meetings
    ]
    (home / "day.ics").write_text(f"BEGIN:VCALENDAR\n{''.join(events)}END:VCALENDAR\n", encoding="utf-8")


def _record(title: str, when: int | str, priority: str) -> dict[str, Any]:
    due = str(TODAY + timedelta(when)) if isinstance(when, int) else None
    return {"title": title, "due": due, "scheduled": str(TODAY) if when == "planned" else None, "priority": priority}


def score(numbers: range, *options: str) -> list[str]:
    """On how many of these days the task that matters is in the focus, is first, and an idle task is in the focus."""
    chosen = first = idle = 0
    for number in numbers:
        with scratch_home('[briefing]\ncalendars = "day.ics"') as home:
            write_day(home, number)
            focus = [task["title"] for task in run_briefing(*options)["focus"]]
        wanted = CASES["days"][number][0][0]
        chosen, first = chosen + (wanted in focus), first + (wanted == focus[0])
        idle += any(title in focus for title, *_ in CASES["idle"])
        print(f"{wanted}: {focus}", file=sys.stderr)
    return [f"{count} of {len(numbers)}" for count in (chosen, first, idle)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["tuning", "other"])
    half = parser.parse_args().half
    numbers = range(half == "other", len(CASES["days"]), 2 if half else 1)
    measures = ["The task that matters is in the focus", "… and first", "An idle task is in the focus"]
    print_table([["", "Model", "Code"], *zip(measures, score(numbers), score(numbers, "--no-model"), strict=True)])


if __name__ == "__main__":
    main()
