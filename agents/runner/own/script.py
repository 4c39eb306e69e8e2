"""Runs a user's script inside a run, and collects what it prints and remembers."""

import gc
import io
import os
import runpy
import sys
import tempfile
import traceback
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from functools import partial
from pathlib import Path

from agents.runner.own.report import PrintedReport, printed_report
from agents.runner.own.threads import threads_of
from memory import state
from memory.errors import DaybreakError
from tools.model.errors import ModelError
from tools.own.current import running
from tools.run import Run


def run_script(run: Run, script: Path) -> PrintedReport:
    printed = io.StringIO()
    try:
        with _stdout_into(printed), running(run), state.held_back() as saved:
            _execute(run, script)
        for agent, data in saved.items():
            run.after_write(partial(state.save_memory, agent, data))
    except ModelError as error:
        cause = f" {error}" if run.model.off else ""  # The runner names a failure itself.
        run.hint(f"{script.name} stopped early and remembered nothing.{cause}")
    return printed_report(run, printed.getvalue())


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
            sys.stdout.flush()  # A script may have reached the real one, as sys.__stdout__.
            file.seek(0)
            printed.write(file.read().decode(errors="replace").replace("\r\n", "\n"))


def _execute(run: Run, script: Path) -> None:
    in_threads: list[BaseException] = []
    try:
        with threads_of(script, in_threads):
            names = runpy.run_path(str(script), run_name="__main__")
        _flush(names.values())
    except ModelError:
        raise
    except SystemExit as end:
        if end.code:
            raise DaybreakError(f"{script} exited with {end.code}.") from None
    except Exception as error:
        raise DaybreakError(_described(error, script)) from error
    finally:
        gc.collect()  # Its objects' finalisers run now: at exit, nothing is collected.
    for failure in in_threads:
        if isinstance(failure, ModelError):
            raise failure
        run.warn(f"A thread failed. {_described(failure, script)}")


def _described(error: BaseException, script: Path) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(script)]
    place = f"{script}, line {lines[-1]}" if lines else str(script)
    return f"{place}: {type(error).__name__}: {error}"


def _flush(left_behind: Iterable[object]) -> None:
    """Python flushes a main script's open files when it ends, but collecting them as garbage can lose their text."""
    for value in left_behind:
        if isinstance(value, io.IOBase) and not value.closed:
            value.flush()
