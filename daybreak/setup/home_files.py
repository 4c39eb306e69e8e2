"""Writes the files of a new home, and changes single settings. A file that exists is never replaced."""

import json
from datetime import date, timedelta
from pathlib import Path

import tomlkit

from memory.home import ensure_folder, home
from tools.env import ENV_EXAMPLE, LARGEST_FILE, env_path
from tools.files import read_limited, write_atomic
from tools.personal.tasks.starter import GETTING_STARTED
from tools.settings import settings_path
from tools.text import decode


def create_home() -> None:
    """Make the home, with a .env, settings and a starter task list where it has none yet."""
    ensure_folder(home())
    checkout_env = ENV_EXAMPLE.with_name(".env")
    if not env_path().exists():
        write_atomic(env_path(), _read_text(checkout_env if checkout_env.is_file() else ENV_EXAMPLE))
    # Only beside new settings: later, a missing tasks.json is one that the user removed.
    if not settings_path().exists() and not (home() / "tasks.json").exists():
        today = date.today()
        tasks = [
            {"title": title, "status": "pending", "due": str(today + timedelta(days)), "priority": priority}
            for title, days, priority in GETTING_STARTED
        ]
        write_atomic(home() / "tasks.json", json.dumps(tasks, indent=2) + "\n")
    if not settings_path().exists():
        write_atomic(settings_path(), _read_text(Path(__file__).with_name("daybreak.toml")))


def set_setting(section: str, key: str, value: str | list[str]) -> None:
    """Change one key of daybreak.toml, and keep its comments."""
    document = tomlkit.parse(_read_text(settings_path()) if settings_path().exists() else "")
    document.setdefault(section, {})[key] = value
    write_atomic(settings_path(), tomlkit.dumps(document))


def _read_text(path: Path) -> str:
    return decode(read_limited(path, LARGEST_FILE))
