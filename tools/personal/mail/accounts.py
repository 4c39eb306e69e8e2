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
from tools.personal.mail.folder import OPEN_ROLES, AccountLimits, FolderCopy, OutOfTime, key_of
from tools.personal.mail.merging import aliases_of, likeliest_address, messages_in, with_direction
from tools.personal.problems import shown_path
from tools.run import Run
from tools.text import plural

SHARE_OF_DEADLINE = 0.4
PATIENCE_SECONDS = 120  # for a caller that needs mail only on the side


@dataclass(frozen=True)
class Mailbox:
    """The messages of all accounts, and in `me` the user's own addresses."""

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
        """The source at a path or an IMAP address. `named` are the accounts on the command line."""
        if isinstance(place, Path):
            return cls(shown_path(place), place)
        login = Login.of("IMAP", place, run.settings.mail.accounts, named)
        return cls(str(login), place, login)

    @property
    def folder(self) -> str:
        """The folder that the end of an IMAP address names. Empty for the whole account."""
        return unquote(urlsplit(str(self.place)).path).strip("/")

    def update(self, run: Run, account: AccountLimits, since: datetime) -> list[FolderCopy]:
        """Fetch the mail since that time into memory, and return the copies of the account's folders."""
        if self.login:
            from tools.personal.mail import imap

            with imap.connection_with_deadline(self.login, account) as client:
                copies = imap.update(run, account, self.login, client, since, self.folder)
        else:
            copies = stores.update(run, account, Path(self.place), since)
        mail.keep_folders(account.key, [copy.key for copy in copies])
        return copies


def read_mailbox(
    run: Run, named: list[str] | None = None, *, fresh_for: timedelta = timedelta(), looks_back: bool = False
) -> Mailbox:
    """Fetch new mail, and return the mail of 30 days or, where it `looks_back`, of 90 days and all that is held.

    `named` accounts replace those of the settings. A server that was read whole within `fresh_for` is not asked again.
    One that fails gives its last copy, with a warning.
    """
    account_texts = list(dict.fromkeys(named or run.settings.mail.accounts))
    midnight = run.now.replace(hour=0, minute=0, second=0, microsecond=0)
    text_since, held = (midnight - mail.LOOK_BACK, mail.held()) if looks_back else (midnight - mail.KEEP, {})
    # After a long pause, the answer to a held message may be older than the rest.
    since = min([text_since, *(confirmed - mail.SPARE for confirmed in held.values())])
    seconds = run.settings.deadline_minutes * 60 * SHARE_OF_DEADLINE
    stops_at = time.monotonic() + (min(seconds, PATIENCE_SECONDS) if fresh_for else seconds)
    keys: list[str] = []
    run_for_gaps, me = replace(run, warnings=[]), {address.lower() for address in run.settings.me}
    updated: dict[str, tuple[_Source, list[FolderCopy]]] = {}
    for text in account_texts:
        place = _path_or_address(run, text, is_typed=bool(named))
        # A slow server leaves the accounts after it their share of the time.
        share = (stops_at - time.monotonic()) / (len(account_texts) - len(keys))
        account = AccountLimits(key_of(str(place)), text_since, held, time.monotonic() + share)
        keys.append(account.key)
        last = mail.last_reading(account.key)
        try:
            source = _Source.of(run, place, named or ())
            me |= {source.login.user.lower()} if source.login else set()
            if not (source.login and last and last.is_current and timedelta() <= run.now - last.at < fresh_for):
                updated[account.key] = source, _update_account(run_for_gaps, source, account, since)
        except DaybreakError as error:
            known_at = last and f"{last.at.astimezone(run.settings.zone):%Y-%m-%d %H:%M}"
            state = f"Its copy of {known_at} is used." if last else "Its mail has not been read, or only in part."
            run_for_gaps.warn(f"{error} {state}")
    copies = mail.copies(keys, since, with_held=looks_back)
    if run.rehearsal:
        copies = [copy for copy in copies if copy.mail.sent <= midnight + timedelta(days=1)]
    for key, (source, folders) in updated.items():
        _note_missing_folders(run_for_gaps, source, folders, [copy for copy in copies if copy.account == key])
    for gap in run_for_gaps.warnings:
        run.warn(gap)
    was_read = bool(copies) or any(map(mail.last_reading, keys))
    return replace(_mailbox_of(copies, me), was_read=was_read, gaps=tuple(run_for_gaps.warnings), accounts=tuple(keys))


def check_account(text: str, run: Run) -> str:
    """Try an account without fetching mail, and return a line on its folders. Raises DaybreakError if it fails."""
    source = _Source.of(run, _path_or_address(run, text, is_typed=False))
    if source.login:
        from tools.personal.mail.imap import folders_of
        from tools.personal.mail.imap_login import logged_in

        with logged_in(source.login) as client:
            roles = list(folders_of(client, source.login, source.folder).values())
    else:
        roles = list(stores.folders_at(Path(source.place)).values())
    _say_if_no_sent_mail(run, source.name, roles)
    return f"{source.name}, with {plural(len(roles), 'folder')} to read"


def _path_or_address(run: Run, text: str, *, is_typed: bool) -> Path | str:
    """Where an account lies. A typed path starts at the working folder, and one of the settings at the home."""
    if is_address(text):
        return text.strip()
    return typed_path(text).absolute() if is_typed else run.settings.path(text)


def _update_account(run: Run, source: _Source, account: AccountLimits, since: datetime) -> list[FolderCopy]:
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


def _mailbox_of(copies: list[mail.StoredCopy], named: set[str]) -> Mailbox:
    """The mailbox that the stored copies make up. `named` holds the user's known addresses and user names."""
    found = messages_in(copies)
    addresses = {address for address in named if "@" in address} or likeliest_address(found)
    aliases = aliases_of(addresses, found)
    has_sent_folder = any(copy.role == "sent" for copy in copies)
    kept: list[Mail] = []
    deleted: list[Mail] = []
    for message in found:
        if directed := with_direction(addresses, aliases, message, has_sent_folder=has_sent_folder):
            (deleted if message.roles_ever == {"trash"} else kept).append(directed)
    return Mailbox(kept, frozenset(addresses | aliases), was_read=True, deleted=deleted)


def _note_missing_folders(run: Run, source: _Source, folders: list[FolderCopy], copies: list[mail.StoredCopy]) -> None:
    """Warn where an account seems to lack its sent mail or its inbox. A server's INBOX is never in doubt."""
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
