"""Lists the recent messages of one of Apple Mail's mailboxes: .emlx files, and what its index says of them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from email import encoders
from email.message import Message
from functools import partial
from pathlib import Path
from typing import cast
from urllib.parse import unquote

from memory.apple_mail import read_index_entries
from memory.errors import DaybreakError
from tools.formats.mime import parse_message
from tools.personal.mail import stored
from tools.personal.mail.roles import Role, role_by_labels
from tools.personal.mail.stored import HEAD_BYTES, SUFFIXES, DiskMail, Period, arrival, disk_mail, head_of
from tools.personal.problems import shown_path

_DELETED, _ANSWERED, _DRAFT = 1 << 1, 1 << 2, 1 << 6
_NOTE = re.compile(rb"<key>(flags|date-received)</key>\s*<(?:integer|real)>(\d{1,18})")
_LAST_SECOND = 2**34


def files_in(mailbox: Path) -> Iterator[str]:
    with os.scandir(mailbox) as entries:
        for entry in entries:
            if entry.name.endswith(SUFFIXES) and entry.name[0] != ".":
                yield entry.path
            elif entry.is_dir(follow_symlinks=False) and not entry.name.endswith((".mbox", "Attachments")):
                yield from files_in(Path(entry.path))


def in_mailbox(path: Path, role: Role, files: list[str], period: Period) -> list[DiskMail]:
    """The recent messages among a mailbox's .emlx `files`, with the flags and labels from Apple Mail's index."""
    # Gmail's messages all lie in All Mail, so only the index gives their roles.
    found = [message for file in files if (message := _recent_message(file, period))]
    if not found:
        return []
    numbered = {int(digits[0]): message for message in found if (digits := re.match(r"\d{1,18}", message.place))}
    holds_inbox = role == "all" and not any(path.parent.parent.glob("INBOX.mbox/**/*.emlx"))
    indexes = (parent / "MailData" / "Envelope Index" for parent in path.parents)
    try:
        if not (index := next(filter(os.path.exists, indexes), None)):
            raise DaybreakError("it is not there")
        entries = read_index_entries(index, numbered)
    except DaybreakError as error:
        if holds_inbox:
            raise DaybreakError(
                f"Which messages of {shown_path(path)} are in the inbox stands in Apple Mail's MailData/Envelope Index,"
                f" which can't be read: {error}. Name this account by its imaps:// address."
            ) from None
        return found
    for number, entry in entries.items():
        if entry.labels or holds_inbox:
            numbered[number].role = role_by_labels([unquote(url.split("/", 3)[-1]) for url in entry.labels])
        _apply_flags(numbered[number], entry.flags)
        numbered[number].deleted |= entry.deleted
    # As by IMAP, a message under a label lies in All Mail too, which shows that one from the inbox was archived.
    return found + [replace(message, role=None) for message in found if message.role == "filed"]


def _recent_message(file: str, period: Period) -> DiskMail | None:
    with suppress(FileNotFoundError):
        name, saved = stored.storable_name(file), os.stat(file).st_mtime  # noqa: PTH116 (there are many)
        if period.is_too_old(saved) and not period.known & {name, f"{name}+"}:
            return None
        data, notes = _message_and_notes(file, HEAD_BYTES)
        head, noted = head_of(data), {key: int(value) for key, value in _NOTE.findall(notes)}
        if 0 < (received := noted.get(b"date-received", 0)) < _LAST_SECOND:
            arrived = datetime.fromtimestamp(received, UTC)
        else:
            arrived = arrival(head, period, partial(datetime.fromtimestamp, saved, UTC))
        # Once its attachments are downloaded, it is read again.
        place = f"{name}+" if _attachment_files(file) else name
        if period.holds(place, arrived):
            message = disk_mail(place, arrived, partial(_read_with_attachments, file), head)
            _apply_flags(message, noted.get(b"flags", 0))
            return message
    return None


def _apply_flags(message: DiskMail, flags: int) -> None:
    message.answered |= bool(flags & _ANSWERED)
    message.deleted |= bool(flags & _DELETED)
    message.role = "drafts" if flags & _DRAFT and message.role != "sent" else message.role


def _message_and_notes(file: str, most: int) -> tuple[bytes, bytes]:
    """The first `most` bytes of an .emlx file's message, whose length the first line gives, and Mail's notes."""
    with open(file, "rb") as opened:  # noqa: PTH123
        if not (length := re.fullmatch(rb"(\d{1,12}) *\r?\n", opened.readline(100))):
            opened.seek(0)
            return opened.read(most), b""
        end = opened.tell() + int(length[1])
        data = opened.read(min(int(length[1]), most))
        opened.seek(end)
        return data, opened.read(HEAD_BYTES)


def _attachment_files(file: str) -> dict[str, Path]:
    """The files that Mail keeps apart from a message, by the number of their part, such as "1.2"."""
    if not file.endswith(".partial.emlx"):
        return {}
    folder = Path(file).parent.parent / "Attachments" / Path(file).name.partition(".")[0]
    return {found.parent.name: found for found in folder.glob("*/[!.]*") if found.is_file()}


def _read_with_attachments(file: str, most: int) -> bytes:
    """Up to `most` bytes of an .emlx file's message, with the documents that Mail keeps apart put back in."""
    data = _message_and_notes(file, most)[0]
    if attachments := _attachment_files(file):
        with suppress(DaybreakError, ValueError, LookupError, TypeError):  # Reading the message names the damage.
            message, room = parse_message(data), most
            for number, part in _emptied_parts(message):
                if number in attachments and part.get_content_maintype() not in ("image", "video", "audio"):
                    with attachments[number].open("rb") as opened:
                        part.set_payload(content := opened.read(room))
                    room -= len(content)
                    del part["Content-Transfer-Encoding"]
                    encoders.encode_base64(part)
            if message.budget.allows_parsing:
                return message.as_bytes()[:most]
    return data


def _emptied_parts(part: Message, number: str = "") -> Iterator[tuple[str, Message]]:
    """The MIME parts that Mail left empty, each with its number as IMAP counts them, such as "1.2"."""
    if "X-Apple-Content-Length" in part and not part.is_multipart():
        yield number or "1", part
    elif part.is_multipart():
        is_enclosed = part.get_content_maintype() == "message"
        for at, inner in enumerate(cast(list[Message], part.get_payload()), start=1):
            yield from _emptied_parts(inner, number if is_enclosed else f"{number}.{at}".lstrip("."))
