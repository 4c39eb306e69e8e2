"""Finds and makes the home, the folder that holds a user's settings, database and reports."""

import os
import sys
from pathlib import Path

from memory.errors import DaybreakError


def home() -> Path:
    """The home's path: DAYBREAK_HOME, or else ~/Mornings."""
    return Path(os.environ.get("DAYBREAK_HOME") or "~/Mornings").expanduser().absolute()


def database_path() -> Path:
    return home() / "agent.db"


def last_install() -> float:
    """The Unix time at which a library was last installed for this Python, or removed."""
    folders = [Path(folder) for folder in sys.path if folder.endswith("-packages")]
    return max((folder.stat().st_mtime for folder in folders if folder.exists()), default=0)


def home_folder(name: str) -> Path:
    """The path of the folder of that name in the home, after making it if need be."""
    return ensure_folder(ensure_folder(home()) / name)


def ensure_folder(folder: Path) -> Path:
    """Make the folder, for its owner alone, if it is missing, and return it."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        advice = "Check the disk, the permissions and DAYBREAK_HOME."
        raise DaybreakError(f"Can't make the folder {folder}: {error.strerror}. {advice}") from error
    return folder
