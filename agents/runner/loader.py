"""Finds an agent by its command. A user's script is made into one: what it prints becomes its report."""

import datetime
import gc
import io
import os
import runpy
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from functools import partial
from importlib import import_module
from itertools import groupby
from pathlib import Path

from agents import BUILT_IN
from agents.runner.agent import Agent
from agents.runner.catalog import declaration, own_agents
from memory import state
from memory.errors import DaybreakError, UsageError
from memory.home import home
from memory.secrets import without_secrets
from tools.model.errors import ModelError
from tools.report.blocks import Block, Bullets, Heading, Paragraph, Report
from tools.run import Run
from tools.text import suggest


class PrintedReport(Report):
    agent: str
    date: datetime.date
    time: str
    text: str

    def file_name(self, day: datetime.date) -> str:
        return f"{self.agent}_{day:%Y%m%d}.md"

    def blocks(self) -> list[Block]:
        """Headings and bullets are kept. All else is text, as it may come from a page or a model."""
        blocks: list[Block] = [Heading(f"{self.agent} — {self.date} {self.time}", 1)]
        lines = filter(None, map(str.strip, self.text.splitlines()))
        for bulleted, group in groupby(lines, lambda line: line.startswith(("- ", "* "))):
            if bulleted:
                blocks.append(Bullets([line[2:] for line in group]))
            else:
                blocks += [
                    Heading(line.lstrip("# ")) if line.lstrip("#")[:1] == " " else Paragraph(line) for line in group
                ]
        return blocks


def load_agent(name: str) -> Agent:
    """Any agent by its command, built in or the user's."""
    if name in BUILT_IN:
        agent: Agent = import_module(f"agents.{declaration(name).script}").AGENT
        return agent
    scripts = own_agents()
    if name not in scripts:
        advice = suggest(name, [*scripts, *BUILT_IN]) or f" `daybreak new {name}` starts one."
        raise UsageError(f"There is no agent {name!r} in {home() / 'agents'}.{advice}")
    return Agent(declaration(name), partial(_run_script, script=scripts[name]))


def _run_script(run: Run, script: Path) -> PrintedReport:
    printed = io.StringIO()
    try:
        with _stdout_into(printed), state.held_back() as saved:
            _execute(script)
        for agent, data in saved.items():
            run.after_write(partial(state.save_memory, agent, data))
    except ModelError as error:
        cause = f" {error}" if run.model.off else ""  # The runner names a failure itself.
        run.hint(f"{script.name} stopped early and remembered nothing.{cause}")
    return PrintedReport(
        agent=script.stem, date=run.today, time=f"{run.now:%H:%M}", text=without_secrets(printed.getvalue())
    )


@contextmanager
def _stdout_into(printed: io.StringIO) -> Iterator[None]:
    """The file descriptor too, which is where the programs that a script starts print."""
    sys.stdout.flush()
    with tempfile.TemporaryFile("a+b", buffering=0) as file, ExitStack() as undo:
        with suppress(OSError):  # Under pythonw.exe there is none.
            undo.callback(os.close, original := os.dup(1))
            undo.callback(os.dup2, original, 1)
            os.dup2(file.fileno(), 1)
        # Its own descriptor, since a script may close it.
        unbuffered = io.FileIO(os.dup(file.fileno()), "a")
        try:
            with (
                io.TextIOWrapper(unbuffered, "utf-8", "replace", write_through=True) as stream,
                redirect_stdout(stream),
            ):
                yield
        finally:
            file.seek(0)
            printed.write(file.read().decode(errors="replace").replace("\r\n", "\n"))


def _execute(script: Path) -> None:
    threads_before = set(threading.enumerate())
    try:
        names = runpy.run_path(str(script), run_name="__main__")
        _wait_for(set(threading.enumerate()) - threads_before)
        _flush(names.values())
    except ModelError:
        raise
    except SystemExit as end:
        if end.code:
            raise DaybreakError(f"{script} exited with {end.code}.") from None
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(script)]
        place = f"{script}, line {lines[-1]}" if lines else str(script)
        raise DaybreakError(f"{place}: {type(error).__name__}: {error}") from error
    finally:
        gc.collect()  # Its objects' finalisers run now: at exit, nothing is collected.


def _wait_for(threads: set[threading.Thread]) -> None:
    """As Python does when a main script ends. A pool's workers are left: they idle until the process ends."""
    for thread in threads:
        work = getattr(thread, "_target", None) or type(thread)
        if not thread.daemon and not getattr(work, "__module__", "").startswith("concurrent.futures"):
            thread.join()


def _flush(left_behind: Iterable[object]) -> None:
    """Python flushes a main script's open files when it ends, but collecting them as garbage can lose their text."""
    for value in left_behind:
        if isinstance(value, io.IOBase) and not value.closed:
            value.flush()
