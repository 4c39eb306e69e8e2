"""Starts a local Ollama that is installed but stopped, for as long as some run uses it."""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock

from memory.home import home, home_folder
from tools.env import env, env_file, is_loopback, local_only
from tools.model import ollama_keeper
from tools.model.errors import ModelDown
from tools.model.transport import Server
from tools.outbound import prepare_connections
from tools.settings import read_settings

START_SECONDS = 60
STOP_SECONDS = 20


class NotInstalled(ModelDown):
    """Nothing listens at a local address, and there is no program to start."""


def is_cloud(name: str, details: dict[str, Any]) -> bool:
    """Whether Ollama would pass this model's prompts on to another machine."""
    return bool(name.lower().endswith((":cloud", "-cloud")) or details.get("remote_host"))


def own_prefix() -> Path:
    """The folder where `daybreak start` has conda put Ollama. Beside llama.cpp's libraries, its runner would crash."""
    return home() / "ollama"


def find_ollama() -> str | None:
    """The path of the ollama program, or None. It also looks where cron's short PATH does not."""
    if named := env("OLLAMA_BINARY"):
        return shutil.which(named) or shutil.which("ollama", path=own_prefix() / "bin")
    folders = [
        os.environ.get("PATH", os.defpath),
        own_prefix() / "bin",
        own_prefix() / "Library" / "bin",
        "/usr/local/bin",
        "/opt/homebrew/bin",
        "/home/linuxbrew/.linuxbrew/bin",
        "/Applications/Ollama.app/Contents/Resources",
        Path.home() / "AppData/Local/Programs/Ollama",
    ]
    return shutil.which("ollama", path=os.pathsep.join(map(str, folders)))


def ensure_running(server: Server) -> None:
    """Start the Ollama at a local address if nothing listens there. Raises ModelDown if it can't be started."""
    if not is_loopback(server.url):
        return
    address = urlsplit(server.url)
    folder = home_folder("locks") / f"ollama-{address.port}"
    with ollama_keeper.guard(folder):
        if _is_listening(server.url):
            if ollama_keeper.is_kept(folder):
                _join_users(folder)
            return
        if not (program := find_ollama()):
            raise NotInstalled(f"{server} does not answer, and is not installed here. `daybreak start` sets it up.")
        _join_users(folder)
        _start_server(program, address.netloc.rpartition("@")[2], folder, server)


def _start_server(program: str, host: str, folder: Path, server: Server) -> None:
    settings = {name: value for name, value in env_file().items() if name.startswith("OLLAMA_")}
    prepare_connections()
    # Left alone, its runner keeps up to 8 GiB of old prompts, and it calls ollama.com at each start.
    environment = {"HOME": str(Path.home()), "LLAMA_ARG_CACHE_RAM": "256"} | settings | dict(os.environ)
    environment["OLLAMA_HOST"] = host
    if local_only() or not any(is_cloud(name, {}) for name in read_settings().models.values()):
        environment["OLLAMA_NO_CLOUD"] = "1"
    log = home_folder("logs") / "ollama.log"
    log.touch(mode=0o600)
    with log.open("wb") as output:
        keeper = subprocess.Popen(
            [sys.executable, "-P", ollama_keeper.__file__, program, folder],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=ollama_keeper.NO_WINDOW,
        )
    if not wait_for(server.url, lambda: keeper.poll() is None):
        raise ModelDown(f"{server} is installed but did not start. {log} says why.")


def wait_for(url: str, may_come: Callable[[], bool]) -> bool:
    """Wait until something listens at the URL, while `may_come` holds and for a minute at most. True if it does."""
    give_up = time.monotonic() + START_SECONDS
    while not (up := _is_listening(url)) and may_come() and time.monotonic() < give_up:
        time.sleep(0.05)
    return up


def _is_listening(url: str) -> bool:
    address = urlsplit(url)
    with suppress(OSError), socket.create_connection((address.hostname, address.port or 80), timeout=2):
        return True
    return False


@cache
def _join_users(folder: Path) -> None:
    membership = FileLock(folder / f"{os.getpid()}.user", mode=0o600, thread_local=False)
    membership.acquire()
    atexit.register(_leave_users, folder, membership)


def _leave_users(folder: Path, membership: FileLock) -> None:
    """Stop counting among the server's users. The last one waits until the server has stopped."""
    membership.release()
    give_up = time.monotonic() + STOP_SECONDS
    while folder.exists() and time.monotonic() < give_up:
        with ollama_keeper.guard(folder):
            if ollama_keeper.has_users(folder) or not ollama_keeper.is_kept(folder):
                return
        time.sleep(0.1)
