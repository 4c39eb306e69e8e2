"""Brings the copies of the mail folders on disk up to date."""

import errno
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import get_args

from memory import mail
from memory.errors import DaybreakError
from tools.personal.mail import apple, thunderbird
from tools.personal.mail.folder import AccountLimits, Fetched, FolderCopy, key_of
from tools.personal.mail.layout import folders_beside, folders_under
from tools.personal.mail.parsing import MESSAGE_BYTES
from tools.personal.mail.roles import Role, is_mark
from tools.personal.mail.stored import SUFFIXES, DiskMail, Period, in_files, in_mbox, is_maildir, message_files
from tools.personal.problems import shown_path
from tools.run import Run
from tools.text import plural


def folders_at(path: Path) -> dict[Path, Role]:
    """The roles of the folders to read: those in `path`, or `path` itself with the sent mail beside it."""
    try:
        path.stat()
        found = folders_under(path)
    except FileNotFoundError:
        raise DaybreakError(f"{shown_path(path)} does not exist. Check the path.") from None
    except OSError as error:
        raise DaybreakError(_why_unreadable(error)) from None
    if not found:
        raise DaybreakError(
            f"{shown_path(path)} holds no mail that Daybreak reads. Name a Maildir, an mbox file or .eml files; "
            "unpack a .zip first, and export Outlook's .pst and .msg as mbox or .eml."
        )
    if path in found and "sent" not in found.values():
        found |= folders_beside(path)
    # Apple Mail's All Mail has its messages' own roles.
    if path in found and found[path] != "sent" and not (found[path] == "all" and _is_apple_mailbox(path)):
        found[path] = "inbox"
    # Without an inbox, as in an export, any folder may be it.
    role_of_filed: Role = "filed" if "inbox" in found.values() else "inbox"
    return {place: role_of_filed if role == "filed" else role for place, role in found.items() if role != "unwanted"}


def update(run: Run, account: AccountLimits, path: Path, since: datetime) -> list[FolderCopy]:
    """Read the folders under `path` into memory, and return their copies, one for each role of their messages.

    A folder that can't be read is a warning, and keeps its last copy.
    """
    kept = []
    # Sent mail comes first: were the run to end early, answered mail must not pass for unanswered.
    for place, role in sorted(folders_at(path).items(), key=lambda item: item[1] != "sent"):
        copies = {its_role: FolderCopy(account, shown_path(place), its_role) for its_role in get_args(Role)}
        try:
            _update_folder(run, place, role, copies, since)
        except OSError as error:
            run.warn(_why_unreadable(error))
        except DaybreakError as error:
            run.warn(str(error))
        known = mail.folders(account.key)
        kept += [copy for copy in copies.values() if copy.role == role or copy.key in known]
    return kept


def _update_folder(run: Run, path: Path, role: Role, copies: dict[Role, FolderCopy], since: datetime) -> None:
    """Read one folder on disk into its `copies`, each message by its own role. An unchanged mbox is skipped."""
    index, stamp = Path(f"{path}.msf"), ""
    if path.is_file():
        statuses = [file.stat() for file in (path, index) if file.exists()]
        stamp = key_of([(status.st_size, status.st_mtime_ns) for status in statuses], since)
        if mail.folders(copies[role].account.key).get(copies[role].key) == stamp:
            return
    places = {its_role: mail.places(copy.key) for its_role, copy in copies.items()}
    period = Period(since, run.now, frozenset().union(*places.values()))
    messages = _messages(path, role, period)
    if "ImapMail" in path.parts and role != "trash" and not _follow_index(run, path, role, messages, period):
        stamp = ""
    roles_in_use = (its_role for its_role in copies if places[its_role] or its_role == role)
    by_role: dict[Role, dict[str, DiskMail]] = {its_role: {} for its_role in roles_in_use}
    for message in sorted(messages, key=lambda message: message.arrived):
        message_role = message.role or role
        # A deleted message may still have been an answer, but not so a deleted draft or its copy in All Mail.
        if message_role != "unwanted" and not (message.deleted and message_role in ("drafts", "all")):
            by_role.setdefault("trash" if message.deleted else message_role, {})[message.place] = message
    # The folder's own copy has the stamp, so it comes last.
    for its_role, found in sorted(by_role.items(), key=lambda item: (item[0] == role, item[0] != "sent")):
        answered = [place for place, message in found.items() if message.answered]
        copies[its_role].update(run, list(found), partial(_fetch, found), answered, stamp)


def _messages(path: Path, role: Role, period: Period) -> list[DiskMail]:
    """The messages of a folder on disk that the period wants, whatever its format."""
    if path.is_file() and path.suffix.lower() not in SUFFIXES:
        return list(in_mbox(path, period))
    files = list(apple.files_in(path)) if _is_apple_mailbox(path) else message_files(path)
    emlx = [file for file in files if file.endswith(".emlx")]
    others = (file for file in files if not file.endswith(".emlx"))
    return [*apple.in_mailbox(path, role, emlx, period), *in_files(others, period)]


def _is_apple_mailbox(path: Path) -> bool:
    return path.suffix == ".mbox" and path.is_dir() and not is_maildir(path)


def _follow_index(run: Run, path: Path, role: Role, messages: list[DiskMail], period: Period) -> bool:
    """Mark messages as answered or deleted by Thunderbird's index. Returns whether it accounts for all of them."""
    if not messages and role != "inbox":
        return True
    index = Path(f"{path}.msf")
    if (listed := thunderbird.read_index(index)) is None:
        _mark_moved(path, role, messages, period)
        return False
    indexed_at = index.stat().st_mtime
    for message in messages:
        if entry := listed.get(message.id):
            message.answered |= entry.answered
        elif message.id and message.arrived.timestamp() < indexed_at:
            message.deleted = True
    stored, since = {message.id for message in messages}, period.since.timestamp()
    absent = sum(entry.undownloaded_at_seconds >= since for key, entry in listed.items() if key not in stored)
    if role == "inbox" and absent:
        run.warn(
            f"Thunderbird has not downloaded {plural(absent, 'recent message')} of {shown_path(path)}. Under its "
            "Account Settings, Synchronization & Storage, let it keep messages on this computer."
        )
        return False
    return True


def _mark_moved(path: Path, role: Role, messages: list[DiskMail], period: Period) -> None:
    """Mark as deleted the messages that also lie in the archive, the trash or the junk, for want of an index."""
    if role not in ("inbox", "filed"):
        return
    account = Path(*path.parts[: path.parts.index("ImapMail") + 2])
    copies = Counter(message.id for message in messages)
    for place, its_role in folders_under(account).items():
        if place != path and its_role in ("archive", "trash", "unwanted") and not is_mark(place.name):
            copies.subtract(message.id for message in _messages(place, its_role, period))
    for message in messages:
        # One that was moved back stands in the file once more.
        message.deleted |= bool(message.id) and copies[message.id] <= 0


def _fetch(found: dict[str, DiskMail], places: Sequence[str]) -> Iterator[Fetched]:
    """Read the bytes of the messages at those places, without any whose file is gone."""
    for place in places:
        with suppress(FileNotFoundError):  # A mail program renames a file when it is read.
            yield Fetched(place, found[place].read(MESSAGE_BYTES), found[place].arrived)


def _why_unreadable(error: OSError) -> str:
    advice = "Check its permissions."
    if sys.platform == "darwin" and error.errno == errno.EPERM:
        advice = (
            "In System Settings, under Privacy & Security, give Full Disk Access to your terminal and, for scheduled "
            f"runs, to {Path(sys.executable).resolve()}."
        )
    return f"Can't read {error.filename or 'the mail'}: {error.strerror}. {advice}"
