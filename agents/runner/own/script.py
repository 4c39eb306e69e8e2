"""Runs a user's script in a child process, and takes over what it printed, warned of and remembered."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from agents.runner import deadline
from agents.runner.own import child
from agents.runner.own.report import PrintedReport, printed_report
from memory import save_memory
from memory.errors import DaybreakError
from tools.files import write_atomic
from tools.run import Run


def run_script(run: Run, script: Path) -> PrintedReport:
    """Run the script as the work of this run, and return what it printed as the report."""
    results, printed = _run_child(run, script)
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


def _run_child(run: Run, script: Path) -> tuple[child.Results, str]:
    """The results of the script's process, and all that it and its own children printed."""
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
                    process.wait(deadline.GRACE_SECONDS / 10)
            process.kill()
