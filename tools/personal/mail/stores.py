"""Reads mail on disk: Maildirs, mbox files, and .eml or .emlx files. The `mailbox` module would open them to write."""

import mmap
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from email import message_from_bytes
from pathlib import Path

from memory import mail
from memory.errors import DaybreakError
from tools.personal.mail.folder import MESSAGE_BYTES, Fetched, FolderCopy, key_of
from tools.personal.mail.parsing import sent_at
from tools.personal.mail.roles import Role, role_of_folder
from tools.personal.problems import shown_path
from tools.run import Run

_SUFFIXES = (".eml", ".emlx")
_HEAD_BYTES = 64_000
_BOM = b"\xef\xbb\xbf"
# A line of text that begins with "From " is not always escaped, but no header follows it.
_SEPARATOR = re.compile(rb"From [^\n]*\d\d:\d\d[^\n]*\n(?=[!-9;-~]+:)|From (?:-|MAILER-DAEMON)? ?\r?\n(?=[!-9;-~]+:)")
_HEAD_END = re.compile(rb"\n\r?\n")
_DATE = re.compile(rb"(?im)^Date:.*(?:\n[ \t].*)*")
_IDENTITY = re.compile(rb"(?im)^(?:Message-ID|Date|From|Subject|X-Gmail-Labels):.*(?:\n[ \t].*)*")
_DELETED = re.compile(rb"(?im)^X-Mozilla-Status: [0-9a-f]{3}[89a-f]|^X-Status: .*D")
_ANSWERED = re.compile(rb"(?im)^X-Mozilla-Status: [0-9a-f]{3}[2367abef]|^X-Status: .*A")


def folders_at(path: Path) -> dict[Path, Role]:
    """Those in `path`, or `path` itself with the sent mail beside it."""
    try:
        path.stat()
        found = dict(_walk(path, role_by_name(path.name) if path.is_file() or _is_maildir(path) else None))
        if found and "sent" not in found.values() and (path.is_file() or path in found):
            found |= _sent_beside(path)
    except FileNotFoundError:
        raise DaybreakError(f"{shown_path(path)} does not exist. Check the path.") from None
    except OSError as error:
        raise _unreadable(error) from None
    if not found:
        raise DaybreakError(
            f"{shown_path(path)} holds no mail that Daybreak reads. Name a Maildir, an mbox file or .eml files; "
            "unpack a .zip first, and export Outlook's .pst and .msg as mbox or .eml."
        )
    # Beside an inbox, the user's own folders hold what has been filed.
    has_inbox = "inbox" in found.values() or _is_maildir(path)
    return {
        place: "inbox" if place == path and role != "sent" else role or ("archive" if has_inbox else "inbox")
        for place, role in found.items()
        if role != "unwanted" or place == path
    }


def update(run: Run, account: str, path: Path, since: datetime) -> list[FolderCopy]:
    copies = {place: FolderCopy(account, shown_path(place), role) for place, role in folders_at(path).items()}
    try:
        for place, copy in copies.items():
            (_update_mbox if _is_mbox(place) else _update_files)(run, copy, place, since)
    except OSError as error:
        raise _unreadable(error) from None
    return list(copies.values())


def _walk(path: Path, role: Role | None) -> Iterator[tuple[Path, Role | None]]:
    if not path.is_dir():
        if _is_mbox(path) or path.suffix.lower() in _SUFFIXES:
            yield path, role
        return
    is_maildir = _is_maildir(path)
    inside = sorted(one for one in path.iterdir() if not (is_maildir and one.name in ("cur", "new", "tmp")))
    if is_maildir or any(one.suffix.lower() in _SUFFIXES for one in inside):
        yield path, role
    for one in inside:
        is_hidden = one.name.startswith(".") and not _is_maildir(one)
        if not (is_hidden or one.suffix.lower() in _SUFFIXES or (one.is_symlink() and not _is_maildir(one))):
            own = role_by_name(one.name)
            # Apple Mail keeps a folder's messages several levels down; a folder under the inbox is another matter.
            inherited = None if is_maildir or (role == "inbox" and path.suffix == ".sbd") else role
            yield from _walk(one, role if role == "unwanted" else own or inherited)


def role_by_name(name: str) -> Role | None:
    role = role_of_folder(re.sub(r"\.(mbox|mbx|sbd)$", "", name))
    return None if role == "filed" else "unwanted" if role in ("trash", "drafts") else role


def _sent_beside(path: Path) -> dict[Path, Role]:
    with suppress(OSError):
        near = [*path.parent.iterdir(), *path.parent.glob("*.sbd/*"), *path.parent.glob("[[]*[]]/*")]
        return {place: "sent" for one in near if role_by_name(one.name) == "sent" for place, _ in _walk(one, "sent")}
    return {}


def _is_maildir(path: Path) -> bool:
    return os.path.isdir(path / "cur") or os.path.isdir(path / "new")  # noqa: PTH112 (never raises)


def _is_mbox(path: Path) -> bool:
    """By its first line. An empty inbox is one too."""
    if not path.is_file() or path.suffix.lower() in _SUFFIXES:
        return False
    start = _beginning(path, 1000).removeprefix(_BOM).lstrip()
    return bool(_SEPARATOR.match(start) if start else role_by_name(path.name) or path.suffix == ".mbox")


def _update_mbox(run: Run, copy: FolderCopy, path: Path, since: datetime) -> None:
    status = path.stat()
    stamp, saved = key_of(status.st_size, status.st_mtime_ns, since), datetime.fromtimestamp(status.st_mtime, UTC)
    if (known := mail.folders(copy.account).get(copy.key)) and known.stamp == stamp:
        return
    spans, answered = {}, []
    with path.open("rb") as file:
        for start, end, head in _mbox_messages(file.fileno()) if status.st_size else ():
            if (sent := _date_in(head) or saved) >= since and not _DELETED.search(head):
                place = key_of(_IDENTITY.findall(head))
                spans[place] = sent, start, end
                answered += [place] if _ANSWERED.search(head) else []

        def fetch(places: Sequence[str]) -> Iterator[Fetched]:
            for place in places:
                _, start, end = spans[place]
                file.seek(start)
                yield place, re.sub(rb"(?m)^>(>*From )", rb"\1", file.read(min(end - start, MESSAGE_BYTES))), saved

        copy.update(run, sorted(spans, key=spans.__getitem__), fetch, answered, stamp)


def _mbox_messages(file: int) -> Iterator[tuple[int, int, bytes]]:
    """Where each begins and ends, and its headers."""
    with mmap.mmap(file, 0, access=mmap.ACCESS_READ) as data:
        start, at = 0, data.find(b"From ")
        while True:
            separator = _SEPARATOR.match(data[at : at + 1000]) if at >= 0 else None
            if start and (separator or at < 0):
                end = at if separator else len(data)
                head_end = _HEAD_END.search(data, start, min(end, start + _HEAD_BYTES))
                yield start, end, data[start : head_end.start() if head_end else min(end, start + _HEAD_BYTES)]
            if at < 0:
                return
            start = at + separator.end() if separator else start
            at = data.find(b"\nFrom ", at + 1) + 1 or -1


def _update_files(run: Run, copy: FolderCopy, path: Path, since: datetime) -> None:
    known, files, answered = mail.places(copy.key), {}, []
    # No message was written after its file, so old files need not be opened.
    too_old = min(since.timestamp(), time.time() - mail.KEEP.total_seconds())
    for file in _message_files(path):
        name, flags = [*re.split(r"[:;!]2,", os.path.basename(file)), ""][:2]  # noqa: PTH119 (there are many)
        with suppress(FileNotFoundError):  # A mail program renames a file when it is read.
            saved = os.stat(file).st_mtime  # noqa: PTH116
            place = name.encode(errors="replace").decode()
            if saved < too_old or set(flags) & set("TD"):
                continue
            sent = None if place in known else _date_in(_HEAD_END.split(_message_in(file, _HEAD_BYTES), 1)[0])
            if sent is None or sent >= since:
                files[place] = saved, file
                answered += [place] if "R" in flags else []

    def fetch(places: Sequence[str]) -> Iterator[Fetched]:
        for place in places:
            saved, file = files[place]
            with suppress(FileNotFoundError):
                yield place, _message_in(file, MESSAGE_BYTES), datetime.fromtimestamp(saved, UTC)

    copy.update(run, sorted(files, key=files.__getitem__), fetch, answered)


def _message_files(path: Path) -> list[str]:
    if not path.is_dir():
        return [str(path)]
    is_maildir = _is_maildir(path)
    folders = [path / name for name in ("cur", "new") if (path / name).is_dir()] if is_maildir else [path]
    return [
        entry.path
        for folder in folders
        for entry in os.scandir(folder)
        if entry.is_file() and entry.name[0] != "." and (is_maildir or entry.name.lower().endswith(_SUFFIXES))
    ]


def _message_in(file: str, most: int) -> bytes:
    data = _beginning(file, most)
    # Apple Mail puts the message's length before it, and notes of its own after it.
    if file.endswith(".emlx") and (length := re.match(rb"(\d{1,12}) *\r?\n", data)):
        return data[length.end() :][: int(length[1])]
    return data.removeprefix(_BOM).lstrip()


def _beginning(path: Path | str, most: int) -> bytes:
    with open(path, "rb") as file:  # noqa: PTH123
        return file.read(most)


def _date_in(head: bytes) -> datetime | None:
    return sent_at(message_from_bytes(line[0])) if (line := _DATE.search(head)) else None


def _unreadable(error: OSError) -> DaybreakError:
    return DaybreakError(f"Can't read {error.filename or 'the mail'}: {error.strerror}. Check its permissions.")
