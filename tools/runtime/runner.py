"""Gives every agent its lock, deadline, log row, atomic write and exit status."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from memory import interactions
from memory.database import transaction
from memory.errors import DaybreakError
from tools.model.client import Model, using
from tools.report import html, markdown, text
from tools.report.base import Report
from tools.report.blocks import Block
from tools.report.frame import framed
from tools.runtime.files import write_atomic
from tools.runtime.locks import held
from tools.runtime.outputs import write_output
from tools.runtime.run import Run
from tools.runtime.settings import load_settings

DEGRADED = 3


@dataclass(frozen=True)
class Outcome:
    id: int
    report: Report
    file: Path | None
    blocks: list[Block]
    """The report with its warnings and footer."""
    data: dict[str, Any]
    """What `--json` prints."""

    @property
    def warnings(self) -> list[str]:
        return list(self.data["warnings"])

    @property
    def status(self) -> int:
        return DEGRADED if self.warnings else 0


def execute(
    agent: str,
    work: Callable[[Run], Report],
    options: dict[str, Any],
    *,
    private: bool,
    day: date | None,
    no_model: bool,
    on_stage: Callable[[str], None],
) -> Outcome:
    try:
        settings = load_settings()
    except DaybreakError as error:
        interactions.finish(interactions.log_interaction(agent, options, ""), "failed", str(error), seconds=0)
        raise
    allowed = settings.deadline_minutes * 60
    with held(f"agent-{agent}", allowed, DaybreakError(f"Another {agent} run is still going. Try again later.")):
        started = time.monotonic()
        run_id = interactions.begin(agent, options, rehearsal=day is not None)
        try:
            now = datetime.now(settings.zone)
            model = Model(agent, settings, private=private, off=no_model, run=run_id, deadline=started + allowed)
            now = datetime.combine(day or now.date(), now.timetz())
            run = Run(agent, run_id, settings, now, model, rehearsal=day is not None, on_stage=on_stage)
            with using(model):
                report = work(run)
            return _write(run, report, started)
        except BaseException as error:
            cause = str(error) if isinstance(error, DaybreakError) else repr(error)
            status: interactions.Status = "failed" if isinstance(error, Exception) else "interrupted"
            interactions.finish(run_id, status, cause, seconds=time.monotonic() - started)
            raise


def _write(run: Run, report: Report, started: float) -> Outcome:
    for failure in run.model.failures:
        run.warn(failure)
    for hint in run.model.hints:
        run.hint(hint)
    seconds = time.monotonic() - started
    blocks = framed(report.blocks(), run.warnings, run.hints, run.model.usage, seconds)
    name = report.file_name(run.today)
    content = markdown.render(blocks) if name and name.endswith(".md") else text.render(blocks)
    for attachment, body in run.attachments.items():
        write_atomic(run.settings.output_dir / attachment, body)
    file = write_output(run.settings.output_dir / name, content, run.agent) if name else None
    data = report.model_dump(mode="json") | {
        "id": run.id,
        "file": file and str(file),
        "warnings": run.warnings,
        "hints": run.hints,
        "model": run.model.usage.as_json(),
    }
    with transaction():
        for move in [] if run.rehearsal else run.memory_moves:
            move()
        interactions.finish(
            run.id,
            "degraded" if run.warnings else "complete",
            content,
            seconds=seconds,
            day=run.today,
            file=file,
            warnings=run.warnings,
            data=data,
            document=html.render(blocks),
        )
    return Outcome(run.id, report, file, blocks, data)
