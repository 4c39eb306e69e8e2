"""Installs Ollama with a package manager that is already there."""

import shutil
import subprocess
import sys
from pathlib import Path

from memory.errors import DaybreakError
from tools.outbound import prepare_connections

OFFICIAL_STEP = (
    "Install Ollama from https://ollama.com/download"
    + (" (curl -fsSL https://ollama.com/install.sh | sh)" if sys.platform == "linux" else "")
    + ", then run `daybreak start` again."
)
WINGET = ["install", "--exact", "--id", "Ollama.Ollama", "--accept-source-agreements", "--accept-package-agreements"]


def install_command(prefix: Path) -> list[str] | None:
    """The command that installs Ollama, or None if no known package manager is there. A conda installs in `prefix`."""
    # The cask is the official build. Homebrew's own can't hold a model to a schema on Apple silicon.
    brew = ["install", "--cask", "ollama-app"] if sys.platform == "darwin" else ["install", "ollama"]
    managers = {"brew": brew, "winget": WINGET}
    conda = ["create", "--yes", "--quiet", "--prefix", str(prefix), "--override-channels", "-c", "conda-forge"]
    build = "cuda" if shutil.which("nvidia-smi") else "cpu"  # The CUDA build is gigabytes larger.
    conda.append(f"ollama[version='>=0.24',build='{build}*']")
    managers |= dict.fromkeys(["micromamba", "mamba", "conda"], conda)
    for name, arguments in managers.items():
        if program := shutil.which(name):
            return [program, *arguments]
    return None


def install(command: list[str]) -> None:
    prepare_connections()
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        last_words = " ".join((done.stderr or done.stdout).strip().splitlines()[-3:])
        raise DaybreakError(f"{Path(command[0]).name} could not install Ollama: {last_words} {OFFICIAL_STEP}")
