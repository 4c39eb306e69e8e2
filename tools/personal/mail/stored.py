"""Lists the recent messages of an mbox file, a Maildir or .eml files. The `mailbox` module would open them to write."""

import hashlib
import mmap
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email import message_from_bytes
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tools.formats.mime import header, parse_time
from tools.personal.mail.roles import Role, role_by_labels

SUFFIXES = (".eml", ".emlx")
HEAD_BYTES = 64_000
# A line of text that begins with "From " is not always escaped, but no header follows it.
_SEPARATOR = re.compile(rb"From [^\n]*\d\d:\d\d[^\n]*\n(?=[!-9;-~]+:)|From (?:-|MAILER-DAEMON)? ?\r?\n(?=[!-9;-~]+:)")
_HEAD_END = re.compile(rb"\n\r?\n")
_RECEIVED = re.compile(rb"(?i)\nReceived:(.*(?:\n[ \t].*)*)")
_DATE = re.compile(rb"(?i)\nDate:(.*(?:\n[ \t].*)*)")
_MESSAGE_ID = re.compile(rb"(?i)\nMessage-ID:\s*<?([^<>\s]+)")
_IDENTITY = re.compile(rb"(?i)\n((?:Message-ID|Date|From|Subject|X-Gmail-Labels):.*(?:\n[ \t].*)*)")
_LABELS = re.compile(rb"(?i)\n(X-Gmail-Labels:.*(?:\n[ \t].*)*)")  # Google Takeout puts every folder into one file.
_DELETED = re.compile(rb"(?i)\nX-(?:Mozilla-Status: \w{3}[89a-f]|Mozilla-Status2: \w\w[2367abef]|Status: [A-Z]*D)")
_ANSWERED = re.compile(rb"(?i)\nX-(?:Mozilla-Status: \w{3}[2367abef]|Status: [A-Z]*A)")
# Programs that copy mail from a server add U= or .eml, and their time is that of the copying.
_DELIVERY_NAME = re.compile(r"(\d{9,10})\.(?!.*(?:,U=|\.eml$))")
_CLOCK_AHEAD = timedelta(days=1)


@dataclass(slots=True)
class DiskMail:
    place: str
    arrived: datetime
    read: Callable[[int], bytes]  # gives up to that many bytes
    id: bytes
    answered: bool
    deleted: bool
    role: Role | None = None  # where it is not the folder's


class Period(NamedTuple):
    """The messages that are wanted: those that arrived since a time, and the `known` places, however old."""

    since: datetime
    now: datetime
    known: frozenset[str] = frozenset()

    def holds(self, place: str, arrived: datetime) -> bool:
        return arrived >= self.since or place in self.known

    def is_too_old(self, saved: float) -> bool:
        """Whether a file was saved too long ago to hold recent mail. A rehearsal's `now` may lie ahead."""
        return saved < min(self.since, datetime.now(UTC) - (self.now - self.since)).timestamp()


def in_mbox(path: Path, period: Period) -> Iterator[DiskMail]:
    status = path.stat()
    if not status.st_size or (period.is_too_old(status.st_mtime) and not period.known):
        return
    saved = datetime.fromtimestamp(status.st_mtime, UTC)
    for start, end, from_line, head in _mbox_messages(path):
        _, sender, time = [*from_line.split(None, 2), b"", b""][:3]
        # Without a sender, the line tells when a program wrote the file, not when the message came.
        arrived = arrival(head, period, partial(_from_line_time, time, saved), is_delivery=b"@" in sender)
        # Its place is a hash of its headers, since its offset changes when the file is compacted.
        place = hashlib.sha256(b"".join(_IDENTITY.findall(head))).hexdigest()[:16]
        if period.holds(place, arrived):
            yield disk_mail(place, arrived, partial(_read_mbox_message, path, start, end), head)


def in_files(files: Iterable[str], period: Period) -> Iterator[DiskMail]:
    """The messages in those Maildir or .eml files that the period wants, with the flags in their file names."""
    for file in files:
        name, flags = [*re.split(r"[:;!]2,", storable_name(file)), ""][:2]
        with suppress(FileNotFoundError):  # A mail program renames a file when it is read.
            delivery = _DELIVERY_NAME.match(name)
            modified = os.stat(file).st_mtime  # noqa: PTH116 (there are many)
            saved = int(delivery[1]) if delivery else modified
            if period.is_too_old(max(saved, modified)) and name not in period.known:
                continue
            head = head_of(_read_file(file, HEAD_BYTES))
            arrived = arrival(head, period, partial(datetime.fromtimestamp, saved, UTC), is_delivery=bool(delivery))
            if period.holds(name, arrived):
                message = disk_mail(name, arrived, partial(_read_file, file), head)
                message.answered |= "R" in flags
                message.deleted |= "T" in flags
                message.role = "drafts" if "D" in flags else message.role
                yield message


def message_files(path: Path) -> list[str]:
    if not path.is_dir():
        return [str(path)]
    has_any_name = is_maildir(path)
    folders = [path / name for name in ("cur", "new") if (path / name).is_dir()] if has_any_name else [path]
    files = (entry for folder in folders for entry in os.scandir(folder) if entry.is_file() and entry.name[0] != ".")
    return [entry.path for entry in files if has_any_name or entry.name.lower().endswith(SUFFIXES)]


def storable_name(file: str) -> str:
    return os.path.basename(file).encode(errors="replace").decode()  # noqa: PTH119 (there are many)


def is_maildir(path: Path) -> bool:
    return os.path.isdir(path / "cur") or os.path.isdir(path / "new")  # noqa: PTH112 (never raises)


def starts_as_mbox(path: Path) -> bool:
    return bool(_SEPARATOR.match(_read_file(path, 1000)))


def head_of(data: bytes) -> bytes:
    """A message's header lines, each after a line break, for searching by regular expressions."""
    return b"\n" + _HEAD_END.split(data[:HEAD_BYTES], 1)[0]


def message_id_in(head: bytes) -> bytes:
    return match[1] if (match := _MESSAGE_ID.search(head)) else b""


def disk_mail(place: str, arrived: datetime, read: Callable[[int], bytes], head: bytes) -> DiskMail:
    labels = header(message_from_bytes(line[1]), "X-Gmail-Labels") if (line := _LABELS.search(head)) else ""
    names = [name.strip(' "') for name in re.findall(r'\s*"[^"]*"|[^,]+', labels)]
    role = role_by_labels(names) if names else None
    answered, deleted = bool(_ANSWERED.search(head)), bool(_DELETED.search(head))
    return DiskMail(place, arrived, read, message_id_in(head), answered, deleted, role)


def arrival(head: bytes, period: Period, saved: Callable[[], datetime], *, is_delivery: bool = False) -> datetime:
    """When a message arrived: by its newest Received header, else its Date if plausible, else its `saved` time."""
    # `is_delivery` says that `saved` gives the time of delivery, which then overrules an old Date.
    for line in _RECEIVED.finditer(head):
        if received := _parse_header_time(line[1].rpartition(b";")[2]):
            return received
    if not (sent := (date := _DATE.search(head)) and _parse_header_time(date[1])):
        return saved()
    if sent > period.now + _CLOCK_AHEAD:
        return min(sent, saved())
    return max(sent, saved()) if is_delivery and sent < period.since else sent


def _parse_header_time(text: bytes) -> datetime | None:
    return parse_time(text.decode("latin-1"))


def _from_line_time(text: bytes, default: datetime) -> datetime:
    # Google Takeout puts the zone before the year, which the parser can't read.
    return _parse_header_time(re.sub(rb"([+-]\d{4}) (\d{4})", rb"\2 \1", text)) or default


def _mbox_messages(path: Path) -> Iterator[tuple[int, int, bytes, bytes]]:
    """The start, end, From line and headers of each message in an mbox file."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start, from_line, at = 0, b"", data.find(b"From ")
        while True:
            separator = _SEPARATOR.match(data[at : at + 1000]) if at >= 0 else None
            if start and (separator or at < 0):
                end = at if separator else len(data)
                limit = min(end, start + HEAD_BYTES)
                head_end = _HEAD_END.search(data, start, limit)
                yield start, end, from_line, data[start - 1 : head_end.start() if head_end else limit]
            if at < 0:
                return
            if separator:
                start, from_line = at + separator.end(), separator[0]
            at = data.find(b"\nFrom ", at + 1) + 1 or -1


def _read_mbox_message(path: Path, start: int, end: int, most: int) -> bytes:
    with path.open("rb") as file:
        file.seek(start)
        return re.sub(rb"\n>(>*From )", rb"\n\1", file.read(min(end - start, most + HEAD_BYTES)))[:most]


def _read_file(file: Path | str, most: int) -> bytes:
    with open(file, "rb") as opened:  # noqa: PTH123
        return opened.read(most + 1000).removeprefix(BOM_UTF8).lstrip()[:most]
