"""The user's recent mail, from the accounts that the settings or the command line name, with its copies merged."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from memory import mail
from memory.errors import DaybreakError
from memory.mail import StoredCopy
from memory.message import Address, Mail
from memory.secrets import is_address
from tools.files import typed_path
from tools.personal.logins import Login
from tools.personal.mail import stores
from tools.personal.mail.folder import OPEN_ROLES, AccountLimits, FolderCopy, OutOfTime, key_of
from tools.personal.problems import shown_path
from tools.run import Run
from tools.text import plural

SHARE_OF_DEADLINE = 0.4
PATIENCE_SECONDS = 120  # for a caller that needs mail only on the side
SENT_PER_RECEIVED = 3  # An address of the user's may also have written to the user, but seldom.
_OWN_DELIVERY = re.compile(r"Daybreak \d{4}-\d\d-\d\d: ")  # the subject of Daybreak's own reports


@dataclass(frozen=True)
class Mailbox:
    messages: list[Mail]  # Of all accounts, oldest first, without spam and drafts. The user's own are `outgoing`.
    me: frozenset[str]  # the user's own addresses
    was_read: bool  # whether any account could be read, now or earlier
    gaps: tuple[str, ...] = ()  # a sentence for each account or folder that is unread, half read or out of date
    deleted: list[Mail] = field(default_factory=list)  # the headers of the trash, which may hold an answer
    accounts: tuple[str, ...] = ()  # the keys in memory of the accounts that it is from

    @property
    def contacts(self) -> set[Address]:
        """The people whom the user has written to."""
        return {recipient for message in self.messages if message.outgoing for recipient in message.recipients}


class _Source:
    """A folder on disk, or an account on a server with the `folder` that the end of its address may name."""

    def __init__(self, run: Run, place: Path | str, named: Sequence[str] = ()) -> None:
        self.login = Login.of("IMAP", place, run.settings.mail.accounts, named) if isinstance(place, str) else None
        self.place, self.name = place, str(self.login or shown_path(Path(place)))
        self.folder = unquote(urlsplit(str(place)).path).strip("/") if self.login else ""

    def update(self, run: Run, account: AccountLimits, since: datetime) -> list[FolderCopy]:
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
            source = _Source(run, place, named or ())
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
    source = _Source(run, _path_or_address(run, text, is_typed=False))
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


def _mailbox_of(copies: list[StoredCopy], known: set[str]) -> Mailbox:
    by_id = defaultdict(list)
    for copy in copies:
        by_id[copy.mail.id].append(copy)
    merged = sorted(map(_merged, by_id.values()), key=lambda message: message.mail.sent)
    found = [each for each in merged if each.mail.kind != "spam" and not _OWN_DELIVERY.match(each.mail.subject)]
    addresses = {address for address in known if "@" in address} or _likeliest_address(found)
    aliases = _aliases_of(addresses, found)
    has_sent_folder = any(copy.role == "sent" for copy in copies)
    kept: list[Mail] = []
    deleted: list[Mail] = []
    for message in found:
        if directed := _with_direction(addresses, aliases, message, has_sent_folder=has_sent_folder):
            (deleted if message.roles_ever == {"trash"} else kept).append(directed)
    return Mailbox(kept, frozenset(addresses | aliases), was_read=True, deleted=deleted)


def _note_missing_folders(run: Run, source: _Source, folders: list[FolderCopy], copies: list[StoredCopy]) -> None:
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


class _MergedMessage(NamedTuple):
    mail: Mail  # the fullest of its copies
    roles_now: set[str]  # of the folders that hold it
    roles_ever: set[str]

    @property
    def is_open(self) -> bool:
        """Whether it lies in the inbox, or is filed and not archived. In Gmail, archiving leaves its labels on."""
        was_archived = "archive" in self.roles_now or ("all" in self.roles_now and "inbox" in self.roles_ever)
        return "inbox" in self.roles_now or ("filed" in self.roles_now and not was_archived)


def _merged(copies: list[StoredCopy]) -> _MergedMessage:
    best = max(copies, key=lambda c: (c.is_present, not c.mail.archived, bool(c.mail.text), c.role == "sent"))
    fullest = replace(best.mail, answered=True) if any(copy.mail.answered for copy in copies) else best.mail
    roles_now = {copy.role for copy in copies if copy.is_present}
    return _MergedMessage(fullest, roles_now, {copy.role for copy in copies})


def _likeliest_address(messages: list[_MergedMessage]) -> set[str]:
    """The address that most personal mail is to or, among sent mail, from: a set of one, or empty without mail."""
    received = (message.mail for message in messages if message.roles_ever != {"sent"} and message.mail.kind != "list")
    uses = Counter(address for mail in received for address in mail.recipient_addresses)
    uses.update(message.mail.sender.address for message in messages if "sent" in message.roles_ever)
    return {address for address, _ in uses.most_common(1) if address}


def _aliases_of(known: set[str], messages: list[_MergedMessage]) -> set[str]:
    """The user's further addresses, inferred from the senders of the sent mail. `known` are the others."""
    # Someone else's message may lie among the sent mail too. It is to the user, or its sender also writes to the user.
    sent = (message.mail for message in messages if "sent" in message.roles_ever)
    received = (message.mail for message in messages if "sent" not in message.roles_ever and not message.mail.reply_to)
    to_others = Counter(mail.sender.address for mail in sent if not known & mail.recipient_addresses)
    to_user = Counter(mail.sender.address for mail in received if known & mail.recipient_addresses)
    return {address for address, count in to_others.items() if address and count > SENT_PER_RECEIVED * to_user[address]}


def _with_direction(
    known: set[str], aliases: set[str], message: _MergedMessage, *, has_sent_folder: bool
) -> Mail | None:
    """The message with `outgoing` and `archived` set, or None for a draft. `known` are the user's stated addresses."""
    mail, roles_ever, me = message.mail, message.roles_ever, known | aliases
    # An alias is only inferred, so what it writes to the user is never hidden.
    is_mine = mail.sender.address in (known if known & mail.recipient_addresses and "sent" not in roles_ever else me)
    if "sent" in roles_ever:
        is_mine |= not mail.sender.address
    else:
        # Gmail keeps drafts in All Mail, unflagged, and any program may leave a discarded one in the trash.
        is_kept = bool(roles_ever & {"inbox", "filed"}) or "archive" in message.roles_now
        is_kept |= "all" in message.roles_now and not has_sent_folder
        if (is_mine and ("drafts" in roles_ever or not is_kept)) or roles_ever == {"drafts"}:
            return None
        # A contact form writes in the user's name, with the visitor as Reply-To.
        is_mine &= not (mail.reply_to and mail.reply_to not in me and me & mail.recipient_addresses)
    archived = mail.archived or not (is_mine or message.is_open)
    is_unchanged = (is_mine, archived) == (mail.outgoing, mail.archived)
    return mail if is_unchanged else replace(mail, outgoing=is_mine, archived=archived)
