"""Processor time of a briefing on a large vault, first and on the next day, beside another checkout's.

python -m benchmarks.briefing_vault [--against CHECKOUT] [--notes N]

The chat model runs in its own process and is not counted. The ranker runs in ours, and is.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from itertools import product
from pathlib import Path

from benchmarks.briefing_lists import TODAY, task_list
from benchmarks.common import environment, print_table, scratch_home

NOTES, EDITED, REPEATS = 20_000, 20, 3
_CLIENTS = [
    "".join(parts) for parts in product(("Al", "Bor", "Cal", "Dun", "Els"), ("ton", "wick", "mere", "by", "ford"))
]
_KINDS = ("planning", "review", "call", "kickoff", "check-in", "workshop")
_PEOPLE = [
    " ".join(name) for name in product(("Ana", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus"), ("Holt", "Ito", "Jung"))
]
_CHORES = [task.title for task in task_list(1_000, seed=0)]


def note(number: int) -> tuple[str, str]:
    """The path and text of a seeded note of about 200 words. A tenth are daily notes, a quarter are of meetings."""
    chance = random.Random(number)
    prose = "\n".join(f"We went over how to {' and '.join(chance.sample(_CHORES, 3)).lower()}." for _ in range(9))
    tasks = [f"- [x] {chance.choice(_CHORES)} ✅ 2025-06-01" for _ in range(chance.randint(0, 2))]
    if number % 4 == 0:
        due = f" 📅 {TODAY + timedelta(chance.randint(-400, 200))}"
        tasks.append(f"- [ ] {chance.choice(_CHORES)}{due if number % 20 == 0 else ''}")
    body = f"{prose}\n\n## Decisions\n- {chance.choice(_CHORES)} first\n\n## Actions\n" + "\n".join(tasks)
    client = chance.choice(_CLIENTS)
    if number % 10 == 0:
        return f"Daily/{TODAY - timedelta(number // 10)}.md", body
    if number % 4 == 1:
        name = f"{TODAY - timedelta(chance.randint(1, 2_000))} {client} {chance.choice(_KINDS)} {number}"
        return f"Meetings/{name}.md", f"{', '.join(chance.sample(_PEOPLE, 3))}, me\n\n{body}"
    return f"Notes/{client}/{chance.choice(_CHORES).partition(' ')[2]} {number}.md", f"---\ntags: [work]\n---\n{body}"


def write_sources(folder: Path, notes: int) -> list[Path]:
    files = []
    for name, text in map(note, range(notes)):
        files.append(file := folder / "vault" / name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    chance, lines = random.Random(0), ["BEGIN:VCALENDAR"]
    for ahead, hour in product(range(30), range(10, 16)):
        lines += ["BEGIN:VEVENT", f"DTSTART:{TODAY + timedelta(ahead):%Y%m%d}T{hour}0000", "DURATION:PT30M"]
        lines += [
            f"ATTENDEE;CN={name}:mailto:{name.replace(' ', '.')}@example.org" for name in chance.sample(_PEOPLE, 2)
        ]
        lines += [f"SUMMARY:{chance.choice(_CLIENTS)} {chance.choice(_KINDS)}", "END:VEVENT"]
    (folder / "work.ics").write_text("\n".join([*lines, "END:VCALENDAR"]), encoding="utf-8")
    return files


def processor_seconds(checkout: Path, home: Path, day: date) -> tuple[float, int]:
    """The processor seconds of one briefing by that checkout, and the number of meetings that got prep."""
    command = [sys.executable, "-m", "daybreak", "briefing", "--json", "--date", str(day)]
    with (home / "report").open("w") as output, environment(PYTHONPATH=str(checkout)):
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=output, cwd=checkout).pid, 0)
    report = json.loads((home / "report").read_bytes())
    assert status == 0, report["warnings"]
    return usage.ru_utime + usage.ru_stime, sum(bool(event.get("prep")) for event in report["events"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--notes", type=int, default=NOTES)
    options = parser.parse_args()
    checkouts = {"this": Path(__file__).parents[1]} | ({"other": options.against} if options.against else {})
    rows, warm = [["Checkout", "First", "Later", "Meetings with prep", "agent.db"]], []
    with tempfile.TemporaryDirectory(prefix="daybreak-") as folder:
        files = write_sources(Path(folder), options.notes)
        for name, checkout in checkouts.items():
            with scratch_home(f"[briefing]\ntasks = '{folder}/vault'\ncalendars = '{folder}/work.ics'") as home:
                first, _ = processor_seconds(checkout, home, TODAY)
                later = []
                for ahead in range(1, REPEATS + 1):
                    for file in random.Random(ahead).sample(files, EDITED):
                        file.write_text(f"{file.read_text('utf-8')}\nA further thought.", encoding="utf-8")
                    later.append(processor_seconds(checkout, home, TODAY + timedelta(ahead)))
                seconds, prepared = sorted(later)[REPEATS // 2]
                size = (home / "agent.db").stat().st_size / 1e6
            warm.append(seconds)
            rows.append([name, f"{first:.1f} s", f"{seconds:.2f} s", f"{prepared} of 6", f"{size:.0f} MB"])
    print_table(rows)
    print(f"\nLater runs against the other checkout's: {warm[0] / warm[1]:.2f}" if options.against else "")


if __name__ == "__main__":
    main()
