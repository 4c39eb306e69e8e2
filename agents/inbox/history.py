"""What headers show: which messages form a thread, who has answered what, and whom the user writes to."""

import re
from bisect import bisect_right
from collections import defaultdict
from datetime import datetime

from memory.message import Address, Mail
from tools.personal.mail.accounts import Mailbox
from tools.personal.mail.quoting import without_prefixes
from tools.text import fold

SEQUELS = 2  # of one request, since each takes a call
ANYONE = NO_THREAD = ""

Thread = tuple[str, str]  # the id of its first message, and its topic


class History:
    """The mailbox's threads and answers. A subject links messages only where references are missing."""

    def __init__(self, mailbox: Mailbox) -> None:
        contacts = mailbox.contacts
        self._written_to = {to.address for to in contacts}
        self._known_names = {fold(to.name) for to in contacts if " " in to.name}
        self._threads: dict[str, Thread] = {}
        self._openings: dict[tuple[str, str], Mail] = {}
        # By whether it is outgoing, a link to earlier mail, and the other party.
        self._last_word: dict[tuple[bool, object, str], datetime] = {}
        # Personal mail with text, oldest first, by a link to earlier mail and its sender.
        self._written: dict[tuple[object, str], list[Mail]] = defaultdict(list)
        messages = sorted([*mailbox.messages, *mailbox.deleted], key=lambda mail: mail.sent)
        self._find_threads(messages)
        for mail in messages:
            self._index(mail)

    def knows(self, address: str) -> bool:
        return address in self._written_to

    def is_namesake(self, sender: Address) -> bool:
        """Whether the sender has a contact's full name and another address, as in most fraud by mail."""
        return not self.knows(sender.address) and fold(sender.name) in self._known_names

    def thread_of(self, mail: Mail) -> Thread:
        return self._threads[mail.id]

    def opening(self, mail: Mail) -> Mail:
        """Its sender's first message on that subject."""
        return self._openings.get((mail.sender.address, self.thread_of(mail)[1]), mail)

    def sequels(self, request: Mail) -> list[Mail]:
        """The next messages of its thread. For the user's own request, also new threads by those who were asked."""
        people = {request.sender.address, *request.recipient_addresses}
        runs = [self._written.get((self.thread_of(request), address), []) for address in people]
        runs += [self._written.get((NO_THREAD, asked.address), []) for asked in request.to if request.outgoing]
        later = [run[at : at + SEQUELS] for run in runs for at in [bisect_right(run, request.sent, key=_time_of)]]
        later.append(self._written.get((request.id, ANYONE), []))
        found = {mail.id: mail for run in later for mail in run if mail.outgoing <= request.outgoing}
        return sorted(found.values(), key=lambda mail: (mail.sent, mail.id))[:SEQUELS]

    def has_replied(self, received: Mail) -> bool:
        """Whether the user has replied to its sender. A forward to someone else is no reply."""
        return received.answered or self._was_followed(received, {received.sender.address, received.reply_to} - {""})

    def got_answer(self, sent: Mail) -> bool:
        """Whether someone has answered the user's message. An out-of-office notice is no answer."""
        return (False, sent.id, ANYONE) in self._last_word or self._was_followed(sent, sent.recipient_addresses)

    def _was_followed(self, earlier: Mail, people: set[str]) -> bool:
        """Whether a message went the other way, to or from one of those people."""
        thread, way = self.thread_of(earlier), not earlier.outgoing
        return any(
            (way, earlier.id, address) in self._last_word
            or any(
                self._last_word.get((way, link, address), earlier.sent) > earlier.sent for link in (thread, thread[1])
            )
            for address in people
        )

    def _find_threads(self, messages: list[Mail]) -> None:
        """Give each message a thread. One without references joins a thread whose text it repeats or adds "Re:" to."""
        latest: dict[tuple[str, str], Mail] = {}
        repeated: dict[tuple[object, ...], str] = {}
        for mail in messages:
            topic, people = topic_of(mail), _other_parties(mail)
            earlier = next((latest[topic, address] for address in people if (topic, address) in latest), None)
            if parent := next((parent for parent in mail.parents if parent in self._threads), None):
                first = self._threads[parent][0]
            elif topic and earlier and _is_reply_to(earlier, mail):
                first = self._threads[earlier.id][0]
            elif mail.parents:
                first = mail.parents[0]
            else:
                wording = (topic, mail.text, mail.forwarded, mail.attachments, *people)
                first = repeated.setdefault(wording, mail.id) if mail.text else mail.id
            self._threads[mail.id] = first, topic
            if first == mail.id or not earlier:
                latest |= {(topic, address): mail for address in people}

    def _index(self, mail: Mail) -> None:
        thread, sender = self.thread_of(mail), mail.sender.address
        is_linked = any(parent in self._threads for parent in mail.parents)
        if mail.kind != "automatic":
            links = [*mail.parents, thread, *([thread[1]] if thread[1] and not is_linked else [])]
            people = [*_other_parties(mail), ANYONE]
            self._last_word |= {(mail.outgoing, link, address): mail.sent for link in links for address in people}
        if mail.text:
            self._openings.setdefault((sender, thread[1]), mail)
        if mail.text and mail.kind == "personal":
            answers = [(parent, ANYONE) for parent in mail.parents]
            for key in [(thread, sender), *(answers or [(NO_THREAD, sender)])]:
                self._written[key].append(mail)


def topic_of(mail: Mail) -> str:
    return fold(without_prefixes(mail.subject))


def _is_reply_to(opening: Mail, mail: Mail) -> bool:
    """Whether its subject has one more prefix such as "Re:"."""
    before, after = (len(re.findall("[:：]", message.subject)) for message in (opening, mail))
    return after > before


def _other_parties(mail: Mail) -> list[str]:
    return [to.address for to in mail.recipients] if mail.outgoing else [mail.sender.address]


def _time_of(mail: Mail) -> datetime:
    return mail.sent
