"""What headers show: who has answered what, and whom the user writes to."""

import re
from collections import defaultdict

from memory.message import Address, Mail
from tools.personal.mail.accounts import Mailbox
from tools.text import fold

# "Re:", "AW:", "Fwd:" and their like, and a gateway's "[External]".
_PREFIXES = re.compile(r"^(?:[^\W\d]{1,4}(?:\[\d+\])? ?[:：] ?|\[[^\]]{1,30}\] ?)+")
SEQUELS = 2  # of one request, since each takes a call


class History:
    def __init__(self, mailbox: Mailbox) -> None:
        contacts = {to for one in mailbox.messages if one.outgoing for to in (*one.to, *one.cc)}
        self._written_to = {to.address for to in contacts}
        self._known_names = {fold(to.name) for to in contacts if " " in to.name}
        self._following: dict[str, list[Mail]] = defaultdict(list)
        self._from: dict[str, list[Mail]] = defaultdict(list)
        for one in mailbox.messages:
            self._from[one.sender.address].append(one)
            for link in filter(None, [*one.parents, topic_of(one)]):
                self._following[link].append(one)

    def knows(self, address: str) -> bool:
        return address in self._written_to

    def is_namesake(self, sender: Address) -> bool:
        """The full name of someone whom the user writes to, at another address: how most fraud by mail begins."""
        return not self.knows(sender.address) and fold(sender.name) in self._known_names

    def opening(self, mail: Mail) -> Mail:
        """Its sender's first message on that subject."""
        same = (one for one in self._from[mail.sender.address] if one.text and topic_of(one) == topic_of(mail))
        return next(same, mail)

    def sequels(self, request: Mail) -> list[Mail]:
        """What its people wrote next in its thread and, to the user's own, what those asked wrote outside any."""
        people = {one.address for one in (request.sender, *request.to, *request.cc)}
        later = [one for one in self._after(request) if request.id in one.parents or one.sender.address in people]
        for asked in request.to if request.outgoing else ():
            later += [one for one in self._from[asked.address] if one.sent > request.sent and not one.parents]
        written = {one for one in later if one.kind == "personal" and one.text and one.outgoing <= request.outgoing}
        return sorted(written, key=lambda one: (one.sent, one.id))[:SEQUELS]

    def has_replied(self, received: Mail) -> bool:
        """A forward to someone else is no reply."""
        asker = {received.sender.address, received.reply_to}
        return received.answered or any(
            later.outgoing and later.kind != "automatic" and asker & {to.address for to in (*later.to, *later.cc)}
            for later in self._after(received)
        )

    def got_answer(self, sent: Mail) -> bool:
        """An out-of-office notice is none."""
        asked = {to.address for to in (*sent.to, *sent.cc)}
        return any(
            not later.outgoing
            and later.kind != "automatic"
            and (sent.id in later.parents or later.sender.address in asked)
            for later in self._after(sent)
        )

    def _after(self, earlier: Mail) -> list[Mail]:
        """By their references, or by their subject, since some programs send none."""
        same_topic = [one for one in self._following.get(topic_of(earlier), []) if one.sent > earlier.sent]
        return self._following.get(earlier.id, []) + same_topic


def topic_of(mail: Mail) -> str:
    return _PREFIXES.sub("", fold(mail.subject))
