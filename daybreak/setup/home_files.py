"""Writes the files of a new home, and changes single settings. A file that exists is never replaced."""

import json
from datetime import date, timedelta
from pathlib import Path

import tomlkit

from memory.home import ensure_home, home
from tools.env import ENV_EXAMPLE, LARGEST_FILE, env_path
from tools.files import read_limited, write_atomic
from tools.personal.tasks.starter import GETTING_STARTED
from tools.settings import settings_path
from tools.text import decode


def create_home() -> None:
    """Make the home, with a .env, settings and a starter task list where it has none yet."""
    ensure_home()
    checkout_env = ENV_EXAMPLE.with_name(".env")
    _copy_if_missing(checkout_env if checkout_env.is_file() else ENV_EXAMPLE, env_path())
    # Only beside new settings: later, a missing tasks.json is one that the user removed.
    if not settings_path().exists() and not (home() / "tasks.json").exists():
        today = date.today()
        tasks = [
            {"title": title, "status": "pending", "due": str(today + timedelta(days)), "priority": priority}
            for title, days, priority in GETTING_STARTED
        ]
        write_atomic(home() / "tasks.json", json.dumps(tasks, indent=2) + "\n")
    _copy_if_missing(Path(__file__).with_name("daybreak.toml"), settings_path())


def set_setting(section: str, key: str, value: str | list[str]) -> None:
    """Change one key of daybreak.toml, and keep its comments."""
    document = tomlkit.parse(_read_text(settings_path()) if settings_path().exists() else "")
    document.setdefault(section, {})[key] = value
    write_atomic(settings_path(), tomlkit.dumps(document))


def _copy_if_missing(source: Path, target: Path) -> None:
    if not target.exists():
        write_atomic(target, _read_text(source))


def _read_text(path: Path) -> str:
    return decode(read_limited(path, LARGEST_FILE))
