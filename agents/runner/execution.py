"""Gives every agent its lock, deadline, log row, atomic write and exit status."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any

from agents.runner import libraries
from agents.runner.after_run import deliver, output_lock, prune_caches, refresh_page
from agents.runner.catalog import declaration, load_settings
from agents.runner.deadline import deadline, model_seconds_of_leading_agent
from agents.runner.frame import framed
from agents.runner.last_resort import RECORDED_NOTE, as_known_fault
from agents.runner.logbook import log
from agents.runner.reruns import write_report
from agents.runner.schedule.ledger import Trigger
from agents.runner.schedule.scheduled_run import ScheduledRun, record_bad_settings
from memory import interactions, outputs
from memory.database import checkpoint, transaction
from memory.errors import DaybreakError
from tools.files import write_atomic
from tools.locks import agent_lock, held
from tools.model.client import Model
from tools.model.current import using
from tools.outputs import fingerprint
from tools.report import html, markdown, text
from tools.report.blocks import Block, Report
from tools.run import Run
from tools.settings import Settings
from tools.text import plural

DEGRADED = 3


@dataclass(frozen=True)
class Outcome:
    """What a finished run produced: its log id, its report and its file."""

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
        """The exit status: 3 if the report has warnings, else 0."""
        return DEGRADED if self.warnings else 0


def execute(
    agent: str,
    work: Callable[[Run], Report],
    options: dict[str, Any],
    *,
    day: date | None,
    no_model: bool,
    on_stage: Callable[[str], None],
    trigger: Trigger,
) -> Outcome:
    """Do one run: call `work` under the agent's lock and deadline, then write, log and deliver its report.

    A failure is logged and delivered too, and then raised. Raises SlotFilled if another run has done this one's slot.
    """
    settings = _load_settings_or_record_failure(agent, options)
    allowed_seconds = settings.deadline_minutes * 60
    model_seconds = model_seconds_of_leading_agent(allowed_seconds) if declaration(agent).leads else allowed_seconds
    busy = DaybreakError(f"Another {agent} run is still going. Try again later.")
    with _publishing_afterwards(agent, settings, trigger), held(agent_lock(agent), allowed_seconds, busy):
        outputs.follow(settings.output_dir)
        started, now = time.monotonic(), datetime.now(settings.zone)
        scheduled = ScheduledRun.begin(agent, options, settings, now, trigger, rehearsal=day is not None)
        run, command = None, _command_that_reruns(agent, trigger)
        try:
            model = Model(
                agent,
                settings,
                private=declaration(agent).private,
                off=no_model,
                run=scheduled.run,
                deadline=started + model_seconds,
            )
            now = datetime.combine(day or now.date(), now.timetz())
            run = Run(agent, scheduled.run, settings, now, model, rehearsal=day is not None, on_stage=on_stage)
            run.hints, run.replaces = scheduled.hints, scheduled.replaces
            if advice := libraries.advice(command):  # The run may well do without them.
                run.warn(advice)
            with using(model), deadline(agent, allowed_seconds):
                report = work(run)
            return _write_outcome(run, report, started, scheduled)
        except BaseException as error:
            fault = as_known_fault(error, command)
            _record_failure(fault or error, scheduled, time.monotonic() - started, retry=_is_worth_retrying(run))
            if fault:
                raise fault from error
            error.add_note(RECORDED_NOTE)
            raise


def _command_that_reruns(agent: str, trigger: Trigger) -> str:
    """The `daybreak` command to suggest for running this again, once missing libraries are installed."""
    if trigger.by == "catch-up":
        return "catch-up"
    if declaration(agent).on_request:
        return "status"  # Any command installs, and the question is the user's to repeat.
    return "morning" if trigger.batch else f"run {agent}" if declaration(agent).is_own else agent


def _load_settings_or_record_failure(agent: str, options: dict[str, Any]) -> Settings:
    try:
        return load_settings()
    except DaybreakError as error:
        record_bad_settings(agent, options, error)
        raise


@contextmanager
def _publishing_afterwards(agent: str, settings: Settings, trigger: Trigger) -> Iterator[None]:
    """Refresh the page, deliver and prune after the block, even if it fails: a failure is news too."""
    try:
        yield
    finally:
        if declaration(agent).writes_file:
            refresh_page(settings)
        if not declaration(agent).on_request and not trigger.batch:
            deliver(settings)
        prune_caches()
        checkpoint()


def _is_worth_retrying(run: Run | None) -> bool:
    """Whether the run met a fault that may be gone at the next tick."""
    return run is not None and (run.deserves_retry or run.found_servers_down())


def _record_failure(error: BaseException, scheduled: ScheduledRun, seconds: float, *, retry: bool) -> None:
    """Note a run's failure in the log file, its log row and the schedule."""
    cause = str(error) if isinstance(error, DaybreakError) else repr(error)
    log(f"{scheduled.agent} failed: {cause}")
    # On a full disk this fails too, and the first error is the one to show.
    with suppress(DaybreakError), transaction():
        interactions.finish(
            scheduled.run, "failed" if isinstance(error, Exception) else "interrupted", cause, seconds=seconds
        )
        scheduled.failed(cause, retry=retry)


def _write_outcome(run: Run, report: Report, started: float, scheduled: ScheduledRun) -> Outcome:
    """Write the report's files, and then close the log row, the slot and memory in one transaction."""
    run.note_model_problems()
    if run.model.lacks_small_models:
        run.hint(f"Without the small models, {declaration(run.agent).without_small_models}. Run `daybreak start`.")
    seconds = time.monotonic() - started
    frame = partial(framed, warnings=run.warnings, hints=run.hints, usage=run.model.usage, seconds=seconds)
    blocks = frame(report.blocks())
    name = report.file_name(run.today)
    content = markdown.render(blocks) if name and name.endswith(".md") else text.render(blocks)
    data = report.model_dump(mode="json")
    with output_lock(run.settings):
        for attachment, body in run.attachments.items():
            path = run.settings.output_dir / attachment
            outputs.record(path.resolve(), fingerprint(body), outputs.ATTACHMENT)
            write_atomic(path, body)
        file = write_report(run, name, content, data) if name else None
        if file:
            for copy in run.copies:
                copy(file, frame)
    data |= {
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
        scheduled.written(run.warnings, retry=_is_worth_retrying(run))
    # A name may hold the user's question, which `daybreak forget` could not remove from here.
    log(f"{run.agent} finished run {run.id} in {seconds:.1f} s, with {plural(len(run.warnings), 'warning')}")
    return Outcome(run.id, report, file, blocks, data)
