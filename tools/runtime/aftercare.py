"""What follows a run. The report is safe by then, so a fault here is named and changes no exit status."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memory.errors import DaybreakError
from tools.delivery import outbox
from tools.runtime.console import complain
from tools.runtime.locks import held
from tools.runtime.logbook import log
from tools.runtime.settings import Settings

OUTPUT_WAIT_SECONDS = 120


@contextmanager
def output_turn(settings: Settings) -> Iterator[None]:
    """One writer at a time in the output folder. So a temporary file found there was left by a killed run."""
    with held("output", OUTPUT_WAIT_SECONDS, DaybreakError("Another run is stuck writing to the output folder.")):
        with suppress(OSError):
            for leftover in settings.output_dir.glob(".daybreak-*.tmp"):
                leftover.unlink()
        yield


def refresh_page(settings: Settings) -> None:
    with _named("today.html was not refreshed"), output_turn(settings):
        pass


def deliver(settings: Settings) -> None:
    with _named("Nothing was delivered"):
        for fault in outbox.deliver(settings):
            complain(f"Warning: {fault}")


@contextmanager
def _named(consequence: str) -> Iterator[None]:
    try:
        yield
    except DaybreakError as error:
        log(f"{consequence}: {error}")
        complain(f"Warning: {consequence}. {error}")
    except Exception as error:
        log(f"{consequence}: {traceback.format_exc()}")
        complain(f"Warning: {consequence}: {error!r}. logs/daybreak.log has the details.")
