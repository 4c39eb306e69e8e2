"""Runs the reader for a scheduler, which starts this every few minutes. It ends at once if one runs already."""

import os
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from memory.errors import DaybreakError
from memory.home import home, last_install
from tools.locks import held_if_free

HOST, FIRST_PORT, PORTS_TRIED = "127.0.0.1", 8000, 100
LOCK, PORT_FILE = "reader", ".reader-port"
WATCH_SECONDS = 2


def port() -> int:
    """The port that the reader is kept at, or 0 if it is not kept."""
    with suppress(OSError, ValueError):
        return int((home() / PORT_FILE).read_text())
    return 0


def is_running() -> bool:
    with held_if_free(LOCK) as free:
        return not free


def start_keeping() -> str:
    """Record the port to keep the reader at, choosing a free one the first time. Returns the reader's link."""
    from daybreak.web.guard import Guard, lasting_token
    from tools.files import write_atomic

    write_atomic(home() / PORT_FILE, str(port() or _free_port()))
    return Guard(HOST, port(), lasting_token()).link


def stop_keeping() -> None:
    """Remove the record of the reader's port, which makes a running reader end."""
    (home() / PORT_FILE).unlink(missing_ok=True)


def _free_port() -> int:
    for number in range(FIRST_PORT, FIRST_PORT + PORTS_TRIED):
        with suppress(OSError), socket.create_server((HOST, number)):
            return number
    raise DaybreakError(f"No port from {FIRST_PORT} on is free for the reader. Install the schedule with --no-reader.")


def _end_when_outdated() -> None:
    """End the process once the reader is no longer wanted, or has a new token or new code. A later start has those."""
    from daybreak.web.guard import lasting_token

    def state() -> object:
        return port() and (port(), lasting_token(), last_install(), Path(__file__).stat().st_mtime)

    with suppress(OSError, DaybreakError):
        at_start = state()
        while at_start and state() == at_start:
            time.sleep(WATCH_SECONDS)
    os._exit(0)


def main() -> None:
    """Serve the home that the first argument names, if its reader is to be kept and is not running."""
    os.environ["DAYBREAK_HOME"] = sys.argv[1]
    if not port():
        return
    # Cron mails whatever is printed. A fault in the settings shows on the page, and a taken port ends by itself.
    with suppress(DaybreakError), held_if_free(LOCK) as free:
        if free:
            from daybreak.web.app import listening

            with listening(HOST, port()) as (_, run):
                threading.Thread(target=_end_when_outdated, daemon=True).start()
                run()


if __name__ == "__main__":
    main()
