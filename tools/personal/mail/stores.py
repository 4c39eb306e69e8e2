"""Finds the mail folders on disk and the role of each, and brings their copies up to date."""

import errno
import os
import re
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
from tools.personal.mail import apple, stored, thunderbird
from tools.personal.mail.folder import AccountLimits, Fetched, FolderCopy, key_of
from tools.personal.mail.parsing import MESSAGE_BYTES
from tools.personal.mail.roles import Role, is_gmail, is_mark, role_by_name, role_of_folder
from tools.personal.mail.stored import SUFFIXES, DiskMail, Period, is_maildir
from tools.personal.problems import shown_path
from tools.run import Run
from tools.text import plural

_ENDING = re.compile(r"(-\d+)?(\.(mbox|mbx|sbd))?$")  # Thunderbird numbers a file whose name was once taken: INBOX-1.
_HOLDS_SUBFOLDERS = (".sbd", ".mbox")


def folders_at(path: Path) -> dict[Path, Role]:
    """The roles of the folders to read: those in `path`, or `path` itself with the sent mail beside it."""
    try:
        path.stat()
        found = _roles_of_folders_under(path)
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
        found |= _folders_beside(path)
    # Apple Mail's All Mail has its messages' own roles.
    if path in found and found[path] != "sent" and not (found[path] == "all" and _is_apple_mailbox(path)):
        found[path] = "inbox"
    # Without an inbox, as in an export, any folder may be it.
    role_of_filed: Role = "filed" if "inbox" in found.values() else "inbox"
    return {place: role_of_filed if role == "filed" else role for place, role in found.items() if role != "unwanted"}


def update(run: Run, account: AccountLimits, path: Path, since: datetime) -> list[FolderCopy]:
    """Update and return the copies of the folders under `path`. One that can't be read warns, and keeps its copy."""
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
    messages = _messages_in_period(path, role, period)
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


def _messages_in_period(path: Path, role: Role, period: Period) -> list[DiskMail]:
    if path.is_file() and path.suffix.lower() not in SUFFIXES:
        return list(stored.in_mbox(path, period))
    files = list(apple.files_in(path)) if _is_apple_mailbox(path) else stored.message_files(path)
    emlx = [file for file in files if file.endswith(".emlx")]
    others = (file for file in files if not file.endswith(".emlx"))
    return [*apple.in_mailbox(path, role, emlx, period), *stored.in_files(others, period)]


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
    on_disk, since = {message.id for message in messages}, period.since.timestamp()
    absent = sum(entry.undownloaded_at_seconds >= since for key, entry in listed.items() if key not in on_disk)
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
    for place, its_role in _roles_of_folders_under(account).items():
        if place != path and its_role in ("archive", "trash", "unwanted") and not is_mark(place.name):
            copies.subtract(message.id for message in _messages_in_period(place, its_role, period))
    for message in messages:
        # One that was moved back stands in the file once more.
        message.deleted |= bool(message.id) and copies[message.id] <= 0


def _fetch(found: dict[str, DiskMail], places: Sequence[str]) -> Iterator[Fetched]:
    for place in places:
        with suppress(FileNotFoundError):  # A mail program renames a file when it is read.
            yield Fetched(place, found[place].read(MESSAGE_BYTES), found[place].arrived)


def _why_unreadable(error: OSError) -> str:
    advice = "Check its permissions."
    if sys.platform == "darwin" and error.errno == errno.EPERM:
        programs = f"your terminal and, for scheduled runs, to {Path(sys.executable).resolve()}"
        advice = f"In System Settings, under Privacy & Security, give Full Disk Access to {programs}."
    return f"Can't read {error.filename or 'the mail'}: {error.strerror}. {advice}"


def _roles_of_folders_under(path: Path) -> dict[Path, Role]:
    folders = {place: _path_with_name(place, path) for place in _mail_folders(path)}
    # An account is what holds an inbox, the top of a Maildir, or `path` if mail lies right in it.
    accounts = {folder.parent for folder in folders.values() if role_by_name(_shown_name(folder.name)) == "inbox"}
    accounts |= {place for place in folders if place.name.lstrip(".").lower() == "maildir"}
    accounts |= {path for folder in folders.values() if path in (folder, folder.parent)}
    accounts |= {place.parent for place in folders if place.name.startswith(".") and place != path}
    accounts = {account for account in accounts if account.is_relative_to(path)}
    return {place: _role_in_account(folder, path, accounts) for place, folder in folders.items()}


def _folders_beside(path: Path) -> dict[Path, Role]:
    """The roles of the folders beside `path` that are read with it: sent mail, and Apple Mail's All Mail."""
    found: dict[Path, Role] = {}
    with suppress(OSError):
        for near in path.parent.iterdir():
            name = _shown_name(near.name)
            if role_of_folder(name) in ("sent", "inbox") or is_gmail(name):
                for place in _mail_folders(near):
                    role = _role_in_account(_path_with_name(place, near), path.parent, {path.parent})
                    if role == "sent" or (role == "all" and near.suffix == ".mbox"):
                        found[place] = role
    return found


def _mail_folders(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        if path.suffix.lower() in SUFFIXES or _is_mbox(path):
            yield path
        return
    with os.scandir(path) as entries:
        names = sorted(entry.name for entry in entries)
    if path.suffix == ".mbox" and "mbox" not in names:
        yield path
        names = [name for name in names if name.endswith(".mbox")]
    elif is_maildir(path):
        yield path
        names = [name for name in names if name not in ("cur", "new", "tmp")]
    elif any(name.lower().endswith(SUFFIXES) for name in names):
        yield path
    for inner in (path / name for name in names if not name.lower().endswith(SUFFIXES)):
        if not (inner.name.startswith(".") or inner.is_symlink()) or is_maildir(inner):
            try:
                yield from _mail_folders(inner)
            except OSError:
                yield inner  # Reading it names the cause, and the other folders are still read.


def _is_mbox(path: Path) -> bool:
    if not path.is_file():
        return False
    if path.stat().st_size:
        return stored.starts_as_mbox(path)
    return path.suffix == ".mbox" or bool(role_by_name(_shown_name(path.name)))


def _path_with_name(place: Path, top: Path) -> Path:
    """The path that has the folder's name. Apple Mail exports the folder Work as the file Work.mbox/mbox."""
    return place.parent if place.name == "mbox" and place.parent.suffix == ".mbox" and place != top else place


def _role_in_account(folder: Path, top: Path, accounts: set[Path]) -> Role:
    """A folder's role by its name within one of the `accounts`' directories. `top` is the path that the user named."""
    above = [parent for parent in (folder, *folder.parents) if parent in accounts]
    if folder == top or not above:
        above = [next(parent for parent in folder.parents if not (parent.is_relative_to(top) and _is_in_name(parent)))]
    names = ["/".join(map(_shown_name, folder.relative_to(account).parts)) for account in above]
    outermost = role_of_folder(names[-1])
    # One account may lie within another, but Archive/INBOX and Other Users/bob/INBOX begin none.
    if outermost != "filed" or above[0].suffix in _HOLDS_SUBFOLDERS:
        return outermost
    return role_of_folder(names[0]) if names[0] else "inbox"


def _is_in_name(path: Path) -> bool:
    """Whether the directory is a level of a mail folder's name, and not just a place where mail is kept."""
    name = _shown_name(path.name)
    return path.suffix in _HOLDS_SUBFOLDERS or is_maildir(path) or is_gmail(name) or bool(role_by_name(name))


def _shown_name(file_name: str) -> str:
    """A folder's name as the user sees it: without its file's ending, and decoded from IMAP's UTF-7."""
    name = _ENDING.sub("", file_name)
    if re.search(r"&[\w+,]{3,}-", name):
        from imapclient import imap_utf7

        with suppress(ValueError):
            return str(imap_utf7.decode(name.encode()))
    return name
