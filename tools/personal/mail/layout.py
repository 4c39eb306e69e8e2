"""Finds the mail folders under a path, and the role of each."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tools.personal.mail.roles import Role, is_gmail, role_by_name, role_of_folder
from tools.personal.mail.stored import SUFFIXES, is_maildir, starts_as_mbox

# Thunderbird numbers a file whose name was once taken: INBOX-1.
_ENDING = re.compile(r"(-\d+)?(\.(mbox|mbx|sbd))?$")
_HOLDS_SUBFOLDERS = (".sbd", ".mbox")


def folders_under(path: Path) -> dict[Path, Role]:
    """The role of each mbox file, Maildir, mailbox of Apple Mail and folder of message files."""
    folders = {place: _path_with_name(place, path) for place in _mail_folders(path)}
    # An account is what holds an inbox, the top of a Maildir, or `path` if mail lies right in it.
    accounts = {folder.parent for folder in folders.values() if role_by_name(_shown_name(folder.name)) == "inbox"}
    accounts |= {place for place in folders if place.name.lstrip(".").lower() == "maildir"}
    accounts |= {path for folder in folders.values() if path in (folder, folder.parent)}
    accounts |= {place.parent for place in folders if place.name.startswith(".") and place != path}
    accounts = {account for account in accounts if account.is_relative_to(path)}
    return {place: _role_in_account(folder, path, accounts) for place, folder in folders.items()}


def folders_beside(path: Path) -> dict[Path, Role]:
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
    """The mail folders at and under a path: mbox files, Maildirs, Apple's mailboxes and folders of messages."""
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
    """Whether the file begins as an mbox does, or is empty and named as a mail folder."""
    if not path.is_file():
        return False
    return (
        starts_as_mbox(path)
        if path.stat().st_size
        else path.suffix == ".mbox" or bool(role_by_name(_shown_name(path.name)))
    )


def _path_with_name(place: Path, top: Path) -> Path:
    """The path that has the folder's name. Apple Mail exports the folder Work as the file Work.mbox/mbox."""
    return place.parent if place.name == "mbox" and place.parent.suffix == ".mbox" and place != top else place


def _role_in_account(folder: Path, top: Path, accounts: set[Path]) -> Role:
    """A folder's role, by its name within its account. `top` is the path that the user named.

    `accounts` are the directories that seem to be the top of an account.
    """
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
