"""Runs a user's script in a child process, and takes over what it printed, warned of and remembered."""

import datetime
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import IO

from pydantic import Field

from agents.runner import execution
from agents.runner.own import child
from memory import save_memory
from memory.errors import DaybreakError
from memory.secrets import without_secrets
from tools.files import write_atomic
from tools.report.blocks import Block, Bullets, Heading, Markdown, Paragraph, Report
from tools.run import Run


class PrintedReport(Report):
    agent: str
    date: datetime.date
    time: str
    text: str
    body: list[Block] = Field(exclude=True)

    def file_name(self, day: datetime.date) -> str:
        return f"{self.agent}_{day:%Y%m%d}.md"

    def blocks(self) -> list[Block]:
        return [Heading(f"{self.agent} — {self.date} {self.time}", 1), *self.body]


def printed_report(run: Run, printed: str, markdown_mark: str) -> PrintedReport:
    """The report for a script's output, in which text between two marks is Markdown and the rest is plain."""
    # Calls of print_markdown that follow each other are one text, so that a table can be printed row by row.
    parts = without_secrets(printed).replace(markdown_mark * 2, "").split(markdown_mark)
    body: list[Block] = []
    for at, part in enumerate(parts):
        body += [Markdown(part)] if at % 2 else _blocks_from_text(part)
    return PrintedReport(agent=run.agent, date=run.today, time=f"{run.now:%H:%M}", text="".join(parts), body=body)


def _blocks_from_text(text: str) -> list[Block]:
    """Plain lines as headings, bullets and paragraphs. No other markup counts: it may be a page's."""
    blocks: list[Block] = []
    lines = filter(None, map(str.strip, text.splitlines()))
    for bulleted, group in groupby(lines, lambda line: line.startswith(("- ", "* "))):
        if bulleted:
            blocks.append(Bullets([line[2:] for line in group]))
        else:
            blocks += [Heading(line.lstrip("# ")) if line.lstrip("#")[:1] == " " else Paragraph(line) for line in group]
    return blocks


def run_script(run: Run, script: Path) -> PrintedReport:
    results, printed = _results_and_output_of_child(run, script)
    run.deserves_retry = results.deserves_retry
    if results.failure:
        raise DaybreakError(results.failure)
    run.model.usage, run.model.lacks_small_models = results.usage, results.lacks_small_models
    for warning in results.warnings:
        run.warn(warning)
    for hint in results.hints:
        run.hint(hint)
    for agent, data in results.saved.items():
        run.after_write(partial(save_memory, agent, data))
    return printed_report(run, printed, results.markdown_mark)


def _results_and_output_of_child(run: Run, script: Path) -> tuple[child.Results, str]:
    ends_at = time.monotonic() + run.settings.deadline_minutes * 60
    clock = run.now.replace(tzinfo=None)
    orders = child.Orders(script, run.agent, run.id, clock, run.rehearsal, run.model.off, ends_at, os.getpid())
    with tempfile.TemporaryDirectory(prefix="daybreak-") as folder, tempfile.TemporaryFile("a+b") as printed:
        write_atomic(Path(folder, child.ORDERS_FILE), pickle.dumps(orders))
        status = _start_and_wait(folder, printed)
        if not (results := Path(folder, child.RESULTS_FILE)).exists():
            run.deserves_retry = True  # As any killed run does.
            raise DaybreakError(f"{script} was stopped before it finished (status {status}): killed, or out of memory.")
        printed.seek(0)
        return pickle.loads(results.read_bytes()), printed.read().decode(errors="replace").replace("\r\n", "\n")


def _start_and_wait(folder: str, stdout: IO[bytes]) -> int:
    """Run the child on the folder's orders, and return its exit status. The deadline and Ctrl-C end it."""
    # A wheel's `agents` and `tools` are only on this process's path. PYTHONPATH would reach the script's children too.
    start = f"import sys; sys.path[:] = {list(map(str, sys.path))!a}; import {child.__name__} as c; c.main({folder!a})"
    # -u keeps its lines and those of its children in order, and `exec` keeps these names out of the script's module.
    with subprocess.Popen([sys.executable, "-u", "-c", f"exec({start!a}, {{}})"], stdout=stdout) as process:
        try:
            return process.wait()
        finally:
            if sys.platform != "win32":
                process.send_signal(signal.SIGUSR1)  # It asks the child to tidy up, if that is still running.
                with suppress(subprocess.TimeoutExpired):
                    process.wait(execution.GRACE_SECONDS / 10)
            process.kill()
