"""Seeded task lists and calendars for the briefing's benchmarks, with the truth known by construction."""

import json
import random
import subprocess
import sys
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta
from itertools import product
from typing import Any

TODAY = date(2026, 3, 11)
PRIORITIES = ("high", "medium", "low")

_VERBS = ("Review", "Send", "Update", "Check", "Finish", "Print", "Sign", "File", "Prepare", "Approve")
_KINDS = (
    "tax",
    "travel",
    "garden",
    "Q2",
    "insurance",
    "school",
    "kitchen",
    "server",
    "client",
    "pension",
    "2025 audit",
)
_THINGS = ("forms", "budget", "invoice", "contract", "plan", "report", "checklist", "quote", "receipts", "slides")
_ERRANDS = (
    "Call the dentist",
    "Pay rent",
    "Renew passport",
    "Buy 2 birthday presents",
    "Book flights to Lisbon",
    "Return the overdue library books",
    "Fix login bug #482",
    "Ask the landlord why the heating doesn't come on before 7",
    "Water plants",
    "Steuererklärung abgeben",
    "groceries",
    "Cancel the gym membership",
)


@dataclass(frozen=True)
class Truth:
    title: str
    status: str
    due: date | None
    priority: str

    @property
    def is_open(self) -> bool:
        return self.status != "done"

    @property
    def days_late(self) -> int | None:
        """The days since the task was due, negative before then. None for one that is finished or has no date."""
        return (TODAY - self.due).days if self.due and self.is_open else None


def run_briefing(*options: object, day: object = TODAY) -> dict[str, Any]:
    """The JSON report of a briefing, run as a whole process in the environment's home."""
    command = [sys.executable, "-m", "daybreak", "briefing", "--json", "--date", *map(str, [day, *options])]
    return dict(json.loads(subprocess.run(command, check=True, capture_output=True).stdout))


def task_list(size: int, seed: int) -> list[Truth]:
    """Seeded tasks: a quarter finished, a fifth without a date, and about one in seven overdue or due today."""
    chance = random.Random(seed)
    made = [f"{verb} the {kind} {thing}" for verb, kind, thing in product(_VERBS, _KINDS, _THINGS)]
    errands = chance.sample(_ERRANDS, min(size // 2, len(_ERRANDS)))
    titles = errands + chance.sample(made, min(size - len(errands), len(made)))
    titles += [f"{chance.choice(made)}, part {number}" for number in range(size - len(titles))]
    chance.shuffle(titles)
    tasks = []
    for title in titles:
        ahead = chance.choices([-chance.randint(1, 40), 0, chance.randint(1, 60), None], [13, 8, 59, 20])[0]
        status = chance.choices(["pending", "in_progress", "done"], [60, 15, 25])[0]
        tasks.append(
            Truth(title, status, None if ahead is None else TODAY + timedelta(ahead), chance.choice(PRIORITIES))
        )
    return tasks


def as_json(tasks: list[Truth]) -> str:
    return json.dumps([asdict(task) for task in tasks], default=str, ensure_ascii=False, indent=1)


def calendar(size: int, seed: int) -> str:
    """An iCalendar text of seeded meetings over four years, one in twenty of them weekly without an end."""
    chance = random.Random(seed)
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:Daybreak benchmark"]
    for number in range(size):
        day = TODAY + timedelta(chance.randint(-3 * 365, 365))
        start = datetime(day.year, day.month, day.day, chance.randint(7, 18), chance.choice((0, 30)))
        lines += [
            "BEGIN:VEVENT",
            f"UID:{number}",
            f"SUMMARY:Meeting on the {chance.choice(_KINDS)} {chance.choice(_THINGS)}",
            f"DESCRIPTION:{'Agenda and dial-in details. ' * 10}",
            f"DTSTART;TZID=Europe/Berlin:{start:%Y%m%dT%H%M%S}",
            f"DTEND;TZID=Europe/Berlin:{start + timedelta(minutes=45):%Y%m%dT%H%M%S}",
            *(["RRULE:FREQ=WEEKLY"] if number % 20 == 0 else []),
            "END:VEVENT",
        ]
    return "\r\n".join([*lines, "END:VCALENDAR", ""])
