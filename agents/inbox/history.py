"""What headers show: which messages form a thread, who has answered what, and whom the user writes to."""

import re
from bisect import bisect_right
from collections import defaultdict
from datetime import datetime, timedelta

from memory.message import Address, Mail
from tools.personal.mail.accounts import Mailbox
from tools.personal.mail.quoting import without_prefixes
from tools.text import fold

MOST_LATER_MESSAGES = 2  # of one request, since each takes a call
AFTERTHOUGHT_WITHIN = timedelta(days=3)
ANYONE = ""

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
        self._last_word: dict[tuple[bool, object, str], Mail] = {}
        # Personal mail with text, oldest first, by a link to earlier mail and its sender.
        self._written: dict[tuple[object, str], list[Mail]] = defaultdict(list)
        # Mail with text, oldest first, by whether it is outgoing and the other party.
        self._exchanged: dict[tuple[bool, str], list[Mail]] = defaultdict(list)
        messages = sorted([*mailbox.messages, *mailbox.deleted], key=lambda mail: mail.sent)
        self._by_id = {mail.id: mail for mail in messages}
        self._find_threads(messages)
        for mail in messages:
            self._index(mail)

    def knows(self, address: str) -> bool:
        """Whether the user has written to that address."""
        return address in self._written_to

    def is_namesake(self, sender: Address) -> bool:
        """Whether the sender has a contact's full name and another address, as in most fraud by mail."""
        return not self.knows(sender.address) and fold(sender.name) in self._known_names

    def thread_of(self, mail: Mail) -> Thread:
        return self._threads[mail.id]

    def first_on_subject(self, mail: Mail) -> Mail:
        """The first message that this one's sender wrote on its subject."""
        return self._openings.get((mail.sender.address, self.thread_of(mail)[1]), mail)

    def first_from_sender(self, mail: Mail) -> Mail:
        """The first message that this one's sender wrote on any subject."""
        return next(iter(self._exchanged.get((False, mail.sender.address), [])), mail)

    def parent_of(self, mail: Mail) -> Mail | None:
        """The other party's message that this one replies to, if its text is still kept; else None."""
        parents = [self._by_id[parent] for parent in mail.parents if parent in self._by_id]
        parent = max(parents, key=_sent_time, default=None)
        return parent if parent and parent.text and parent.outgoing != mail.outgoing else None

    def possible_settlements(self, request: Mail) -> list[Mail]:
        """The messages that may settle a request: the next of its thread, and the next new thread each way."""
        people = {request.sender.address, *request.recipient_addresses}
        runs = [_next_after(request, self._written.get((self.thread_of(request), address), [])) for address in people]
        runs.append(self._written.get((request.id, ANYONE), []))
        found = {mail.id: mail for run in runs for mail in run if mail.outgoing <= request.outgoing}
        sequels = sorted(found.values(), key=lambda mail: (mail.sent, mail.id))[:MOST_LATER_MESSAGES]
        if request.outgoing:
            return sequels + [mail for mail in self.next_exchanged(request, outgoing=False) if not mail.parents]
        near = [*self.next_exchanged(request, outgoing=False)[:1], *self.next_exchanged(request, outgoing=True)[:1]]
        return sequels + [mail for mail in near if not mail.parents and mail.sent - request.sent <= AFTERTHOUGHT_WITHIN]

    def next_exchanged(self, mail: Mail, *, outgoing: bool) -> list[Mail]:
        """The next messages on any subject to this one's other party if `outgoing`, else from them."""
        runs = [self._exchanged.get((outgoing, address), []) for address in _other_parties(mail)[:MOST_LATER_MESSAGES]]
        return [later for run in runs for later in _next_after(mail, run)]

    def answer_to(self, earlier: Mail) -> Mail | None:
        """The latest answer to a message, or None. A forward to someone else or an out-of-office notice is none."""
        thread, way = self.thread_of(earlier), not earlier.outgoing
        people = earlier.recipient_addresses if earlier.outgoing else {earlier.sender.address, earlier.reply_to} - {""}
        by_reference = [(way, earlier.id, address) for address in ({ANYONE} if earlier.outgoing else people)]
        by_thread = [(way, link, address) for address in people for link in (thread, thread[1])]
        answers = [mail for key in by_reference if (mail := self._last_word.get(key))]
        answers += [mail for key in by_thread if (mail := self._last_word.get(key)) and mail.sent > earlier.sent]
        return max(answers, key=_sent_time, default=None)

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
        """File the message under its thread, parents and people, for finding answers and later messages."""
        thread, sender = self.thread_of(mail), mail.sender.address
        is_linked = any(parent in self._threads for parent in mail.parents)
        if mail.kind != "automatic":
            links = [*mail.parents, thread, *([thread[1]] if thread[1] and not is_linked else [])]
            people = [*_other_parties(mail), ANYONE]
            self._last_word |= {(mail.outgoing, link, address): mail for link in links for address in people}
        if mail.text:
            self._openings.setdefault((sender, thread[1]), mail)
            for address in _other_parties(mail):
                self._exchanged[mail.outgoing, address].append(mail)
        if mail.text and mail.kind == "personal":
            for key in [(thread, sender), *((parent, ANYONE) for parent in mail.parents)]:
                self._written[key].append(mail)


def topic_of(mail: Mail) -> str:
    """The message's subject in lower case, without prefixes such as "Re:"."""
    return fold(without_prefixes(mail.subject))


def _is_reply_to(opening: Mail, mail: Mail) -> bool:
    """Whether the subject of `mail` has more prefixes such as "Re:" than that of `opening`."""
    before, after = (len(re.findall("[:：]", message.subject)) for message in (opening, mail))
    return after > before


def _other_parties(mail: Mail) -> list[str]:
    """The addresses of a sent message's recipients, or that of a received message's sender."""
    return [to.address for to in mail.recipients] if mail.outgoing else [mail.sender.address]


def _next_after(mail: Mail, run: list[Mail]) -> list[Mail]:
    """The first two messages in `run`, which is in order of time, that were sent after `mail`."""
    at = bisect_right(run, mail.sent, key=_sent_time)
    return run[at : at + MOST_LATER_MESSAGES]


def _sent_time(mail: Mail) -> datetime:
    return mail.sent
