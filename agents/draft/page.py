"""The drafts on the day's page: the day's own, and on the front page all that wait for a verdict."""

from datetime import date
from pathlib import Path

from agents.draft.waiting import waiting_drafts
from agents.runner.page.contents import PagePart
from memory import interactions
from memory.interactions import Interaction

_RUNS_SEARCHED = 50


def part(runs: list[Interaction], today: date | None) -> PagePart:
    files = [file.resolve() for _, file in waiting_drafts(today)] if today else []
    recent = reversed(interactions.recent("draft", limit=_RUNS_SEARCHED)) if files else []
    latest = {Path(run.file).resolve(): run for run in recent if run.file and not run.rehearsal}
    return PagePart(on_desk=runs, waiting=[latest[file] for file in files if file in latest])
