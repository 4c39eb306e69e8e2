"""What an edition holds, put together from the logged reports of its day."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from importlib import import_module

from agents import BUILT_IN
from agents.runner.catalog import declaration
from agents.runner.reruns import standing_reports
from memory import interactions
from memory.interactions import Interaction
from tools.report.blocks import Link

_RUNS_SEARCHED = 50


@dataclass(frozen=True)
class PagePart:
    """What an agent's `page.part(runs, today)` makes of its runs of one day, which are oldest first."""

    values: dict[str, object] = field(default_factory=dict)
    """For the page.html in its folder. With none, it has no section."""
    dateline: Sequence[str] = ()
    credits: Sequence[tuple[str, Link]] = ()
    notices: Sequence[str] = ()
    on_desk: Sequence[Interaction] = ()
    """Those of its reports that are shown whole, as those of an agent without a part are."""
    waiting: Sequence[Interaction] = ()
    """Its runs, of any day, that wait for the user's verdict."""


@dataclass(frozen=True)
class Edition:
    day: date
    runs: list[Interaction]
    parts: dict[str, PagePart]
    desk: list[Interaction]
    waiting: list[Interaction]

    @property
    def warnings(self) -> list[str]:
        """Those of a run that was repeated no longer hold."""
        return list(dict.fromkeys(warning for run in standing_reports(self.runs) for warning in run.warnings))

    @property
    def hints(self) -> list[str]:
        latest = {run.agent: run for run in self.runs}.values()
        return list(dict.fromkeys(hint for run in latest for hint in run.data.get("hints", [])))


def runs_of(day: date) -> list[Interaction]:
    """Those that wrote a file, oldest first. A rehearsal stands in only until its agent has really run."""
    runs = [run for run in interactions.written_on(day) if run.file]
    real = {run.agent for run in runs if not run.rehearsal}
    return [run for run in runs if not run.rehearsal or run.agent not in real]


def latest_day(today: date) -> date:
    """Today once it has a report; until then, the day of the last one."""
    if runs_of(today):
        return today
    runs = [run for run in interactions.recent(limit=_RUNS_SEARCHED) if run.file]
    return next((date.fromisoformat(run.day) for run in sorted(runs, key=lambda run: run.rehearsal) if run.day), today)


def edition_of(day: date, today: date | None) -> Edition:
    """`today` is given for the front page."""
    runs = runs_of(day)
    parts: dict[str, PagePart] = {
        name: import_module(f"agents.{name}.page").part([run for run in runs if run.agent == name], today)
        for name in BUILT_IN
        if declaration(name).has_page
    }
    waiting = [run for part in parts.values() for run in part.waiting]
    others = [run for run in standing_reports(runs) if run.agent not in parts or run in parts[run.agent].on_desk]
    return Edition(day, runs, parts, [*waiting, *(run for run in others if run not in waiting)], waiting)
