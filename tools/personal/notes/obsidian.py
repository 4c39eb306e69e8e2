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
    """The link to a file: for a vault's note one that opens Obsidian on any device, else a file: address."""
    file = Path(path)
    if file.suffix.lower() == ".md" and (vault := vault_of(file.parent)):
        inside = file.relative_to(vault).as_posix()
        return f"obsidian://open?vault={quote(vault.name, safe='')}&file={quote(inside, safe='')}"
    return file.absolute().as_uri()


def global_filter(folder: Path) -> str:
    """The text that a checkbox must have to be a task, by the vault's Tasks plugin; empty if there is none."""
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
    """The value under these keys in one of the vault's settings files; empty if it is missing or unreadable."""
    if vault := vault_of(folder):
        with suppress(OSError, ValueError, LookupError, TypeError):
            return str(reduce(getitem, keys, json.loads((vault / ".obsidian" / file).read_bytes())) or "")
    return ""
