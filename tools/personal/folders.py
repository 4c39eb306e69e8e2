"""Lists the files in a user's folder, and recognises the copies that apps and sync programs leave among them."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

_SKIPPED_FOLDERS = {"node_modules", "__pycache__", "site-packages", "@eaDir", "#recycle", "$RECYCLE.BIN"}
_LOGSEQ_BACKUPS = {"bak", "version-files"}
# What Dropbox, Nextcloud, Syncthing, Seafile, OneDrive, Google Drive and file managers add to a copy's name.
_NAME_OF_A_COPY = re.compile(
    r"(.+?)(?: ?[(\[][^()\[\]]*(?:[ck]onfli[ckt]|конфликт|冲突|競合).*|[._-](?:sync-)?conflict.*"
    r"|-(?:DESKTOP|LAPTOP)-\w{7,8}(?:-\d+)?| \(\d\)| (?:- )?copy(?: \d+| \(\d+\))?|[._ -](?:bak|backup)\b[\d_ -]*)",
    re.IGNORECASE,
)


def visible_files(root: Path) -> Iterator[Path]:
    return map(Path, visible_paths(root))


def visible_paths(root: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[str]:
    """The paths of all files under `root` as strings, sorted, without hidden files, caches, bins and backups."""
    for folder, folders, names in os.walk(root, onerror=on_error):
        skipped = _SKIPPED_FOLDERS | _LOGSEQ_BACKUPS if Path(folder).name == "logseq" else _SKIPPED_FOLDERS
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in skipped)
        prefix = folder.rstrip(os.sep) + os.sep
        yield from (prefix + name for name in sorted(names) if not name.startswith((".", "~$")))


def original_of(path: Path | str) -> Path | None:
    """The file beside `path` of which it is a copy by its name, as "todo (1).md" is of "todo.md". None if none."""
    stem, dot, suffix = str(path).rpartition(os.sep)[2].rpartition(".")
    match = _NAME_OF_A_COPY.fullmatch(stem)
    return original if match and (original := Path(path).with_name(match[1] + dot + suffix)).exists() else None
