"""Refreshes the page, delivers and prunes after a run. The report is safe by then, so a fault is only a warning."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from agents.runner import console, libraries, logbook
from agents.runner.delivery import outbox
from agents.runner.page.sealed_files import FEED, PAGE, add_notice, place_for, write_sealed
from memory import database, http_cache, interactions, load_memory, mail, outputs, research_runs, save_memory
from memory.errors import DaybreakError
from tools.locks import held
from tools.settings import Settings

OUTPUT_WAIT_SECONDS = 120
_UPKEEP_MEMORY = ".upkeep"  # No agent can have this name.


@contextmanager
def output_lock(settings: Settings) -> Iterator[None]:
    """Hold the lock of the output folder, and delete the temporary files that a killed run left there."""
    with held("output", OUTPUT_WAIT_SECONDS, DaybreakError("Another run is stuck writing to the output folder.")):
        with suppress(OSError):
            for leftover in settings.output_dir.glob(".daybreak-*.tmp"):
                leftover.unlink()
        yield


def refresh_page(settings: Settings) -> None:
    """Write today.html and the Atom feed anew. If a library is lacking, say so at the top of the old page."""
    with _warning_on_failure("today.html was not refreshed"), output_lock(settings):
        try:
            from agents.runner.page.rendering import atom_feed, render  # It imports every agent's report.

            outputs.follow(settings.output_dir)
            page, feed = (place_for(settings.output_dir / name) for name in (PAGE, FEED))
            write_sealed(page, render(settings, feed_name=feed.name))
            write_sealed(feed, atom_feed(settings, page.name))
        except Exception as error:
            if fault := libraries.as_library_fault(error, "catch-up"):
                add_notice(str(fault))
            raise
    database.checkpoint()


def prune_caches() -> None:
    """Delete old web pages, mail and research stages from the database, at most once a day."""
    with _warning_on_failure("The caches were not pruned"):
        now = datetime.now(UTC)
        with database.transaction():
            if load_memory(_UPKEEP_MEMORY).get("pruned") != f"{now:%F}":
                for cache in (http_cache, mail, research_runs):
                    cache.prune(interactions.trusted_time(now))
                save_memory(_UPKEEP_MEMORY, {"pruned": f"{now:%F}"})


def deliver(settings: Settings) -> None:
    with _warning_on_failure("Nothing was delivered"):
        for fault in outbox.deliver(settings):
            console.complain(f"Warning: {fault}")


@contextmanager
def _warning_on_failure(consequence: str) -> Iterator[None]:
    """Turn any exception in the block into a log entry and a warning that start with `consequence`."""
    run_failed = sys.exception() is not None  # Then its error, most likely of the same cause, is the one to show.
    try:
        yield
    except Exception as error:
        cause = error if isinstance(error, DaybreakError) else libraries.as_library_fault(error, "catch-up")
        logbook.log(f"{consequence}: {cause or traceback.format_exc()}")
        if not run_failed:
            console.complain(f"Warning: {consequence}. {cause or 'logs/daybreak.log has the details.'}")
