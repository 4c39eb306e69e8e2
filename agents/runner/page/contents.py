"""Puts an edition's contents together from the logged reports of its day."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from importlib import import_module
from pathlib import Path

from agents import BUILT_IN
from agents.runner import catalog, logbook
from agents.runner.page.papers import Paper
from agents.runner.reruns import standing_reports
from memory import interactions
from memory.interactions import Interaction
from tools.report.blocks import Link

AGENTS = Path(__file__).parents[2]
DAYS_AN_EDITION_STAYS = 7
_AGENTS_WITH_SECTIONS = [name for name in BUILT_IN if (AGENTS / name / "page.html").exists()]


@dataclass(frozen=True)
class PagePart:
    """An agent's part of the page, which its `page.part(runs, today)` makes from one day's runs, oldest first."""

    values: dict[str, object] = field(default_factory=dict)  # for its page.html; with none, it has no section
    dateline: Sequence[str] = ()
    credits: Sequence[tuple[str, Link]] = ()
    notices: Sequence[str] = ()
    on_desk: Sequence[Paper] = ()  # shown whole, as the reports of an agent without a part are
    reviewed: Sequence[Paper] = ()  # reports of other days whose verdict the user may want to take back
    is_whole: bool = False
    """Whether its section says all that the report does, and so stands for it on the report's own page."""
    figures: dict[str, str] = field(default_factory=dict)  # HTML for the files that its reports link to


@dataclass(frozen=True)
class Edition:
    day: date
    runs: list[Interaction]
    parts: dict[str, PagePart]
    desk: list[Paper] = field(default_factory=list)
    since: list[Paper] = field(default_factory=list)  # on the front page, what was written after its day
    reviewed: list[Paper] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        """The warnings for the top of the page, each once. Replaced runs and the user's questions are left out."""
        runs = [run for run in standing_reports(self.runs) if not catalog.declaration(run.agent).on_request]
        return list(dict.fromkeys(warning for run in runs for warning in run.warnings))

    @property
    def hints(self) -> list[str]:
        latest = {run.agent: run for run in self.runs}.values()
        return list(dict.fromkeys(hint for run in latest for hint in run.data.get("hints", [])))

    @property
    def rehearsed(self) -> list[str]:
        return list(dict.fromkeys(run.agent for run in self.runs if run.rehearsal))


def runs_of(day: date) -> list[Interaction]:
    """The runs that wrote a file for that day, oldest first. A rehearsal counts until its agent has really run."""
    runs = [run for run in interactions.written_on(day) if run.file]
    real = {run.agent for run in runs if not run.rehearsal}
    return [run for run in runs if not run.rehearsal or run.agent not in real]


def front_page(today: date) -> Edition:
    """The latest edition, with the reports written since. A question or a draft starts no new edition."""
    last = interactions.last_day(today, _AGENTS_WITH_SECTIONS)
    # For someone who now runs only agents of their own, those make the edition.
    if last is None or (today - last).days > DAYS_AN_EDITION_STAYS:
        others = [name for name in interactions.agents() if not catalog.declaration(name).on_request]
        last = interactions.last_day(today, others)
    day = last or interactions.last_day(today, interactions.agents()) or today
    edition = edition_of_day(day, today)
    later_days = (today - timedelta(back) for back in range(min((today - day).days, DAYS_AN_EDITION_STAYS)))
    later = [run for later_day in later_days for run in standing_reports(runs_of(later_day)) if not run.rehearsal]
    ids = {run.id for run in later}
    desk, reviewed = ([paper for paper in pile if paper.run.id not in ids] for pile in (edition.desk, edition.reviewed))
    return Edition(day, edition.runs, edition.parts, desk, [paper_of(run) for run in later], reviewed)


def edition_of_day(day: date, today: date | None = None) -> Edition:
    """The edition of that day. `today` is given for the front page, which also shows what still waits."""
    runs = runs_of(day)
    with_page = [name for name in BUILT_IN if catalog.declaration(name).has_page]
    parts = {name: part_of(name, [run for run in runs if run.agent == name], today) for name in with_page}
    desk = [paper for part in parts.values() for paper in part.on_desk]
    desk += [Paper.of(run) for run in standing_reports(runs) if run.agent not in parts]
    return Edition(day, runs, parts, desk, reviewed=[paper for part in parts.values() for paper in part.reviewed])


def part_of(agent: str, runs: list[Interaction], today: date | None = None) -> PagePart:
    if not catalog.declaration(agent).has_page:
        return PagePart()
    try:
        page = import_module(f"agents.{agent}.page")
    except Exception as error:  # The page must still show the others, and that this one failed.
        logbook.log(f"The page shows {agent}'s reports whole, as its part did not load: {error!r}")
        return PagePart(on_desk=[Paper.of(run) for run in standing_reports(runs)])
    part: PagePart = page.part(runs, today)
    return part


def paper_of(run: Interaction) -> Paper:
    """The run's report for showing whole, as its agent presents it: a draft with the user's edits, for one."""
    return next(iter(part_of(run.agent, [run]).on_desk), Paper.of(run))
