"""The process in which a user's script runs. It gets its orders, and leaves its results, as files in one folder."""

import _thread
import atexit
import faulthandler
import io
import os
import pickle
import signal
import sys
import threading
import traceback
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import psutil

from agents.runner import catalog, logbook
from memory import database, state
from memory.errors import DaybreakError
from memory.secrets import redact
from tools import files, progress
from tools.model.client import Model, Usage
from tools.model.current import using
from tools.model.errors import ModelError
from tools.own import current
from tools.own.current import MARKDOWN_MARK
from tools.run import Run

ORDERS_FILE, RESULTS_FILE = "orders", "results"
# Never closed, so that the run's model also binds daemon threads, which go on until the process ends.
_for_good = ExitStack()


@dataclass(frozen=True)
class Orders:
    script: Path
    agent: str
    run: int
    clock: datetime  # without its zone, which pickle may refuse
    rehearsal: bool
    no_model: bool
    deadline: float  # by the monotonic clock, which all processes share
    parent: int


@dataclass
class Results:
    usage: Usage
    markdown_mark: str = MARKDOWN_MARK
    failure: str = ""
    warnings: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    saved: dict[str, dict[str, Any]] = field(default_factory=dict)  # what it passed to `save_memory`, by agent
    lacks_small_models: bool = False
    deserves_retry: bool = False


def main(folder: str) -> None:
    """Run the script that the folder's orders name, as this process's main module."""
    orders: Orders = pickle.loads(Path(folder, ORDERS_FILE).read_bytes())
    _stop_with_parent(orders.parent)
    progress.prepare_streams()
    settings = catalog.load_settings()
    model = Model(orders.agent, settings, private=True, off=orders.no_model, run=orders.run, deadline=orders.deadline)
    run = Run(orders.agent, orders.run, settings, orders.clock.replace(tzinfo=settings.zone), model, orders.rehearsal)
    current.script_run = run
    _for_good.enter_context(using(model))
    results = Results(model.usage, saved=state.hold_back_saves())

    def leave_results() -> None:
        run.note_model_problems()
        results.warnings, results.hints = run.warnings, run.hints
        results.lacks_small_models, results.deserves_retry = model.lacks_small_models, run.is_worth_retrying()
        files.write_atomic(Path(folder, RESULTS_FILE), pickle.dumps(results))
        database.close()

    atexit.register(leave_results)  # It runs after any that the script registers.
    try:
        _execute(orders.script, run)
    except ModelError as error:
        cause = f" {error}" if model.off else ""  # Any other failure of the model is a warning already.
        run.hint(f"{orders.script.name} stopped early and remembered nothing.{cause}")
        results.saved = {}
    except DaybreakError as error:
        results.failure = redact(str(error))
    except KeyboardInterrupt:
        atexit.unregister(leave_results)


def _stop_with_parent(parent: int) -> None:
    """End this process when the parent asks or dies, since the parent holds the agent's lock and keeps its deadline."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    _thread.start_new_thread(watch, ())  # Hidden from a script that joins all of `threading.enumerate()`.
    if sys.platform != "win32":
        # The log shows where the script was, and then its `finally` blocks run.
        # Not on SIGTERM: forked workers would inherit this, and their pool ends them with that signal.
        signal.signal(signal.SIGUSR1, signal.default_int_handler)
        with suppress(OSError, DaybreakError):
            faulthandler.register(signal.SIGUSR1, _for_good.enter_context(logbook.log_file()), chain=True)


def _execute(script: Path, run: Run) -> None:
    """Run the script and wait for its threads. Raises ModelError as it came, and any other fault with its line."""
    thread_errors: list[BaseException | None] = []
    threading.excepthook = lambda failure: thread_errors.append(failure.exc_value)
    pool_work = _track_unfinished_pool_work()
    names = vars(sys.modules["__main__"])
    names["__file__"] = sys.argv[0] = str(script)
    try:
        exec(compile(script.read_bytes(), script, "exec"), names)
    except ModelError:
        _wait_for_threads(pool_work)
        raise
    except SystemExit as end:
        if end.code:
            raise DaybreakError(f"{script} exited with {end.code}.") from None
    except Exception as error:
        raise DaybreakError(_error_with_line_number(error, script)) from error
    _wait_for_threads(pool_work)
    for value in list(names.values()):
        # At its exit, Python may close a file before it has flushed that file's buffer.
        if isinstance(value, io.IOBase) and not value.closed:
            value.flush()
    for failure in thread_errors:
        if isinstance(failure, ModelError):
            raise failure
        if isinstance(failure, Exception):
            run.warn(f"A thread failed. {_error_with_line_number(failure, script)}")


def _track_unfinished_pool_work() -> set[Future[Any]]:
    unfinished: set[Future[Any]] = set()
    submit = ThreadPoolExecutor.submit

    def submit_and_track(*args: Any, **options: Any) -> Future[Any]:
        unfinished.add(future := submit(*args, **options))
        future.add_done_callback(unfinished.discard)
        return future

    ThreadPoolExecutor.submit = submit_and_track  # type: ignore[method-assign]
    return unfinished


def _wait_for_threads(pool_work: set[Future[Any]]) -> None:
    """Wait for the pools' work and all threads but daemons. Python's exit would, but refuses the pools of a search."""
    while (threads := list(filter(_ends_by_itself, threading.enumerate()))) or pool_work:
        wait(pool_work.copy())
        for thread in threads:
            thread.join()


def _ends_by_itself(thread: threading.Thread) -> bool:
    """Whether a thread can be joined: it is not this one, a daemon, or a pool's worker, which idles until the exit."""
    target = getattr(thread, "_target", None) or type(thread)
    is_worker = getattr(target, "__module__", "").startswith("concurrent.futures")
    return not (thread is threading.current_thread() or thread.daemon or is_worker)


def _error_with_line_number(error: BaseException, script: Path) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(script)]
    place = f"{script}, line {lines[-1]}" if lines else str(script)
    return f"{place}: {type(error).__name__}: {error}"
