"""An agent's files: the workspace to write in, and the document folders to read."""

import mimetypes
import shutil
from collections.abc import Sequence
from pathlib import Path

from memory.errors import DaybreakError
from memory.home import ensure_folder, home
from tools.files import read_limited, typed_path, write_atomic
from tools.formats.sections import OFFICE_SUFFIXES
from tools.personal.documents.access import AllowedFiles, real
from tools.personal.documents.reading import read_sections
from tools.settings import PersonalSources, Settings, read_settings
from tools.tables import WORKBOOK_SUFFIXES
from tools.text import decode, printable, shorten

LARGEST_FILE_BYTES = 20_000_000
LONGEST_NAME_BYTES = 250
VERSIONS_KEPT = 20
SNIFFED_BYTES = 65_536
_NOT_TEXT_SUFFIXES = {*OFFICE_SUFFIXES, *WORKBOOK_SUFFIXES, ".pdf", ".rtf", ".doc", ".ppt", ".pptx", ".odp", ".epub"}
_NOT_TEXT_SUFFIXES |= {".pages", ".numbers", ".zip"}


def workspace() -> Path:
    return home() / "workspace"


def document_folders(settings: Settings) -> list[Path]:
    return [settings.path(folder) for folder in settings.documents.folders]


def searched_folders(settings: Settings) -> list[Path]:
    """The document folders, and each folder of task lists, since that is a folder of notes too."""
    vaults = [path for path in map(settings.path, settings.of(PersonalSources).tasks) if path.is_dir()]
    return [*document_folders(settings), *vaults]


def read_file(path: str | Path, folders: Sequence[Path] | None = None) -> str:
    """The text of a file or document in the workspace or in the document folders, by default those of the settings."""
    file = readable(path, document_folders(read_settings()) if folders is None else folders)
    data, suffix = read_limited(file, LARGEST_FILE_BYTES), file.suffix.lower()
    try:
        if suffix == ".pdf":
            from tools.pdf import read_pdf

            return "\n\n".join(read_pdf(data).pages)
        if suffix in (".eml", *OFFICE_SUFFIXES, *WORKBOOK_SUFFIXES):
            return "\n".join(filter(None, (section.text for section in read_sections(data, suffix))))
    except DaybreakError as error:
        raise DaybreakError(f"{file.name}: {error}.") from None
    text = decode(data)
    if "\0" in text:
        raise DaybreakError(f"{file.name} is not text. Name a text file or a PDF.")
    return text


def write_file(path: str | Path, text: str) -> Path:
    """Write or replace a file in the workspace, keeping the replaced version. Documents are only ever read."""
    file = writable(path)
    if len(text) > LARGEST_FILE_BYTES:
        raise DaybreakError(f"The text for {file.name} is over the limit of {LARGEST_FILE_BYTES / 1e6:g} MB. Split it.")
    if file.is_file():
        _keep_version(file, text)
    write_atomic(file, text)
    return file


def versions(file: Path) -> list[Path]:
    """The replaced versions of a file in the workspace, oldest first."""
    numbered = (path for path in _hidden_versions_folder(file).glob("*") if path.stem.isdecimal() and path.is_file())
    return sorted(numbered, key=lambda path: int(path.stem))


def _hidden_versions_folder(file: Path) -> Path:
    return workspace() / ".replaced" / file.relative_to(real(workspace()))  # No tool can write in a hidden folder.


def _keep_version(file: Path, text: str) -> None:
    """Save a copy of a file that is about to be replaced by `text`, unless `text` only adds to its end."""
    # The oldest copies are dropped, but not the first: it may be the user's own, where the later ones are an agent's.
    new = text.encode(errors="replace")
    try:
        if file.stat().st_size <= len(new) and new.startswith(file.read_bytes()):
            return
        kept = versions(file)
        number = int(kept[-1].stem) + 1 if kept else 1
        shutil.copy2(file, ensure_folder(_hidden_versions_folder(file)) / f"{number}{file.suffix}")
        for old in kept[1 : 2 - VERSIONS_KEPT]:
            old.unlink()
    except OSError as error:
        cause = f"no copy of it could be kept: {error.strerror}"
        raise DaybreakError(f"{file} was left as it is, since {cause}. Check the disk and the permissions.") from error


def readable(path: str | Path, folders: Sequence[Path]) -> Path:
    """The file of that name in the workspace, else in one of the folders. Raises DaybreakError if none may be read."""
    name, limits = _checked_file_name(path), AllowedFiles([workspace(), *folders])
    starts = [root.parent if root.is_file() else root for root in limits.roots]
    allowed = [real(start / name) for start in starts if limits.holds(start / name)]
    places = f"{workspace()} and the document folders"
    if not allowed:
        raise DaybreakError(f"{name} may not be read: only visible files in {places} may.")
    if not (file := next(filter(Path.is_file, allowed), None)):
        raise DaybreakError(f"There is no file {name} in {workspace()} or the document folders.")
    return file


def writable(path: str | Path) -> Path:
    """The path in the workspace that a name stands for. Raises DaybreakError if text may not be written there."""
    name = _checked_file_name(path)
    file = real(workspace() / name)
    if not AllowedFiles([workspace()]).holds(file) or file == real(workspace()) or file.is_dir() or file.is_symlink():
        raise DaybreakError(f"{name} may not be written: only visible files in {workspace()} may.")
    if not _is_plain_text(file):
        raise DaybreakError(f"{name} is no plain text file, and writing text would spoil it. Name a .txt or .md file.")
    return file


def _is_plain_text(file: Path) -> bool:
    kind, compression = mimetypes.guess_type(file.name)
    is_media = (kind or "").startswith(("image/", "audio/", "video/")) and file.suffix.lower() not in (".svg", ".ts")
    if is_media or compression or file.suffix.lower() in _NOT_TEXT_SUFFIXES:
        return False
    try:
        with file.open("rb") as opened:
            start = opened.read(SNIFFED_BYTES)
    except OSError:
        return True  # It is new, or writing will name the fault.
    return not start.startswith((b"%PDF-", b"{\\rtf")) and "\0" not in decode(start)


def _checked_file_name(path: str | Path) -> Path:
    text = str(path).strip()
    if not text or printable(text) != text or "\n" in text or len(text.encode()) > 4 * LONGEST_NAME_BYTES:
        raise DaybreakError(f"“{shorten(text, 60)}” is not a file's name.")
    name = typed_path(text)
    if any(len(part.encode()) > LONGEST_NAME_BYTES for part in name.parts):
        raise DaybreakError(f"“{shorten(text, 60)}” is too long for a file's name.")
    return name
