"""Decides which of the user's files an agent may see."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memory.home import database_path, home
from tools.personal.folders import visible_files


def real(path: Path) -> Path:
    """The absolute path with every link followed. Unlike `Path.resolve`, this does not fail on a loop of links."""
    return Path(os.path.realpath(path))


class AllowedFiles:
    """The files in or among some roots that an agent may see: all but hidden files and Daybreak's secrets."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self.roots = list(dict.fromkeys(map(real, roots)))
        database = database_path()
        names = [".env", "daybreak.toml", *(database.name + end for end in ("", "-wal", "-shm", "-journal"))]
        self._secret_paths = {real(home() / name) for name in names}
        # By identity too: a hard link, or another letter case, is the same file under another name.
        self._secret_files = set(filter(None, map(_device_and_inode, self._secret_paths)))

    def holds(self, path: Path) -> bool:
        """Whether the path, with its links followed, is inside a root and is neither hidden nor secret."""
        path = real(path)
        if path in self._secret_paths or _device_and_inode(path) in self._secret_files or path.name.startswith("."):
            return False
        inside = (path.relative_to(root) for root in self.roots if path.is_relative_to(root))
        return any(not any(part.startswith(".") for part in relative.parts) for relative in inside)

    def files(self, suffixes: Sequence[str]) -> list[Path]:
        """The real path of every allowed file with one of these endings, each once."""
        listed = (path for root in self.roots for path in (root, *visible_files(root)))
        found = (path for path in listed if path.suffix.lower() in suffixes)
        return list(dict.fromkeys(real(path) for path in found if self.holds(path) and path.is_file()))


def _device_and_inode(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None
