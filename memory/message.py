"""One mail message, as it is stored."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

Kind = Literal["personal", "list", "automatic", "invitation", "spam"]


class Address(NamedTuple):
    name: str  # Either may be empty.
    address: str

    def __str__(self) -> str:
        return self.name or self.address or "an unknown sender"


class Attachment(NamedTuple):
    """An attached document. Pictures and other files without text are not listed."""

    name: str
    text: str = ""
    problem: str = ""  # why some or all of it is unread, as a clause such as "it is larger than 10 MB"


class ListItem(NamedTuple):
    """A part of a newsletter, which may be news, an advert or a footer."""

    title: str
    text: str
    link: str = ""
    label: str = ""  # the small heading above it, such as "Sponsored"


@dataclass(frozen=True)
class Mail:
    id: str
    sent: datetime
    sender: Address
    to: tuple[Address, ...]
    cc: tuple[Address, ...]
    reply_to: str
    subject: str
    text: str  # what it says itself, without quotes and signature
    parents: tuple[str, ...]  # the ids of the earlier messages in its thread
    kind: Kind
    outgoing: bool  # whether it lies among the sent mail
    answered: bool  # as the user's mail program flagged it
    archived: bool = False  # whether it has left the inbox
    forwarded: str = ""  # The message that it passes on, with that one's header lines. Its writer is not the sender.
    attachments: tuple[Attachment, ...] = ()
    problem: str = ""  # why some or all of its own text is unread, as a clause such as "it is encrypted"
    reply_name: str = ""  # the name that goes with `reply_to`
    items: tuple[ListItem, ...] = ()  # of a list's mail that answers no other
    is_passed_on: bool = False  # by a form or a service for that person, so `sender` and `reply_to` have changed places

    @property
    def recipients(self) -> tuple[Address, ...]:
        return self.to + self.cc

    @property
    def recipient_addresses(self) -> set[str]:
        return {recipient.address for recipient in self.recipients}


def mail_from_json(data: str, answered: bool) -> Mail:
    fields = json.loads(data)
    fields |= {name: tuple(Address(*pair) for pair in fields[name]) for name in ("to", "cc")}
    fields["attachments"] = tuple(Attachment(*values) for values in fields.get("attachments", ()))
    fields["items"] = tuple(ListItem(*values) for values in fields.get("items", ()))
    fields |= {"sent": datetime.fromisoformat(fields["sent"]), "sender": Address(*fields["sender"])}
    return Mail(**fields | {"parents": tuple(fields["parents"]), "answered": answered})
