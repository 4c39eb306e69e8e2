"""`daybreak status`: shows whether the agents and the scheduler are working."""

from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Annotated

import typer

from agents.runner import libraries
from agents.runner.catalog import load_settings
from agents.runner.console import print_json
from agents.runner.schedule.incidents import sentences, standing_faults
from agents.runner.schedule.overview import overview
from agents.runner.slots import describe, wall_clock
from daybreak.heartbeat import last_beat
from daybreak.schedulers.command import TICK_MINUTES
from memory import incidents
from tools.report import text
from tools.report.blocks import Block, Bullets, Heading, Paragraph, Table
from tools.settings import Settings


def status(as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False) -> None:
    """Show each agent's last and next run, what failed, and whether the scheduler is ticking.

    \b
    Example:
      daybreak status
    """
    settings = load_settings()
    now = datetime.now(settings.zone)
    rows = overview(settings, now)
    current = [f"{row.agent}: {row.problem}" for row in rows if row.problem] + standing_faults(settings)
    if (outdated := libraries.advice("catch-up")) and libraries.OUTDATED not in " ".join(current):
        current.append(outdated)
    # The last run's own incident is said above.
    shown = {run.id for run in incidents.last_runs().values() if run.agent in {row.agent for row in rows}}
    others = [
        incident for incident in incidents.untold() if incident.run not in shown or incident.kind == "undelivered"
    ]
    earlier = sentences(others, now)
    scheduler = _describe_scheduler(settings, now)
    if as_json:
        report = {"agents": [asdict(row) for row in rows], "problems": current + earlier, "scheduler": scheduler}
        print_json(report)
        return
    table = Table(["AGENT", "LAST RUN", "RESULT", "NEXT RUN"], [[r.agent, r.last, r.result, r.next] for r in rows])
    blocks: list[Block] = [table if rows else Paragraph("No daily agent has run yet. Try `daybreak morning`.")]
    for heading, lines in [("What went wrong", current), ("Since the last briefing", earlier)]:
        blocks += [Heading(heading), Bullets(lines)] if lines else []
    print(text.render([*blocks, Paragraph(scheduler)]), end="")


def _describe_scheduler(settings: Settings, now: datetime) -> str:
    """A sentence on when `catch-up` last ran, with a warning if that is too long ago."""
    beat = last_beat()
    if beat is None or not settings.schedule:
        return "No catch-up has run on a schedule yet. `daybreak schedule install` sets that up."
    said = f"Times are in {settings.zone}. Catch-up last looked "
    said += describe(wall_clock(beat.astimezone(settings.zone)), wall_clock(now))
    if now - beat > 3 * timedelta(minutes=TICK_MINUTES):
        return (
            f"{said}, and should every {TICK_MINUTES} minutes. Unless the machine just woke, the scheduler is not "
            "running it: see `daybreak schedule show`."
        )
    return f"{said}."
