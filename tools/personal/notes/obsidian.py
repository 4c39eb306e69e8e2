"""What an Obsidian vault's own settings say."""

import json
from contextlib import suppress
from functools import cache, lru_cache, reduce
from operator import getitem
from pathlib import Path
from urllib.parse import quote


@cache
def vault_of(folder: Path) -> Path | None:
    with suppress(OSError):
        if (folder / ".obsidian").is_dir():
            return folder
    return vault_of(folder.parent) if folder.parent != folder else None


@lru_cache(maxsize=4096)
def address_of(path: str) -> str:
    """It opens a note of a vault in Obsidian, on any device that has the vault, and any other file where it lies."""
    file = Path(path)
    if file.suffix.lower() == ".md" and (vault := vault_of(file.parent)):
        inside = file.relative_to(vault).as_posix()
        return f"obsidian://open?vault={quote(vault.name, safe='')}&file={quote(inside, safe='')}"
    return file.absolute().as_uri()


def global_filter(folder: Path) -> str:
    """Where the vault gives Obsidian Tasks a global filter, only checkboxes that hold it are tasks."""
    return _setting(folder, "plugins/obsidian-tasks-plugin/data.json", "globalFilter")


def daily_note_format(folder: Path) -> str:
    """How the vault names its daily notes, in the notation of Moment.js, such as "DD-MM-YYYY"."""
    periodic = _setting(folder, "plugins/periodic-notes/data.json", "daily", "format")
    return periodic or _setting(folder, "daily-notes.json", "format")


def template_folders(folder: Path) -> list[Path]:
    places = [("templates.json", "folder"), ("plugins/templater-obsidian/data.json", "templates_folder")]
    names = [_setting(folder, *place).strip("/") for place in places]
    return [vault / name for name in names if name and (vault := vault_of(folder))]


def _setting(folder: Path, file: str, *keys: str) -> str:
    if vault := vault_of(folder):
        with suppress(OSError, ValueError, LookupError, TypeError):
            return str(reduce(getitem, keys, json.loads((vault / ".obsidian" / file).read_bytes())) or "")
    return ""
