"""The user's recent mail, from the accounts that the settings or the command line name."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from memory import mail
from memory.errors import DaybreakError
from memory.message import Mail
from memory.secrets import redact
from tools.files import typed_path
from tools.personal.logins import Login
from tools.personal.mail import stores
from tools.personal.mail.folder import key_of
from tools.personal.mail.roles import Role
from tools.personal.problems import shown_path
from tools.run import Run
from tools.text import plural

_OWN_DELIVERY = re.compile(r"Daybreak \d{4}-\d\d-\d\d: ")


@dataclass(frozen=True)
class Mailbox:
    messages: list[Mail]
    """Oldest first, each once, without spam. Those that the user wrote are `outgoing`."""
    me: frozenset[str]
    was_read: bool
    """Whether any account could be read, now or earlier."""
    gaps: tuple[str, ...] = ()
    """A sentence for each account or folder that is unread, half read or out of date."""


def read_mailbox(run: Run, named: list[str] | None = None, *, fresh_for: timedelta = timedelta()) -> Mailbox:
    """A server that was read within `fresh_for` is not asked again. One that fails gives its last copy."""
    places = named or run.settings.mail.accounts
    midnight = datetime.combine(run.today, time.min, run.settings.zone)
    gaps, keys, me = [], [], {address.lower() for address in run.settings.me}
    for text in dict.fromkeys(places):
        place = text.strip() if "://" in text else typed_path(text).absolute() if named else run.settings.path(text)
        keys.append(key_of(str(place)))
        try:
            if isinstance(place, str):
                me.add(_login(place, places).user.lower())
            _update(run, keys[-1], place, places, midnight - mail.KEEP, fresh_for)
        except DaybreakError as error:
            read_at = _last_read(keys[-1])
            copy = f" Its copy of {read_at.astimezone(run.settings.zone):%Y-%m-%d %H:%M} is used." if read_at else ""
            run.warn(f"{error}{copy}")
            gaps.append(redact(f"{error}{copy}"))
    # A sender's clock may be ahead.
    found = mail.between(keys, midnight - mail.KEEP, midnight + timedelta(days=1 if run.rehearsal else 2))
    me = _own_addresses({address for address in me if "@" in address}, found)
    return Mailbox(_each_once(found, me), frozenset(me), any(map(mail.folders, keys)), tuple(gaps))


def check_account(text: str, run: Run) -> str:
    """What it holds, or why it can't be read. No message is fetched."""
    if "://" in text:
        from tools.personal.mail.imap import folders_of

        name = str(_login(text, run.settings.mail.accounts))
        with _connected(text, run.settings.mail.accounts) as client:
            roles = list(folders_of(client).values())
    else:
        name, roles = shown_path(run.settings.path(text)), list(stores.folders_at(run.settings.path(text)).values())
    _say_if_no_sent_mail(run, name, roles)
    return f"{name}, with {plural(len(roles), 'folder')} to read"


def _update(run: Run, key: str, place: str | Path, accounts: list[str], since: datetime, fresh_for: timedelta) -> None:
    if isinstance(place, Path):
        name, copies = shown_path(place), stores.update(run, key, place, since)
    elif fresh_for and (read_at := _last_read(key)) and timedelta() <= run.now - read_at < fresh_for:
        return
    else:
        from tools.personal.mail import imap

        login = _login(place, accounts)
        with _connected(place, accounts) as client:
            name, copies = str(login), imap.update(run, key, login, client, since.date())
    mail.keep_folders(key, [copy.key for copy in copies])
    if not any(one.outgoing for one in mail.between([key], since, since + 2 * mail.KEEP) if len(copies) == 1):
        _say_if_no_sent_mail(run, name, [copy.role for copy in copies])


def _login(url: str, accounts: list[str]) -> Login:
    if not re.match(r"(?i)\s*imaps?://", url):
        raise DaybreakError("A mail account's address starts with imaps://, or with imap:// for STARTTLS.")
    return Login.of("IMAP", url, [account for account in accounts if "://" in account])


def _connected(url: str, accounts: list[str]) -> AbstractContextManager[Any]:
    from tools.personal.mail.imap_login import logged_in

    return logged_in(_login(url, accounts), starttls=url.strip().lower().startswith("imap:"))


def _say_if_no_sent_mail(run: Run, name: str, roles: Iterable[Role]) -> None:
    if "sent" not in roles:
        run.hint(f"No folder of sent mail was found for {name}, so mail that you have answered may be listed.")


def _last_read(account: str) -> datetime | None:
    return min((folder.read_at for folder in mail.folders(account).values()), default=None)


def _own_addresses(named: set[str], found: list[Mail]) -> set[str]:
    """Those named and those that the sent mail is from; else the one that most mail is to."""
    own = named | {one.sender.address for one in found if one.outgoing and one.sender.address}
    received = Counter(to.address for one in found for to in one.to)
    return own or {address for address, _ in received.most_common(1)}


def _each_once(found: list[Mail], me: set[str]) -> list[Mail]:
    """Of a message's copies, one that is still in the inbox counts."""
    answered = {one.id for one in found if one.answered}
    best = {one.id: one for one in sorted(found, key=lambda one: (not one.archived, bool(one.text)))}
    return [
        replace(one, outgoing=one.outgoing or one.sender.address in me, answered=one.id in answered)
        for one in sorted(best.values(), key=lambda one: one.sent)
        if one.kind != "spam" and not _OWN_DELIVERY.match(one.subject)
    ]
