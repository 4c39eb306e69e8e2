"""Starts a local Ollama that is installed but stopped, for as long as some run uses it."""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock

from memory.home import home, home_folder
from tools.env import env, env_file, is_loopback
from tools.model import ollama_keeper
from tools.model.errors import ModelDown
from tools.model.transport import Server

START_SECONDS = 60
STOP_SECONDS = 20


class NotInstalled(ModelDown):
    """Nothing listens at a local address, and there is no program to start."""


def own_prefix() -> Path:
    """Where `daybreak start` has conda put Ollama. Beside llama.cpp's libraries, its runner would crash."""
    return home() / "ollama"


def find_ollama() -> str | None:
    """The program, also where cron's short PATH does not look."""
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
    if not is_loopback(server.url):
        return
    address = urlsplit(server.url)
    folder = home_folder("locks") / f"ollama-{address.port}"
    with ollama_keeper.guard(folder):
        if _listening(server.url):
            if ollama_keeper.is_kept(folder):
                _join(folder)
            return
        program = find_ollama()
        if program is None:
            raise NotInstalled(f"{server} does not answer, and is not installed here. `daybreak start` sets it up.")
        _join(folder)
        _start(program, address.netloc.rpartition("@")[2], folder, server)


def _start(program: str, host: str, folder: Path, server: Server) -> None:
    settings = {name: value for name, value in env_file().items() if name.startswith("OLLAMA_")}
    environment = {"HOME": str(Path.home()), **settings, **os.environ, "OLLAMA_HOST": host}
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
        )
    give_up = time.monotonic() + START_SECONDS
    while not _listening(server.url):
        if keeper.poll() is not None or time.monotonic() > give_up:
            raise ModelDown(f"{server} is installed but did not start. {log} says why.")
        time.sleep(0.05)


def _listening(url: str) -> bool:
    address = urlsplit(url)
    with suppress(OSError), socket.create_connection((address.hostname, address.port or 80), timeout=2):
        return True
    return False


@cache
def _join(folder: Path) -> None:
    """Count this process among the server's users until it ends."""
    membership = FileLock(folder / f"{os.getpid()}.user", mode=0o600, thread_local=False)
    membership.acquire()
    atexit.register(_leave, folder, membership)


def _leave(folder: Path, membership: FileLock) -> None:
    membership.release()
    give_up = time.monotonic() + STOP_SECONDS
    while folder.exists() and time.monotonic() < give_up:
        with ollama_keeper.guard(folder):
            if ollama_keeper.has_users(folder) or not ollama_keeper.is_kept(folder):
                return
        time.sleep(0.1)
