"""Starts a real Ollama with SmolLM2-135M and MiniLM, using the product's own installer and importer.

The program and the models are kept in a cache folder, so only the first run downloads them.
"""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

from daybreak.setup import hub, models
from daybreak.setup.install import install, install_command
from memory.errors import DaybreakError
from tools.model.errors import ModelDown
from tools.model.transport import Server

CACHE = Path(os.environ.get("DAYBREAK_TEST_CACHE", "~/.cache/daybreak-tests")).expanduser()
CHAT_REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"


@dataclass
class RealOllama:
    url: str
    program: str
    models_folder: Path
    chat: str
    embedder: str

    @property
    def settings(self):
        return {"OLLAMA_BASE_URL": self.url, "OLLAMA_MODEL": self.chat, "OLLAMA_EMBED_MODEL": self.embedder}


def missing(reason):
    """Skip, but never in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _program():
    prefix = CACHE / "ollama"
    if program := shutil.which("ollama") or shutil.which("ollama", path=prefix / "bin"):
        return program
    command = install_command(prefix)
    # Tests install nothing outside their cache, which rules out brew and winget.
    if command is None or str(prefix) not in command:
        missing("Ollama is not installed, and there is no conda, mamba or micromamba to get it with")
    install(command)
    return shutil.which("ollama", path=prefix / "bin")


def wait_for(server, path, process):
    while True:
        try:
            return server.call(path)
        except ModelDown:
            if process.poll() is not None:
                raise
            time.sleep(0.1)


@contextmanager
def serving():
    CACHE.mkdir(parents=True, exist_ok=True)
    server, process = Server("Ollama", f"http://127.0.0.1:{free_port()}"), None
    environment = os.environ | {"HOME": str(CACHE), "OLLAMA_HOST": server.url, "OLLAMA_MODELS": str(CACHE / "models")}
    try:
        try:
            with FileLock(CACHE / "setup.lock"), pytest.MonkeyPatch.context() as patch:
                patch.setenv("DAYBREAK_HOME", str(CACHE / "home"))
                patch.delenv("LOCAL_ONLY", raising=False)
                if not any((CACHE / "models/manifests").glob("*")):
                    hub.listing(CHAT_REPO)  # Offline, this fails at once, where conda and Ollama would keep trying.
                program = _program()
                with (CACHE / "ollama.log").open("w") as log:
                    process = subprocess.Popen(
                        [program, "serve"], env=environment | {"OLLAMA_NO_CLOUD": "1"}, stdout=log, stderr=log
                    )
                wait_for(server, "/api/version", process)
                names = [models.add(server, repo) for repo in (CHAT_REPO, models.FALLBACK_EMBEDDER)]
        except DaybreakError as error:
            missing(f"Ollama or its models can't be had: {error}")
        yield RealOllama(server.url, program, CACHE / "models", *names)
    finally:
        if process:
            process.terminate()
            process.wait()
