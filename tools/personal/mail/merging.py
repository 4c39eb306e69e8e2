"""Makes one message of its copies in several folders, and tells the user's own from the rest."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from memory.mail import Copy
from memory.message import Mail

SENT_PER_RECEIVED = 3  # An address of the user's may also have written to the user, but seldom.
_OWN_DELIVERY = re.compile(r"Daybreak \d{4}-\d\d-\d\d: ")


@dataclass(frozen=True)
class Message:
    """A message's fullest copy, and the roles of the folders that hold it or ever did."""

    mail: Mail
    lies_in: frozenset[str]
    lay_in: frozenset[str]

    @classmethod
    def of(cls, copies: list[Copy]) -> "Message":
        best = max(
            copies,
            key=lambda copy: (copy.is_present, not copy.mail.archived, bool(copy.mail.text), copy.role == "sent"),
        )
        return cls(
            replace(best.mail, answered=True) if any(copy.mail.answered for copy in copies) else best.mail,
            frozenset(copy.role for copy in copies if copy.is_present),
            frozenset(copy.role for copy in copies),
        )

    @property
    def is_open(self) -> bool:
        """Whether it lies in the inbox or where a rule may have filed it. In Gmail, archiving leaves its labels on."""
        was_archived = "archive" in self.lies_in or ("all" in self.lies_in and "inbox" in self.lay_in)
        return "inbox" in self.lies_in or ("filed" in self.lies_in and not was_archived)


def messages_in(copies: list[Copy]) -> list[Message]:
    """Oldest first, without spam and Daybreak's own reports."""
    by_id = defaultdict(list)
    for copy in copies:
        by_id[copy.mail.id].append(copy)
    found = sorted(map(Message.of, by_id.values()), key=lambda message: message.mail.sent)
    return [
        message for message in found if message.mail.kind != "spam" and not _OWN_DELIVERY.match(message.mail.subject)
    ]


def own_addresses(named: set[str], messages: list[Message]) -> frozenset[str]:
    """Those named, or else the one that most mail is to and sent from, and the other senders of the sent mail.

    Someone else's message may lie among the sent mail too. It is to the user, or its sender also writes to the user.
    """
    sent = [message.mail for message in messages if "sent" in message.lay_in]
    received = [
        message.mail for message in messages if message.lay_in & {"inbox", "filed"} and "sent" not in message.lay_in
    ]
    uses = Counter(mail.sender.address for mail in sent)
    uses.update(to.address for message in messages if "sent" not in message.lay_in for to in message.mail.to)
    own = named or {address for address, _ in uses.most_common(1)}
    to_others = Counter(mail.sender.address for mail in sent if not own & {to.address for to in (*mail.to, *mail.cc)})
    # A contact form writes in the user's name, with the visitor as Reply-To.
    to_user = Counter(mail.sender.address for mail in received if mail.reply_to in ("", mail.sender.address))
    aliases = {address for address, count in to_others.items() if count > SENT_PER_RECEIVED * to_user[address]}
    return frozenset(own | aliases) - {""}


def as_seen_by(me: frozenset[str], message: Message, *, has_sent_folder: bool) -> Mail | None:
    """The message, with `outgoing` and `archived` set. None for a draft."""
    mail, lay_in = message.mail, message.lay_in
    is_mine = mail.sender.address in me or ("sent" in lay_in and not mail.sender.address)
    if "sent" not in lay_in:
        # Gmail keeps drafts in All Mail, unflagged, and any program may leave a discarded one in the trash.
        is_kept = bool(lay_in & {"inbox", "filed"}) or "archive" in message.lies_in
        is_kept |= "all" in message.lies_in and not has_sent_folder
        if (is_mine and ("drafts" in lay_in or not is_kept)) or lay_in == {"drafts"}:
            return None
        is_from_form = mail.reply_to and mail.reply_to not in me and any(to.address in me for to in mail.to)
        is_mine &= not is_from_form
    archived = mail.archived or not (is_mine or message.is_open)
    return (
        mail
        if (is_mine, archived) == (mail.outgoing, mail.archived)
        else replace(mail, outgoing=is_mine, archived=archived)
    )
