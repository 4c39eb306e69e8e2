"""Brings the stored copy of one mail folder up to date. A message's "place" is its UID or file name there."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import islice
from typing import NamedTuple

from memory import mail
from memory.errors import DaybreakError
from memory.message import Mail
from tools.personal.mail.parsing import read_mail
from tools.personal.mail.roles import Role
from tools.personal.mail.stored import head_of
from tools.run import Run
from tools.text import sha256_of

MESSAGES_A_BATCH = 50
LARGE_BYTES = 100_000
# How far a message's date may lie from its arrival. Servers retry a delivery for five days.
CLOCK_AHEAD, LONGEST_DELAY = timedelta(hours=1), timedelta(days=5)
OPEN_ROLES = ("inbox", "filed")
_ROLES_WITHOUT_TEXT = ("trash", "drafts")


class OutOfTime(Exception):
    """The share of the run's deadline that the work had is used up."""


class Fetched(NamedTuple):
    place: str
    data: bytes
    arrived: datetime
    saved: datetime | None = None  # the server's time for it, which may be that of a move


Fetch = Callable[[Sequence[str]], Iterator[Fetched]]  # gives the messages at those places


def key_of(*parts: object) -> str:
    """A short hash of the values, which names them in the database without showing them."""
    return sha256_of(repr(parts))[:16]


@dataclass(frozen=True)
class AccountLimits:
    key: str  # in the database
    text_since: datetime  # of older mail, only the headers are read, unless it is among the `held` ids
    held: Collection[str]
    stops_at: float  # when its share of the time ends, by the monotonic clock

    @property
    def seconds_left(self) -> float:
        return max(self.stops_at - time.monotonic(), 0)


@dataclass(frozen=True)
class FolderCopy:
    account: AccountLimits
    name: str
    role: Role  # A folder has a copy for each role that its messages have.

    @property
    def key(self) -> str:
        return key_of(self.account.key, self.name, self.role)

    def update(
        self, run: Run, places: Sequence[str], fetch: Fetch, answered: Collection[str] = (), stamp: str = ""
    ) -> None:
        """Fetch what is missing of the folder's `places`, which come oldest first, and record it as read whole."""
        self.add(run, self.missing_newest_first(run, places), fetch, answered)
        mail.settle(self.account.key, self.key, stamp, places)

    def missing_newest_first(self, run: Run, places: Sequence[str]) -> list[str]:
        known = mail.places(self.key) - mail.places_to_refetch(self.key, self.account.text_since, run.now - mail.KEEP)
        return [place for place in reversed(places) if place not in known]

    def add(self, run: Run, places: Sequence[str], fetch: Fetch, answered: Collection[str]) -> None:
        """Fetch and store the messages at those places, and flag the `answered` ones. An error loses none that came."""
        rest, found = iter(places), {}
        try:
            while batch := list(islice(rest, MESSAGES_A_BATCH)):
                for message in fetch(batch):
                    if not self.account.seconds_left:
                        raise OutOfTime
                    found[message.place] = self._parse(run, message)
                mail.add(self.account.key, self.key, found)
                found.clear()
        finally:
            if found:
                mail.add(self.account.key, self.key, found)
            mail.flag_answered(self.key, answered)

    def needs_whole(self, beginning: bytes, arrived: datetime) -> bool:
        """Whether the rest of a large message is worth fetching, going by its first bytes."""
        head = head_of(beginning)
        with suppress(DaybreakError):
            wants_text = self.role not in _ROLES_WITHOUT_TEXT and not self._is_too_old_for_text(head, arrived)
            return wants_text and not self._other_copy(head, arrived)
        return False

    def _parse(self, run: Run, message: Fetched) -> mail.NewCopy:
        head, arrived, role = head_of(message.data), message.arrived.astimezone(UTC), self.role
        try:
            lacks_text = role not in _ROLES_WITHOUT_TEXT and self._is_too_old_for_text(head, arrived)
            has_headers_only = lacks_text or role in _ROLES_WITHOUT_TEXT
            found = read_mail(head, arrived, role) if has_headers_only else self._parse_whole(message, head)
        except DaybreakError as error:
            run.warn(f"{self.name}: the message {message.place} was left out, as {error}.")
            # In its place stands one that nothing shows, so that it is fetched and named only once.
            role, lacks_text = "unwanted", False
            found = read_mail(f"Message-ID: <{self.key}.{key_of(message.place)}>".encode(), arrived, role)
        sent = found.sent if -CLOCK_AHEAD <= arrived - found.sent <= LONGEST_DELAY else arrived
        archived = lacks_text or role not in (*OPEN_ROLES, "sent")
        found = replace(found, sent=sent, outgoing=role == "sent", archived=archived)
        return mail.NewCopy(found, role, message.saved or arrived, lacks_text)

    def _parse_whole(self, message: Fetched, head: bytes) -> Mail:
        """Parse a message with its text, or take another folder's copy of a large one. A damaged one gives headers."""
        if len(message.data) >= LARGE_BYTES and (copy := self._other_copy(head, message.arrived)):
            return copy
        try:
            return read_mail(message.data, message.arrived, self.role, partial(mail.whole_copy, self.account.key))
        except DaybreakError as error:
            return replace(read_mail(head, message.arrived, self.role), problem=str(error))

    def _is_too_old_for_text(self, head: bytes, arrived: datetime) -> bool:
        return arrived < self.account.text_since and read_mail(head, arrived).id not in self.account.held

    def _other_copy(self, head: bytes, arrived: datetime) -> Mail | None:
        """The same message as stored from another folder, if any. Gmail shows one under each of its labels."""
        return mail.whole_copy(self.account.key, read_mail(head, arrived).id) if self.role in ("filed", "all") else None
