"""Which folders and files of a vault hold no live tasks."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from tools.files import typed_path
from tools.personal.notes.obsidian import template_folders
from tools.text import fold

# Also as people number or sort them: "4 - Archive", "_templates", "zz Backups 2025".
_BY_DEFAULT = re.compile(
    r"(?:z+[\W_])?[\W\d_]*(?:archive[sd]?|archiv|archivio|archief|templates?|vorlagen|modeles|plantillas|back-?ups?)[\W\d_]*"
)


class Exclusions:
    def __init__(self, root: Path, patterns: Sequence[str] | None) -> None:
        """Exclude what the patterns match under `root`, or for None the archives, templates and backups.

        A pattern is a name, or a path from `root` or from the top, and may hold `*`.
        """
        self._root = root
        self._patterns = None if patterns is None else [fold(typed_path(text).as_posix()) for text in patterns]
        self._templates = template_folders(root)
        self._folders: dict[str, str] = {"": ""}

    def excluded_part(self, relative: str) -> str:
        """The excluded folder that a file lies in, or the file if it is excluded itself; else empty."""
        folder, _, name = relative.rpartition("/")
        stem = name.rpartition(".")[0]
        return self._excluded_folder(folder) or (relative if self._matches(relative, name, stem) else "")

    def _excluded_folder(self, folder: str) -> str:
        """The topmost excluded folder among this one and those above it; else empty."""
        if folder not in self._folders:
            above, _, name = folder.rpartition("/")
            is_for_templates = self._patterns is None and self._root / folder in self._templates
            self._folders[folder] = self._excluded_folder(above) or (
                folder if is_for_templates or self._matches(folder, name, name) else ""
            )
        return self._folders[folder]

    def _matches(self, relative: str, name: str, stem: str) -> bool:
        """Whether a file or folder is excluded by its own path or name."""
        if self._patterns is None:
            return bool(_BY_DEFAULT.fullmatch(fold(stem)))
        spellings = [fold(text) for text in (stem, name, relative, f"{self._root.as_posix()}/{relative}")]
        return any(text == pattern or fnmatchcase(text, pattern) for pattern in self._patterns for text in spellings)
