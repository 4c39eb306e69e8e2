"""Makes one message of its copies in several folders, and tells the user's own messages from the rest."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from memory.mail import StoredCopy
from memory.message import Mail

SENT_PER_RECEIVED = 3  # An address of the user's may also have written to the user, but seldom.
_OWN_DELIVERY = re.compile(r"Daybreak \d{4}-\d\d-\d\d: ")


@dataclass(frozen=True)
class MergedMessage:
    """A message's fullest copy, and the roles of the folders that hold it or ever did."""

    mail: Mail
    roles_now: frozenset[str]
    roles_ever: frozenset[str]

    @classmethod
    def of(cls, copies: list[StoredCopy]) -> "MergedMessage":
        """Merge the copies of one message. It counts as answered if any copy does."""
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
        """Whether it lies in the inbox, or is filed and not archived. In Gmail, archiving leaves its labels on."""
        was_archived = "archive" in self.roles_now or ("all" in self.roles_now and "inbox" in self.roles_ever)
        return "inbox" in self.roles_now or ("filed" in self.roles_now and not was_archived)


def messages_in(copies: list[StoredCopy]) -> list[MergedMessage]:
    """The messages that the copies are of, oldest first, without spam and Daybreak's own reports."""
    by_id = defaultdict(list)
    for copy in copies:
        by_id[copy.mail.id].append(copy)
    found = sorted(map(MergedMessage.of, by_id.values()), key=lambda message: message.mail.sent)
    return [
        message for message in found if message.mail.kind != "spam" and not _OWN_DELIVERY.match(message.mail.subject)
    ]


def likeliest_address(messages: list[MergedMessage]) -> set[str]:
    """A guess at the user's address, as a set of one, or empty without mail.

    It is the address that most personal mail is to or, in a folder of sent mail, from.
    """
    received = (message.mail for message in messages if message.roles_ever != {"sent"} and message.mail.kind != "list")
    uses = Counter(address for mail in received for address in mail.recipient_addresses)
    uses.update(message.mail.sender.address for message in messages if "sent" in message.roles_ever)
    return {address for address, _ in uses.most_common(1) if address}


def aliases_of(known: set[str], messages: list[MergedMessage]) -> set[str]:
    """The user's further addresses, inferred from the senders of the sent mail. `known` are the others.

    Someone else's message may lie among the sent mail too. It is to the user, or its sender also writes to the user.
    """
    sent = (message.mail for message in messages if "sent" in message.roles_ever)
    received = (message.mail for message in messages if "sent" not in message.roles_ever)
    to_others = Counter(mail.sender.address for mail in sent if not known & mail.recipient_addresses)
    to_user = Counter(
        mail.sender.address for mail in received if known & mail.recipient_addresses and not mail.reply_to
    )
    return {address for address, count in to_others.items() if address and count > SENT_PER_RECEIVED * to_user[address]}


def with_direction(known: set[str], aliases: set[str], message: MergedMessage, *, has_sent_folder: bool) -> Mail | None:
    """The message with `outgoing` and `archived` set by its sender and its folders. None for a draft.

    `known` are the user's stated addresses, and `aliases` the inferred ones.
    """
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
