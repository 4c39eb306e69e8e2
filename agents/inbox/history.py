"""What headers show: who has answered what, and whom the user writes to."""

import re
from collections import defaultdict

from memory.mail import Mail
from tools.personal.mail.accounts import Mailbox
from tools.text import fold

# "Re:", "AW:", "Fwd:" and their like, and a gateway's "[External]".
_PREFIXES = re.compile(r"^(?:[^\W\d]{1,4}(?:\[\d+\])? ?[:：] ?|\[[^\]]{1,30}\] ?)+")


class History:
    def __init__(self, mailbox: Mailbox) -> None:
        self._written_to = {to.address for one in mailbox.messages if one.outgoing for to in (*one.to, *one.cc)}
        self._following: dict[str, list[Mail]] = defaultdict(list)
        for one in mailbox.messages:
            for link in filter(None, [*one.parents, topic_of(one)]):
                self._following[link].append(one)

    def knows(self, address: str) -> bool:
        return address in self._written_to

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
