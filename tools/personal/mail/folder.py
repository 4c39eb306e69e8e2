"""One mail folder's copy in memory, brought up to date."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from memory import mail
from memory.errors import DaybreakError
from memory.message import Mail
from tools.personal.mail.parsing import read_mail
from tools.personal.mail.roles import Role
from tools.run import Run

MOST_MESSAGES = 3_000  # of each folder
MESSAGE_BYTES = 300_000  # The text comes first, and attachments after it.
BATCH = 50

Fetched = tuple[str, bytes, datetime]  # its place, its beginning, and when it arrived
Fetch = Callable[[Sequence[str]], Iterator[Fetched]]


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class FolderCopy:
    account: str
    name: str
    role: Role

    @property
    def key(self) -> str:
        return key_of(self.account, self.name, self.role)

    def update(
        self, run: Run, places: Sequence[str], fetch: Fetch, answered: Collection[str] = (), stamp: str = ""
    ) -> None:
        """`places` are those of its recent messages, oldest first. What was fetched is kept, however this ends."""
        if places[MOST_MESSAGES:]:
            run.hint(f"{self.name} has {len(places):,} recent messages. The newest {MOST_MESSAGES:,} are read.")
        places, known = places[-MOST_MESSAGES:], mail.places(self.key)
        for batch in _batches(place for place in reversed(places) if place not in known):
            mail.add(self.account, self.key, {one[0]: self._read(run, *one) for one in fetch(batch)})
        mail.settle(self.account, self.key, stamp, places, answered)

    def _read(self, run: Run, place: str, data: bytes, arrived: datetime) -> Mail:
        try:
            return read_mail(data, arrived, self.role)
        except DaybreakError as error:
            run.warn(f"{self.name}: the message {place} was left out, as {error}.")
            # In its place stands one that nothing shows, so that it is fetched and named only once.
            return read_mail(f"Message-ID: <{self.key}.{key_of(place)}>".encode(), arrived, "unwanted")


def _batches(places: Iterable[str]) -> Iterator[list[str]]:
    rest = iter(places)
    while batch := list(islice(rest, BATCH)):
        yield batch
