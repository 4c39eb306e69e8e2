"""A script's threads end with it, as they would in a process of its own. Else they would outlive its run's rules."""

import ctypes
import gc
import sys
import threading
import traceback
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def threads_of(script: Path, errors: list[BaseException]) -> Iterator[None]:
    """What they raise is added to `errors`."""
    before, usual_hook = set(threading.enumerate()), threading.excepthook

    def note(failure: threading.ExceptHookArgs) -> None:
        if isinstance(failure.exc_value, Exception):
            errors.append(failure.exc_value)

    threading.excepthook = note
    try:
        try:
            yield
        except (Exception, SystemExit):  # At Ctrl-C or the deadline, nothing is waited for.
            _wait_for_all_but(before)
            raise
        _wait_for_all_but(before)
    finally:
        _stop(set(threading.enumerate()) - before, script)
        threading.excepthook = usual_hook


def _wait_for_all_but(before: set[threading.Thread]) -> None:
    """A pool's workers idle until the process ends, so for those it is their work that is waited for."""
    while True:
        threads = [thread for thread in set(threading.enumerate()) - before if not thread.daemon]
        own = [thread for thread in threads if not _is_in_a_pool(thread)]
        work = [one for one in gc.get_objects() if type(one) is Future and not one.done()] if own != threads else []
        if not own and not work:
            return
        wait(work)
        for thread in own:
            thread.join()


def _is_in_a_pool(thread: threading.Thread) -> bool:
    target = getattr(thread, "_target", None) or type(thread)
    return getattr(target, "__module__", "").startswith("concurrent.futures")


def _stop(threads: set[threading.Thread], script: Path) -> None:
    """Only those that are inside the script's code: a library may need its own for the next agent."""
    frames = sys._current_frames()
    for thread in threads:
        if isinstance(thread, threading.Timer):
            thread.cancel()
        stack = traceback.walk_stack(frames[thread.ident]) if thread.ident in frames else ()
        if any(frame.f_code.co_filename == str(script) for frame, _ in stack):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))
