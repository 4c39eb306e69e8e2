"""A small process that runs `ollama serve` until no run uses it, however those runs end.

Each user holds a lock, and locks die with their process. So no process id is stored, and none can go stale.
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

POLL_SECONDS = 0.25
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def guard(folder: Path) -> FileLock:
    """The lock that is held to start the server, to join its users and to stop it."""
    return FileLock(folder / "guard.lock", mode=0o600)


def is_kept(folder: Path) -> bool:
    return _is_lock_held(folder / "keeper.lock")


def has_users(folder: Path) -> bool:
    """Whether any process still uses the server. The lock files of ended ones are removed on the way."""
    for user in folder.glob("*.user"):
        if _is_lock_held(user):
            return True
        user.unlink(missing_ok=True)
    return False


def _is_lock_held(path: Path) -> bool:
    with suppress(Timeout), FileLock(path, mode=0o600, timeout=0):
        return False
    return True


def keep(program: str, folder: Path) -> None:
    keeping = FileLock(folder / "keeper.lock", mode=0o600)
    with keeping, subprocess.Popen([program, "serve"], stderr=sys.stderr, creationflags=NO_WINDOW) as server:
        while server.poll() is None:
            time.sleep(POLL_SECONDS)
            with suppress(Timeout), guard(folder).acquire(timeout=0):
                if not has_users(folder):
                    _stop(server)


def _stop(server: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":  # There `terminate` would leave the runner, and the model in memory.
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(server.pid)], creationflags=NO_WINDOW)
    server.terminate()
    try:
        server.wait(10)
    except subprocess.TimeoutExpired:
        server.kill()


if __name__ == "__main__":
    keep(sys.argv[1], Path(sys.argv[2]))
