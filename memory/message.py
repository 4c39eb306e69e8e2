"""One mail message, as it is stored."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

Kind = Literal["personal", "list", "automatic", "invitation", "spam"]


class Address(NamedTuple):
    name: str
    address: str

    def __str__(self) -> str:
        return self.name or self.address or "an unknown sender"


@dataclass(frozen=True)
class Mail:
    id: str
    sent: datetime
    sender: Address
    to: tuple[Address, ...]
    cc: tuple[Address, ...]
    reply_to: str
    subject: str
    text: str
    """What it says itself, without quotes and signature."""
    parents: tuple[str, ...]
    """The ids of the earlier messages in its thread."""
    kind: Kind
    outgoing: bool
    """Whether it lies among the sent mail."""
    answered: bool
    """As the user's mail program flagged it."""
    archived: bool = False
    """Whether it has left the inbox."""


def mail_from_json(data: str, answered: bool) -> Mail:
    fields = json.loads(data)
    fields |= {name: tuple(Address(*one) for one in fields[name]) for name in ("to", "cc")}
    fields |= {"sent": datetime.fromisoformat(fields["sent"]), "sender": Address(*fields["sender"])}
    return Mail(**fields | {"parents": tuple(fields["parents"]), "answered": answered})
