"""Whether each meeting gets the right note or none, with the model and without.

python -m benchmarks.briefing_prep
"""

import json
import sys
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.briefing_lists import run_briefing
from benchmarks.common import SHARED, print_table, scratch_home
from tools.text import slug

DAY = "2027-03-17"
VAULTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
EVERYDAY = SHARED / "data" / "everyday"
# Model-labelled, as above.
EVERYDAY_PREP = {
    "Lockaby stand-up": "",
    "Hollins interview P7": "incentive goes up to £70",
    "Lunch with Joss": "",
    "Medlock call review": "budget raised to £850",
    "Lockaby roadmap review": "now at Stockport station",
}
VERDICTS = ("right note", "rightly none", "missed", "wrong note")


def write_vault(folder: Path, name: str) -> list[str]:
    """Write one sample vault and its calendar, and return the options that give them to a briefing."""
    for path, text in VAULTS[name]["notes"].items():
        (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / name / path).write_text(text, encoding="utf-8")
    lines = ["BEGIN:VCALENDAR"]
    for hour, (title, people, rule, _) in enumerate(VAULTS[name]["meetings"], start=9):
        lines += ["BEGIN:VEVENT", f"SUMMARY:{title}", f"DTSTART:20270317T{hour:02}0000", "DURATION:PT30M"]
        lines += [f'ATTENDEE;CN="{person}":mailto:{slug(person)}@example.org' for person in people]
        lines += [f"RRULE:{rule}", "END:VEVENT"] if rule else ["END:VEVENT"]
    (folder / f"{name}.ics").write_text("\n".join([*lines, "END:VCALENDAR"]), encoding="utf-8")
    return ["--tasks", str(folder / name), "--calendar", str(folder / f"{name}.ics")]


def wanted_in(name: str) -> dict[str, str]:
    """For each meeting of a sample vault, words that its right note has; empty if it should get none."""
    return {title: words for title, _, _, words in VAULTS[name]["meetings"]}


def verdicts(report: dict[str, Any], wanted: dict[str, str]) -> dict[str, str]:
    """One of `VERDICTS` for each meeting's prep in the report."""
    quotes = {event["title"]: " ".join(line["quote"] for line in event["prep"]) for event in report["events"]}
    found = {}
    for title, words in wanted.items():
        if quotes[title]:
            found[title] = "right note" if words and words in quotes[title] else "wrong note"
        else:
            found[title] = "missed" if words else "rightly none"
    return found


def everyday_faults(report: dict[str, Any]) -> list[str]:
    expected = json.loads((EVERYDAY / "expected.json").read_bytes())
    urged = [task["title"] for key in ("focus", "overdue", "due_today", "planned") for task in report[key]]
    text = " ".join(Path(report["file"]).read_text(encoding="utf-8").split())
    faults = [f"not shown: {title}" for title in expected["listed"] if title not in urged or title not in text]
    faults += [f"shown: {title}" for title in expected["not_listed"] if title in text + json.dumps(report)]
    return faults + [key for key in ("events", "declined") if [e["title"] for e in report[key]] != expected[key]]


def everyday_options() -> list[str]:
    return ["--tasks", str(EVERYDAY / "vault"), "--calendar", str(EVERYDAY / "calendar.ics")]


def main() -> None:
    rows: list[list[object]] = [["", *VERDICTS]]
    for mode, options in (("model", []), ("no model", ["--no-model"])):
        for name in ["everyday", *VAULTS]:
            with scratch_home('timezone = "Europe/London"') as home:
                sources = everyday_options() if name == "everyday" else write_vault(home, name)
                report = run_briefing(*sources, *options, day=DAY)
                if name == "everyday":
                    print(f"Faults in tasks and events of data/everyday, {mode}: {everyday_faults(report) or 'none'}")
            found = verdicts(report, EVERYDAY_PREP if name == "everyday" else wanted_in(name))
            print(mode, name, {title: v for title, v in found.items() if v in VERDICTS[2:]}, file=sys.stderr)
            rows.append([f"{name}, {mode}", *(Counter(found.values())[verdict] for verdict in VERDICTS)])
    print_table(rows)


if __name__ == "__main__":
    main()
