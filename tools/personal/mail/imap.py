"""Reads an IMAP account. Folders are opened with EXAMINE and messages fetched with PEEK, so no flag can change."""

import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from imaplib import IMAP4
from queue import Empty, SimpleQueue

from imapclient import IMAPClient

from memory import mail
from memory.errors import DaybreakError
from tools.personal.logins import Login
from tools.personal.mail.folder import LARGE_BYTES, AccountLimits, Fetched, FolderCopy, OutOfTime
from tools.personal.mail.imap_login import logged_in
from tools.personal.mail.parsing import MESSAGE_BYTES
from tools.personal.mail.roles import Role, role_of_folder
from tools.personal.mail.stored import Period, arrival, head_of
from tools.run import Run

UIDS_A_COMMAND = 500  # Servers limit a command's length.
# Were the run to end early, answered mail must not pass for unanswered, nor a draft for an answer.
_ORDER: list[Role] = ["sent", "inbox", "filed", "drafts", "archive", "all", "trash"]


def folders_of(client: IMAPClient, login: Login, named: str = "") -> dict[str, Role]:
    """The roles of the user's own folders, in the order to read them. A `named` folder stands in for the inbox."""
    spaces = client.namespace() if client.has_capability("NAMESPACE") else ()
    of_others = tuple(prefix for space in spaces[1:] for prefix, _ in space or () if prefix)
    found: dict[str, Role] = {"INBOX": "inbox"}
    flagged_sent, chosen = set(), set()
    for raw_flags, delimiter, name in client.list_folders():
        flags, path = {flag.decode().lower() for flag in raw_flags}, name.replace((delimiter or b"/").decode(), "/")
        if flags & {r"\noselect", r"\nonexistent"}:
            continue
        if named.lower() in (name.lower(), path.lower(), path.lower().removeprefix("inbox/")):
            chosen.add(name)
        if name.upper() != "INBOX" and not f"{name}{(delimiter or b'').decode()}".startswith(of_others):
            found[name] = role_of_folder(path, flags)
            flagged_sent |= {name} if r"\sent" in flags else set()
    if flagged_sent:
        found |= {name: "filed" for name, role in found.items() if role == "sent" and name not in flagged_sent}
    if named and not chosen:
        raise DaybreakError(f"{login} has no folder {named!r}. Check the end of the account's address.")
    if named:
        # Like the trash, the other folders only show who has answered.
        found |= {name: "trash" for name, role in found.items() if role in ("inbox", "filed")}
        found |= dict.fromkeys(chosen, "inbox")
    return {name: role for role in _ORDER for name in found if found[name] == role}


@contextmanager
def connection_with_deadline(login: Login, account: AccountLimits) -> Iterator[IMAPClient]:
    """A logged-in connection that is cut, with OutOfTime, when the account's time is up."""
    # A socket's timeout never ends a server that sends a little at a time.
    opened: SimpleQueue[IMAPClient | Exception] = SimpleQueue()

    def connect() -> None:
        try:
            opened.put(stack.enter_context(logged_in(login)))
        except Exception as error:
            opened.put(error)

    def cut(client: IMAPClient) -> None:
        with suppress(OSError):
            socket.socket.shutdown(client.socket(), socket.SHUT_RDWR)

    try:
        with ExitStack() as stack:
            threading.Thread(target=connect, daemon=True).start()
            if isinstance(client := opened.get(timeout=account.seconds_left), Exception):
                raise client
            timer = threading.Timer(account.seconds_left, cut, [client])
            stack.callback(timer.cancel)
            timer.start()
            yield client
    except (DaybreakError, Empty):
        if account.seconds_left:
            raise
        raise OutOfTime from None


def update(
    run: Run, account: AccountLimits, login: Login, client: IMAPClient, since: datetime, named: str = ""
) -> list[FolderCopy]:
    """Update and return the copies of the account's folders: first the recent mail of all, then the older."""
    roles = folders_of(client, login, named)
    folders = [_Folder(run, client, name, FolderCopy(account, f"{name} of {login}", roles[name])) for name in roles]
    unfinished = []
    for folder in folders:
        with _warning_on_refusal(folder):
            folder.list_since(since)
            if not folder.read_recent():
                unfinished.append(folder)
    for folder in unfinished:
        with _warning_on_refusal(folder):
            folder.read_older()
    return [folder.copy for folder in folders]


@dataclass
class _Folder:
    run: Run
    client: IMAPClient
    name: str
    copy: FolderCopy
    validity: int = 0
    saved: dict[str, datetime] = field(default_factory=dict)  # the server's time for each place, oldest first
    answered: list[str] = field(default_factory=list)

    def list_since(self, since: datetime) -> None:
        """Fill `saved` and `answered` with the messages that arrived since then, and those known from earlier runs."""
        self.validity, known = self._select_for_validity(), mail.places(self.copy.key)
        uids = {_uid(place) for place in known if place.startswith(f"{self.validity}:")}
        if len(uids) < len(known):
            self.run.hint(f"The server has renumbered {self.copy.name} (a new UIDVALIDITY), so it was read again.")
        wanted = sorted(uids.union(self.client.search(["SINCE", since.date()])))
        ignored = {rb"\deleted"} if self.copy.role == "drafts" else {rb"\deleted", rb"\draft"}
        for start in range(0, len(wanted), UIDS_A_COMMAND):
            batch = wanted[start : start + UIDS_A_COMMAND]
            for uid, parts in self.client.fetch(batch, ["FLAGS", "INTERNALDATE"]).items():
                flags, place = {flag.lower() for flag in parts.get(b"FLAGS", ())}, f"{self.validity}:{uid}"
                if not flags & ignored:
                    self.saved[place] = parts.get(b"INTERNALDATE") or datetime.now(UTC)
                    self.answered += [place] if rb"\answered" in flags else []
        self.saved = dict(sorted(self.saved.items(), key=lambda item: item[1]))

    def read_recent(self) -> bool:
        """Fetch the recent messages. Returns whether no older one is missing."""
        missing = self.copy.missing_newest_first(self.run, list(self.saved))
        recent = [place for place in missing if self.saved[place] >= self.run.now - mail.KEEP - mail.SPARE]
        if is_all := recent == missing:
            self.copy.update(self.run, list(self.saved), self._fetch, self.answered)
        else:
            self.copy.add(self.run, recent, self._fetch, self.answered)
        return is_all

    def read_older(self) -> None:
        if self._select_for_validity() != self.validity:
            raise IMAP4.error("it was renumbered meanwhile")
        self.copy.update(self.run, list(self.saved), self._fetch, self.answered)

    def _select_for_validity(self) -> int:
        return int(self.client.select_folder(self.name, readonly=True)[b"UIDVALIDITY"])

    def _fetch(self, places: Sequence[str]) -> Iterator[Fetched]:
        """Download the messages at those places. Large ones come one at a time, to bound the memory."""
        beginnings, period = self._bodies(places, LARGE_BYTES), Period(self.run.now - mail.LOOK_BACK, self.run.now)
        for place, data in beginnings.items():
            saved = self.saved[place]
            # Sent mail has its date from the user's own clock.
            arrived = arrival(head_of(data), period, saved.astimezone, is_delivery=self.copy.role != "sent")
            if len(data) >= LARGE_BYTES and self.copy.needs_whole(data, arrived):
                data = self._bodies([place], MESSAGE_BYTES).get(place, b"")
            if data:
                yield Fetched(place, data, arrived, saved)

    def _bodies(self, places: Sequence[str], most_bytes: int) -> dict[str, bytes]:
        found = self.client.fetch(list(map(_uid, places)), [f"BODY.PEEK[]<0.{most_bytes}>"])
        # One that was deleted meanwhile is not in the reply.
        parts = {place: found[_uid(place)] for place in places if _uid(place) in found}
        bodies = {place: part.get(b"BODY[]<0>", part.get(b"BODY[]")) for place, part in parts.items()}
        if None in bodies.values():
            self.run.warn(f"The server withheld some messages of {self.copy.name}. The next run asks for them again.")
        return {place: body for place, body in bodies.items() if body}


@contextmanager
def _warning_on_refusal(folder: _Folder) -> Iterator[None]:
    """Turn the server's refusal of a folder into a warning, so that the other folders are read."""
    try:
        yield
    except IMAP4.abort:
        raise
    except IMAP4.error as error:
        if not folder.copy.account.seconds_left:
            raise OutOfTime from None
        folder.run.warn(f"The folder {folder.copy.name} could not be read ({str(error)[:120]}).")


def _uid(place: str) -> int:
    return int(place.partition(":")[2])  # A place is "UIDVALIDITY:UID".
