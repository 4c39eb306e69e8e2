"""What code reads in mail: threads and answers, who wrote what to whom, and the days and sums that are named."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import dropwhile, takewhile
from operator import attrgetter
from typing import NamedTuple

from agents.inbox.report import day_of
from memory.message import Address, Mail
from tools.days import dates_in, days_in
from tools.numbers import SIGN_PATTERN, currency, likely_value
from tools.personal.mail.accounts import Mailbox
from tools.personal.mail.quoting import without_prefixes
from tools.run import Run
from tools.text import fold, one_line, sentences, words

MOST_LATER_MESSAGES = 2  # of one request, since each takes a call
AFTERTHOUGHT_WITHIN = timedelta(days=3)
ANYONE = ""
_sent_time = attrgetter("sent")

Thread = tuple[str, str]  # the id of its first message, and its topic

FEWEST_WORDS_WITHOUT_SUBJECT = 6
# Mr, Dr and the like all become "mx", since an address does not say which title its owner has.
_TITLE = re.compile(r"\b(?:mrs?|ms|mx|miss|dr|prof(?:essor)?|herr|frau|mme|sra?)\.? ")
# A table or a form gives a label and its date a line each, and neither says anything alone.
_LABEL_END = re.compile(r"(?m)^([^\d\n]{1,40}[^\d\n.?!])\n+(?=[^\n]{0,20}\d[^\n]{0,12}$)")

MOST_WORDS_OF_A_NAME_LINE = 8
FEWEST_WORDS_OF_A_BODY = 5
# Someone may well end a few messages with the same short request.
FEWEST_MESSAGES_WITH_A_FOOTER, FEWEST_WORDS_OF_A_FOOTER = 3, 10
_POSTSCRIPT = re.compile(r"\s*p\.? ?(?:p\.? ?)?s\b", re.IGNORECASE)
_CLOSING = re.compile(r"\n[^\n]{1,20},\s*$")

FARTHEST_DEADLINE = timedelta(days=400)
_UNIT = rf"{SIGN_PATTERN}|(?<![^\W\d_])[^\W\d_]+"
_DIGITS = r"(?<!\d)(?<!\d[.,])(?:\d{1,3}(?:[ '’]\d{3}(?!\d))+|\d+)(?:[.,]\d+)*"
_FIGURE_AND_UNITS = re.compile(rf"(?:({_UNIT})\.? ?)?({_DIGITS})(?= ?({_UNIT})|)")
_WITH_CENTS = re.compile(r"\d+(?:[.,]\d{3})*[.,]\d\d")


class History:
    """The mailbox's threads and answers. A subject links messages only where references are missing."""

    def __init__(self, mailbox: Mailbox) -> None:
        contacts = mailbox.contacts
        self._written_to = {to.address for to in contacts}
        self._known_names = {fold(to.name) for to in contacts if " " in to.name}
        self._threads: dict[str, Thread] = {}
        # By whether it is outgoing, a link to earlier mail, and the other party.
        self._last_word: dict[tuple[bool, object, str], Mail] = {}
        # Personal mail with text, oldest first, by a link to earlier mail and its sender.
        self._written: dict[tuple[object, str], list[Mail]] = defaultdict(list)
        # Mail with text, oldest first, by whether it is outgoing and the other party.
        self._exchanged: dict[tuple[bool, str], list[Mail]] = defaultdict(list)
        messages = sorted([*mailbox.messages, *mailbox.deleted], key=_sent_time)
        self._by_id = {mail.id: mail for mail in messages}
        self._find_threads(messages)
        for mail in messages:
            self._index(mail)

    def has_written_to(self, address: str) -> bool:
        return address in self._written_to

    def is_namesake(self, sender: Address) -> bool:
        """Whether the sender has a contact's full name and another address, as in most fraud by mail."""
        return not self.has_written_to(sender.address) and fold(sender.name) in self._known_names

    def thread_of(self, mail: Mail) -> Thread:
        return self._threads[mail.id]

    def first_from_sender(self, mail: Mail) -> Mail:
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
            topic, people = _bare_subject(mail), _other_parties(mail)
            earlier = next((latest[topic, address] for address in people if (topic, address) in latest), None)
            if parent := next((parent for parent in mail.parents if parent in self._threads), None):
                first = self._threads[parent][0]
            elif topic and earlier and _count_prefixes(mail) > _count_prefixes(earlier):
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
            for address in _other_parties(mail):
                self._exchanged[mail.outgoing, address].append(mail)
        if mail.text and mail.kind == "personal":
            for key in [(thread, sender), *((parent, ANYONE) for parent in mail.parents)]:
                self._written[key].append(mail)


def _bare_subject(mail: Mail) -> str:
    return fold(without_prefixes(mail.subject))


def _count_prefixes(mail: Mail) -> int:
    return len(re.findall("[:：]", mail.subject))


def _other_parties(mail: Mail) -> list[str]:
    """The addresses of a sent message's recipients, or that of a received message's sender."""
    return [to.address for to in mail.recipients] if mail.outgoing else [mail.sender.address]


def _next_after(mail: Mail, run: list[Mail]) -> list[Mail]:
    """The first two messages in `run`, which is in order of time, that were sent after `mail`."""
    at = bisect_right(run, mail.sent, key=_sent_time)
    return run[at : at + MOST_LATER_MESSAGES]


def with_true_senders(mailbox: Mailbox) -> Mailbox:
    """The mailbox, with sender and Reply-To swapped where a form or a service passes on a person's message.

    Someone whom the user writes to stays the sender, unless their mail names several people as Reply-To.
    """
    known = {contact.address for contact in mailbox.contacts} - mailbox.me
    received = [mail for mail in mailbox.messages if mail.kind == "personal" and not mail.outgoing]
    passed_on = [mail for mail in received if mail.reply_to not in {"", mail.sender.address, *mailbox.me}]
    askers = Counter(sender for sender, _ in {(mail.sender.address, mail.reply_to) for mail in passed_on})
    swapped = {}
    for mail in passed_on:
        if mail.sender.address not in known or askers[mail.sender.address] > 1:
            writer = Address(mail.reply_name, mail.reply_to)
            swapped[mail.id] = replace(mail, sender=writer, reply_to=mail.sender.address, is_passed_on=True)
    return replace(mailbox, messages=[swapped.get(mail.id, mail) for mail in mailbox.messages])


def sentences_of(mail: Mail) -> list[str]:
    """The message's sentences, with its subject where the text is so short that the subject may say it all."""
    is_in_subject = len(mail.text.split()) < FEWEST_WORDS_WITHOUT_SUBJECT and _bare_subject(mail) == fold(mail.subject)
    return sentences(f"{mail.subject}\n{mail.text}" if is_in_subject else mail.text)


def enclosures_of(mail: Mail) -> list[tuple[str, list[str]]]:
    """The name and sentences of each attached file, and of what the message forwards, whose name is empty."""
    texts = [("", mail.forwarded), *((file.name or "an attached file", file.text) for file in mail.attachments)]
    return [(name, found) for name, text in texts if (found := sentences(_LABEL_END.sub(r"\1 ", text)))]


def _call_names(person: Address) -> frozenset[str]:
    """The names that a person is called by: "bo" and "mx lund" for "Bo Lund", "Lund, Bo" or "bo.lund@example.org"."""
    surname, _, given = re.sub(r"\(.*|@.*", "", person.name or person.address).partition(",")
    found = re.findall(r"[^\W\d_]{2,}(?![^\W\d_])(?!\. )", fold(f"{given} {surname}"))
    return frozenset([found[0], f"mx {found[-1]}"] if found else [])


def names_of_user(mailbox: Mailbox) -> set[str]:
    """The names that the user is called by, from the two spellings that the mail's headers have most often."""
    people = [mail.sender for mail in mailbox.messages if mail.outgoing]
    people += [to for mail in mailbox.messages for to in mail.recipients if to.address in mailbox.me]
    names = Counter(map(_call_names, people))
    return {name for found, _ in names.most_common(2) for name in found}


def sentences_for_user(mail: Mail, me: frozenset[str], names: set[str]) -> list[str]:
    """The message's sentences that speak to the user: it speaks to those under To, until it names a reader."""
    to, copied = ({person.address for person in people} for people in (mail.to, mail.cc))
    # Mail that names the user nowhere came to an alias, or as a blind copy.
    is_mine = bool(to & me) or not (copied & me or mail.to[1:])
    others = {name for person in mail.recipients if person.address not in me for name in _call_names(person)}
    mine = []
    for sentence in sentences_of(mail):
        if called := _names_addressed(_TITLE.sub("mx ", fold(sentence)), names | others):
            is_mine = bool(called & names)
        mine += [sentence] if is_mine else []
    return mine


def _names_addressed(sentence: str, names: set[str]) -> set[str]:
    """The `names` that the sentence speaks to, as in "Hi Bo and Al,", "Bo: …", "…, Bo?" or "@Bo"."""
    if not names:
        return set()
    name = rf"\b(?:{'|'.join(map(re.escape, sorted(names)))})\b"
    several = rf"{name}(?:(?:, | ?[/&+] ?| \w{{1,3}} ){name})*"
    opening = rf"^(?:\w+,? )?{several}(?= ?(?:[,:;!–—-]|$))|^{several}(?= .*\?$)"
    calls = re.findall(rf"{opening}|, {name}(?=[?.!]*$)|(?<!\w)@{name}", sentence)
    return {found for call in calls for found in re.findall(name, call)}


def without_footers(messages: Sequence[Mail]) -> list[Mail]:
    """The messages, each with only what its writer typed for it. A postscript stays."""
    texts = [_without_signature(mail) for mail in messages]
    openings: dict[str, set[str]] = defaultdict(set)
    for text in texts:
        for sentence in sentences(text):
            openings[sentence].add(text[:200].partition(sentence)[0])
    recurring = {sentence for sentence, above in openings.items() if len(above) >= FEWEST_MESSAGES_WITH_A_FOOTER}
    return [replace(mail, text=_without_footer(text, recurring)) for mail, text in zip(messages, texts, strict=True)]


def _without_signature(mail: Mail) -> str:
    """The message's text above the line with its sender's name, and any postscript below it."""
    lines, written = mail.text.splitlines(), 0
    for at, line in enumerate(lines):
        # A form gives the name above the message.
        if written >= FEWEST_WORDS_OF_A_BODY and not mail.reply_to and _is_name_line(line, mail):
            postscript = dropwhile(lambda later: not _POSTSCRIPT.match(later), lines[at:])
            return "\n".join([_CLOSING.sub("", "\n".join(lines[:at])), *postscript]).strip()
        written += len(line.split())
    return mail.text


def _is_name_line(line: str, mail: Mail) -> bool:
    """Whether the line is the sender's name, with at most a title before it and a role after it."""
    found = words(fold(line))
    if len(found) > MOST_WORDS_OF_A_NAME_LINE or line.rstrip().endswith((".", "?", "!", ":")):
        return False
    names = set(words(fold(mail.sender.name))) or {name.split()[-1] for name in _call_names(mail.sender)}
    is_in_full = len(names.intersection(found[:3])) > 1 and not any(map(str.isdigit, line))
    return is_in_full or (len(found) == 1 and any(name.startswith(found[0]) for name in names))


def _without_footer(text: str, recurring: set[str]) -> str:
    """The text without the `recurring` sentences at its end, unless they are short and end as a sentence does."""
    footer = list(takewhile(recurring.__contains__, sentences(text)[:0:-1]))
    if len(" ".join(footer).split()) < FEWEST_WORDS_OF_A_FOOTER and text.rstrip().endswith((".", "?", "!")):
        return text
    for sentence in footer:
        text = text.rstrip().removesuffix(sentence)
    return text.rstrip()


class NamedDay(NamedTuple):
    day: date
    words: str  # those that name it
    sentence: str
    attachment: str  # the file that has it, if any


def named_days(mail: Mail, said: list[str], run: Run) -> list[NamedDay]:
    """The days from its writing on in these sentences or else its subject, and the coming ones in its enclosures.

    In a list's mail or an enclosure only dates count, since nothing tells which "Friday" is meant.
    """
    written = day_of(mail, run)
    reader, earliest = (dates_in, written + timedelta(1)) if mail.kind == "list" else (days_in, written)
    texts = [("", [*said, mail.subject], reader, earliest)]
    texts += [(name, enclosed, dates_in, run.today) for name, enclosed in enclosures_of(mail)]
    found = [
        NamedDay(day, words, sentence, attachment)
        for attachment, text, read_days, first in texts
        for sentence in text
        for words, day in read_days(sentence, written, run.settings.date_order).items()
        if first <= day <= run.today + FARTHEST_DEADLINE
    ]
    in_text = {named.day for named in found if named.sentence != mail.subject}
    return [named for named in found if named.sentence != mail.subject or named.day not in in_text]


def sums_in(text: str) -> set[Decimal]:
    """The values of the sums of money in the text: numbers with two decimals, or beside a currency's sign or code."""
    found = set()
    for before, written, after in _FIGURE_AND_UNITS.findall(one_line(text)):
        digits = re.sub("[ '’]", "", written)
        if _WITH_CENTS.fullmatch(digits) or any(currency(unit) or currency(unit[-1:]) for unit in (before, after)):
            found.add(likely_value(digits))
    return found
