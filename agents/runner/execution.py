"""Carries out one run: takes the agent's lock, keeps its deadline, and writes and logs its report or failure."""

import faulthandler
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any

from agents.runner import after_run, last_resort, libraries, logbook, reruns
from agents.runner.catalog import declaration
from agents.runner.schedule.incidents import ScheduledRun, load_settings_or_record_failure
from agents.runner.schedule.ledger import Trigger
from memory import database, interactions, outputs
from memory.errors import DaybreakError
from tools import files, locks
from tools.model.client import Model, Usage
from tools.model.current import using
from tools.outputs import fingerprint
from tools.report import html, markdown, text
from tools.report.blocks import Block, Bullets, Emphasis, Heading, Line, Paragraph, Report, Strong
from tools.run import Run
from tools.settings import Settings
from tools.text import plural

DEGRADED = 3
# The model gives up at the deadline itself. This leaves code the time to write the report without it.
GRACE_SECONDS = 30.0
# Shares of the deadline: how long the leading agent waits for other agents, and then for the model.
LEADS_WAIT_SHARE = 0.1
LEADS_WAIT_SHARE_FOR_THE_AWAITED = 1 / 3  # for an agent that `is_awaited`
LEAST_MODEL_SECONDS = 300.0
MOST_NOTES = 12


@dataclass(frozen=True)
class Outcome:
    id: int  # in the log
    report: Report
    file: Path | None
    blocks: list[Block]  # the report with its warnings and footer
    data: dict[str, Any]  # what `--json` prints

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
    day: date | None,
    no_model: bool,
    on_stage: Callable[[str], None],
    trigger: Trigger,
) -> Outcome:
    """Call `work` under the agent's lock and deadline, then write, log and deliver its report, or else its failure."""
    settings = load_settings_or_record_failure(agent, options)
    declared = declaration(agent)
    allowed_seconds = model_seconds = settings.deadline_minutes * 60
    if declared.leads:
        model_seconds = max(allowed_seconds * LEADS_WAIT_SHARE, min(allowed_seconds, LEAST_MODEL_SECONDS))
    busy = DaybreakError(f"Another {agent} run is still going. Try again later.")
    with ExitStack() as stack:
        stack.callback(_publish, agent, settings, trigger)  # Also after a failure, which is news too.
        stack.enter_context(locks.held(locks.agent_lock(agent), allowed_seconds, busy))
        outputs.follow(settings.output_dir)
        started, now = time.monotonic(), datetime.now(settings.zone)
        scheduled = ScheduledRun.begin(agent, options, settings, now, trigger, rehearsal=day is not None)
        run, command = None, _command_that_reruns(agent, trigger)
        try:
            ends_at = started + model_seconds
            model = Model(agent, settings, private=declared.private, off=no_model, run=scheduled.run, deadline=ends_at)
            now = datetime.combine(day or now.date(), now.timetz())
            run = Run(agent, scheduled.run, settings, now, model, rehearsal=day is not None, on_stage=on_stage)
            run.hints, run.replaces = scheduled.notes_on_lateness, scheduled.replaces
            if advice := libraries.advice(command):  # The run may well do without them.
                run.warn(advice)
            with using(model), deadline(agent, allowed_seconds):
                report = work(run)
            return _write_outcome(run, report, started, scheduled)
        except BaseException as error:
            fault, retry = last_resort.as_known_fault(error, command), run is not None and run.is_worth_retrying()
            _record_failure(fault or error, scheduled, time.monotonic() - started, retry=retry)
            if fault:
                raise fault from error
            error.add_note(last_resort.RECORDED_NOTE)
            raise


def _command_that_reruns(agent: str, trigger: Trigger) -> str:
    """The `daybreak` command to suggest for running this again, once missing libraries are installed."""
    if trigger.by == "catch-up":
        return "catch-up"
    if declaration(agent).on_request:
        return "status"  # Any command installs, and the question is the user's to repeat.
    if trigger.batch:
        return "morning"
    return f"run {agent}" if declaration(agent).is_own else agent


def _publish(agent: str, settings: Settings, trigger: Trigger) -> None:
    if declaration(agent).writes_file:
        after_run.refresh_page(settings)
    if not declaration(agent).on_request and not trigger.batch:
        after_run.deliver(settings)
    after_run.prune_caches()
    database.checkpoint()


def _record_failure(error: BaseException, scheduled: ScheduledRun, seconds: float, *, retry: bool) -> None:
    cause = str(error) if isinstance(error, DaybreakError) else repr(error)
    logbook.log(f"{scheduled.agent} failed: {cause}")
    # On a full disk this fails too, and the first error is the one to show.
    with suppress(DaybreakError), database.transaction():
        status: interactions.Status = "failed" if isinstance(error, Exception) else "interrupted"
        interactions.finish(scheduled.run, status, cause, seconds=seconds)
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
    with after_run.output_lock(run.settings):
        for attachment, body in run.attachments.items():
            path = run.settings.output_dir / attachment
            outputs.record(path.resolve(), fingerprint(body), outputs.ATTACHMENT)
            files.write_atomic(path, body)
        file = reruns.write_report(run, name, content, data) if name else None
        if file:
            for copy in run.copies:
                copy(file, frame)
    data |= {"id": run.id, "file": file and str(file), "warnings": run.warnings, "hints": run.hints}
    data["model"] = run.model.usage.as_json()
    with database.transaction():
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
        scheduled.written(run.warnings, retry=run.is_worth_retrying())
    # A name may hold the user's question, which `daybreak forget` could not remove from here.
    logbook.log(f"{run.agent} finished run {run.id} in {seconds:.1f} s, with {plural(len(run.warnings), 'warning')}")
    return Outcome(run.id, report, file, blocks, data)


class _Overdue(BaseException):
    """Raised into a run at its deadline. It is no Exception, so an agent's error handling can't swallow it."""


@contextmanager
def deadline(agent: str, seconds: float) -> Iterator[None]:
    """Stop the block with a DaybreakError once it has taken `seconds` and a grace period. Main thread only."""

    def raise_overdue(*_: object) -> None:
        raise _Overdue

    try:
        with ExitStack() as undo:
            # Only the main thread gets signals, and a server must outlive its jobs, whose requests have limits.
            if threading.current_thread() is threading.main_thread():
                with suppress(OSError, DaybreakError):  # This ends the process even inside C code, and logs where.
                    file = undo.enter_context(logbook.log_file())
                    faulthandler.dump_traceback_later(seconds + 2 * GRACE_SECONDS, exit=True, file=file)
                    undo.callback(faulthandler.cancel_dump_traceback_later)
                if sys.platform != "win32":
                    undo.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, raise_overdue))
                    undo.callback(signal.setitimer, signal.ITIMER_REAL, 0)
                    signal.setitimer(signal.ITIMER_REAL, seconds + GRACE_SECONDS)
            yield
    except _Overdue:
        raise DaybreakError(
            f"The {agent} run was stopped at its deadline of {seconds / 60:g} minutes. "
            "If it needs longer, raise deadline_minutes in daybreak.toml."
        ) from None


def framed(blocks: list[Block], warnings: list[str], hints: list[str], usage: Usage, seconds: float) -> list[Block]:
    """The report's blocks with the warnings and hints under the title, and a footer on the model and the time."""
    notes = _labelled_lines("Warning", warnings) + _labelled_lines("Note", hints)
    title = 1 if blocks and isinstance(blocks[0], Heading) else 0
    checked = usage.kept + usage.replaced
    kept = f" · {usage.kept} of {plural(checked, 'sentence')} passed the check" if checked else ""
    cost = f"{usage.name} · {plural(usage.tokens, 'token')}{kept}"
    footer = Paragraph(Emphasis(f"{cost if usage.calls else 'Written without a language model'} · {seconds:.1f} s"))
    return [*blocks[:title], *([Bullets(notes)] if notes else []), *blocks[title:], footer]


def _labelled_lines(label: str, texts: list[str]) -> list[Line]:
    shown = texts[:MOST_NOTES]
    if len(texts) > MOST_NOTES:
        shown.append(f"{len(texts) - MOST_NOTES:,} more; `daybreak history ID` and --json list them all.")
    return [[Strong(f"{label}:"), " ", text] for text in shown]
