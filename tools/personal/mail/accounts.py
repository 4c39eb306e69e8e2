"""The user's recent mail, from the accounts that the settings or the command line name."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import unquote, urlsplit

from memory import mail
from memory.errors import DaybreakError
from memory.message import Address, Mail
from memory.secrets import is_address
from tools.files import typed_path
from tools.personal.logins import Login
from tools.personal.mail import stores
from tools.personal.mail.folder import OPEN_ROLES, Account, FolderCopy, OutOfTime, key_of
from tools.personal.mail.merging import aliases_of, likeliest_address, messages_in, with_direction
from tools.personal.problems import shown_path
from tools.run import Run
from tools.text import plural

SHARE_OF_DEADLINE = 0.4
PATIENCE_SECONDS = 120  # for a caller that needs mail only on the side


@dataclass(frozen=True)
class Mailbox:
    messages: list[Mail]
    """Oldest first, each once, without spam and drafts. Those that the user wrote are `outgoing`."""
    me: frozenset[str]
    was_read: bool
    """Whether any account could be read, now or earlier."""
    gaps: tuple[str, ...] = ()
    """A sentence for each account or folder that is unread, half read or out of date."""
    deleted: list[Mail] = field(default_factory=list)
    """The headers of what lies in the trash, which may have been an answer."""
    accounts: tuple[str, ...] = ()
    """The keys in memory of the accounts that it is from."""

    @property
    def contacts(self) -> set[Address]:
        """The people whom the user has written to."""
        return {recipient for message in self.messages if message.outgoing for recipient in message.recipients}


@dataclass(frozen=True)
class _Source:
    """A folder on disk, or an account on a server with the folder that its address may name."""

    name: str
    place: Path | str
    login: Login | None = None

    @classmethod
    def of(cls, run: Run, place: Path | str, named: Sequence[str] = ()) -> "_Source":
        if isinstance(place, Path):
            return cls(shown_path(place), place)
        login = Login.of("IMAP", place, run.settings.mail.accounts, named)
        return cls(str(login), place, login)

    @property
    def folder(self) -> str:
        return unquote(urlsplit(str(self.place)).path).strip("/")

    def update(self, run: Run, account: Account, since: datetime) -> list[FolderCopy]:
        if self.login:
            from tools.personal.mail import imap

            with imap.in_time(self.login, account) as client:
                copies = imap.update(run, account, self.login, client, since, self.folder)
        else:
            copies = stores.update(run, account, Path(self.place), since)
        mail.keep_folders(account.key, [copy.key for copy in copies])
        return copies


def read_mailbox(
    run: Run, named: list[str] | None = None, *, fresh_for: timedelta = timedelta(), looks_back: bool = False
) -> Mailbox:
    """The mail of the last 30 days or, where it `looks_back`, of 90 days and all that is held.

    A server that was read whole within `fresh_for` is not asked again. One that fails gives its last copy.
    """
    texts = list(dict.fromkeys(named or run.settings.mail.accounts))
    midnight = run.now.replace(hour=0, minute=0, second=0, microsecond=0)
    text_since, held = (midnight - mail.LOOK_BACK, mail.held()) if looks_back else (midnight - mail.KEEP, {})
    # After a long pause, the answer to a held message may be older than the rest.
    since = min([text_since, *(confirmed - mail.SPARE for confirmed in held.values())])
    seconds = run.settings.deadline_minutes * 60 * SHARE_OF_DEADLINE
    stops_at = time.monotonic() + (min(seconds, PATIENCE_SECONDS) if fresh_for else seconds)
    keys: list[str] = []
    reading, me = replace(run, warnings=[]), {address.lower() for address in run.settings.me}
    updated: dict[str, tuple[_Source, list[FolderCopy]]] = {}
    for text in texts:
        place = text.strip() if is_address(text) else typed_path(text).absolute() if named else run.settings.path(text)
        # A slow server leaves the accounts after it their share of the time.
        share = (stops_at - time.monotonic()) / (len(texts) - len(keys))
        account = Account(key_of(str(place)), text_since, held, time.monotonic() + share)
        keys.append(account.key)
        last = mail.last_reading(account.key)
        try:
            source = _Source.of(run, place, named or ())
            me |= {source.login.user.lower()} if source.login else set()
            if not (source.login and last and last.is_current and timedelta() <= run.now - last.at < fresh_for):
                updated[account.key] = source, _update(reading, source, account, since)
        except DaybreakError as error:
            known_at = last and f"{last.at.astimezone(run.settings.zone):%Y-%m-%d %H:%M}"
            state = f"Its copy of {known_at} is used." if last else "Its mail has not been read, or only in part."
            reading.warn(f"{error} {state}")
    copies = mail.copies(keys, since, with_held=looks_back)
    if run.rehearsal:
        copies = [copy for copy in copies if copy.mail.sent <= midnight + timedelta(days=1)]
    for key, (source, folders) in updated.items():
        _name_missing_folders(reading, source, folders, [copy for copy in copies if copy.account == key])
    for gap in reading.warnings:
        run.warn(gap)
    was_read = bool(copies) or any(map(mail.last_reading, keys))
    return replace(_merged(copies, me), was_read=was_read, gaps=tuple(reading.warnings), accounts=tuple(keys))


def check_account(text: str, run: Run) -> str:
    """A line on the account and its folders, without fetching a message. Raises DaybreakError if it can't be read."""
    source = _Source.of(run, text.strip() if is_address(text) else run.settings.path(text))
    if source.login:
        from tools.personal.mail.imap import folders_of
        from tools.personal.mail.imap_login import logged_in

        with logged_in(source.login) as client:
            roles = list(folders_of(client, source.login, source.folder).values())
    else:
        roles = list(stores.folders_at(Path(source.place)).values())
    _say_if_no_sent_mail(run, source.name, roles)
    return f"{source.name}, with {plural(len(roles), 'folder')} to read"


def _update(run: Run, source: _Source, account: Account, since: datetime) -> list[FolderCopy]:
    """Update the account's folders, and record it as read if none failed."""
    earlier_gaps = len(run.warnings)
    mail.begin_reading(account.key)
    try:
        folders = source.update(run, account, since)
        # A held message that was moved or renumbered is too old to have been seen in its new place.
        if account.held and (mislaid := mail.oldest_mislaid(account.key)) and mislaid < since:
            folders = source.update(run, account, mislaid - mail.SPARE)
    except OutOfTime:
        raise DaybreakError(f"There was not time to read all of {source.name}. The next run goes on with it.") from None
    if len(run.warnings) == earlier_gaps:
        mail.finish_reading(account.key)
    return folders


def _merged(copies: list[mail.Copy], named: set[str]) -> Mailbox:
    found = messages_in(copies)
    own = {address for address in named if "@" in address} or likeliest_address(found)
    aliases = aliases_of(own, found)
    has_sent_folder = any(copy.role == "sent" for copy in copies)
    kept: list[Mail] = []
    deleted: list[Mail] = []
    for message in found:
        if seen := with_direction(own, aliases, message, has_sent_folder=has_sent_folder):
            (deleted if message.roles_ever == {"trash"} else kept).append(seen)
    return Mailbox(kept, frozenset(own | aliases), was_read=True, deleted=deleted)


def _name_missing_folders(run: Run, source: _Source, folders: list[FolderCopy], copies: list[mail.Copy]) -> None:
    """Say where an account seems to lack its sent mail or its inbox. A server's INBOX is never in doubt."""
    roles = {copy.role for copy in copies}
    _say_if_no_sent_mail(run, source.name, roles | {folder.role for folder in folders})
    sent = {copy.mail.id for copy in copies if copy.role in ("sent", "drafts")}
    received_in = {copy.role for copy in copies if copy.is_present and copy.mail.id not in sent}
    if not source.login and received_in & {"all", "archive"} and not roles.intersection(OPEN_ROLES):
        # All Mail alone is how some programs keep Gmail. An archive alone may be the work of a tidy user.
        (run.warn if "all" in received_in else run.hint)(
            f"{source.name} has recent mail, but none in an inbox, so none of it is listed. "
            "If your inbox is not empty, read this account by IMAP."
        )


def _say_if_no_sent_mail(run: Run, name: str, roles: Collection[str]) -> None:
    if "sent" not in roles:
        run.hint(f"No folder of sent mail was found for {name}, so mail that you have answered may be listed.")
