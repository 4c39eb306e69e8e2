"""What an edition holds, put together from the logged reports of its day."""

import base64
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from memory import interactions
from memory.errors import DaybreakError
from memory.interactions import Interaction
from tools.briefing.report import BriefingReport
from tools.digest.report import Story
from tools.drafting.waiting import waiting_drafts
from tools.market.report import MarketReport
from tools.runtime.files import read_limited

_SECTIONS = ("briefing", "digest", "market")
_LARGEST_CHART = 2_000_000
_RUNS_SEARCHED = 50


@dataclass(frozen=True)
class Edition:
    day: date
    runs: list[Interaction]
    briefing: BriefingReport | None
    stories: list[Story]
    headlines: list[Story]
    market: MarketReport | None
    chart: str | None  # as a data: address
    others: list[Interaction]  # research, drafts and the user's own agents

    @property
    def warnings(self) -> list[str]:
        """Those of a run that was repeated no longer hold."""
        current = {(run.agent, run.file): run for run in self.runs}.values()
        return list(dict.fromkeys(warning for run in current for warning in run.warnings))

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


def edition_of(day: date) -> Edition:
    runs = runs_of(day)
    latest = {run.agent: run for run in runs}
    # A second digest on one day holds only what it added.
    digests = [run.data for run in runs if run.agent == "digest"]
    listed = {
        story["key"]: Story.model_validate(story)
        for part in ("stories", "headlines")
        for digest in digests
        for story in digest[part]
    }
    lead = {story["key"] for digest in digests for story in digest["stories"][:1]}
    market = MarketReport.model_validate(latest["market"].data) if "market" in latest else None
    return Edition(
        day=day,
        runs=runs,
        briefing=BriefingReport.model_validate(latest["briefing"].data) if "briefing" in latest else None,
        stories=[story for story in listed.values() if story.summary or story.key in lead],
        headlines=[story for story in listed.values() if not story.summary and story.key not in lead],
        market=market,
        chart=_embedded(Path(latest["market"].file or "").with_name(market.chart)) if market and market.chart else None,
        others=list({(run.agent, run.file): run for run in runs if run.agent not in _SECTIONS}.values()),
    )


def waiting_runs(today: date) -> list[Interaction]:
    """The runs whose drafts wait for a verdict, whichever day they are from."""
    files = [file.resolve() for _, file in waiting_drafts(today)]
    runs = reversed(interactions.recent("draft", limit=_RUNS_SEARCHED)) if files else []
    latest = {Path(run.file).resolve(): run for run in runs if run.file and not run.rehearsal}
    return [latest[file] for file in files if file in latest]


def _embedded(chart: Path) -> str | None:
    """As an image, an SVG can run no script and load nothing, whatever was done to the file."""
    with suppress(DaybreakError):
        return "data:image/svg+xml;base64," + base64.b64encode(read_limited(chart, _LARGEST_CHART)).decode()
    return None
