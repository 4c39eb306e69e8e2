"""Sorts mail into what needs the user, falls due, was promised, is awaited or is news. Headers decide first."""

import re
from datetime import date, datetime, timedelta
from itertools import takewhile
from typing import NamedTuple

from agents.inbox.addressing import enclosures_of, meant_for, own_names, sentences_of
from agents.inbox.days import days_in, working_days, written_days
from agents.inbox.history import History
from agents.inbox.judging import PITCH_CHANCE, Judge, without_greeting
from agents.inbox.report import InboxReport, Item, box_key, day_of
from memory.mail import KEEP, held
from memory.message import Mail
from tools.model.errors import NoTimeLeft
from tools.personal.mail.accounts import Mailbox
from tools.run import Run
from tools.text import sentences, shorten

PATIENCE_WORKING_DAYS = 3
WEEK = timedelta(days=7)
FARTHEST_DEADLINE = timedelta(days=400)
CHANGES_COUNT_FOR = timedelta(days=14)
MOST_JUDGED_DAYS = 3  # of one text
LONGEST_POSTPONEMENT_CHARACTERS = 200  # A longer reply says more than "later".
UPDATE_CHARACTERS = 200
_AMOUNT = re.compile(r"(?<![\d.,])\d+(?:[.,]\d{3})*[.,]\d\d(?![.,]?\d)|(?<=[$€£¥₹])\d+(?![.,]?\d)")


class NamedDay(NamedTuple):
    day: date
    words: str
    sentence: str
    attachment: str


Found = list[tuple[Mail, Item]]


class Triage:
    """Judges new mail and what names a day of this week first, then the rest, for as long as the judge has time."""

    def __init__(self, run: Run, mailbox: Mailbox, marks: set[str], judge: Judge, last: InboxReport | None) -> None:
        """`last` is the report of an earlier day, whose news are not told again."""
        self._run, self._me, self._marks, self._judge = run, mailbox.me, marks, judge
        self._history, self._names = History(mailbox), own_names(mailbox)
        self._recent = {mail.id for mail in mailbox.messages if day_of(mail, run) >= run.today - KEEP}
        since, told = (last.date, set(last.new)) if last else (run.today - timedelta(1), set())
        self.new = {mail.id for mail in mailbox.messages if day_of(mail, run) >= since and not mail.outgoing} - told
        """The ids of the mail that came since the last report."""
        # The mail that showed their senders to be known may since have been dropped.
        self._held = held().keys() - self._recent
        self._postponing: set[str] = set()  # the replies that only say "later"
        self._asking: set[str] = set()  # also those that are settled, or pitches
        self._doubtful: set[str] = set()  # more likely a pitch than not, but not surely enough to leave out
        self._requests: Found = []
        self._own_requests: Found = []
        self._promises: Found = []
        self._deadlines: Found = []
        self._changes: Found = []
        self._news: Found = []
        self._unreadable: list[Item] = []
        # Most requests are answered in time, and then need never be judged.
        self._late_threads = {
            self._history.thread_of(mail)
            for mail in mailbox.messages
            if mail.outgoing and self._is_late(day_of(mail, run))
        }
        self.unsolicited: dict[str, Item] = {}
        """What was left out as a pitch or a scam, by its sender. The model can be wrong, so the report names it."""
        self.unjudged: list[Mail] = []
        """What there was no time for, newest first."""
        for mail in run.track(sorted(mailbox.messages, key=self._precedence, reverse=True), "Reading the mail"):
            try:
                (self._judge_sent if mail.outgoing else self._judge_received)(mail)
            except NoTimeLeft:
                self.unjudged.append(mail)
        self.unjudged.sort(key=lambda mail: mail.sent, reverse=True)

    def needs_reply(self) -> list[Item]:
        """The requests to the user, by deadline, then by wait. Strangers, old mail and namesakes are last."""

        def rank(item: Item) -> tuple[object, ...]:
            return item.namesake, self._is_old(item), item.stranger, item.due or date.max, item.since

        return sorted(map(_thread_item, self._open_threads(self._requests)), key=rank)

    def waiting(self) -> list[Item]:
        """The user's unanswered requests, the longest wait first, and old mail last."""
        late = [item for item in map(_thread_item, self._open_threads(self._own_requests)) if self._is_late(item.since)]
        return sorted(late, key=lambda item: (self._is_old(item), item.since))

    def promised(self) -> list[Item]:
        """What the user said they would do and has not, by its day and then by age."""
        return sorted(self._undone(self._promises), key=lambda item: (item.due or date.max, item.since))

    def dated(self) -> list[Item]:
        """The deadlines of the next week, the nearest first. A bill and its reminder are one."""
        days: dict[tuple[date, str], list[Item]] = {}
        for _, item in _newest_first(self._deadlines):
            if item.due and item.due <= self._run.today + WEEK:
                same_day = days.setdefault((item.due, item.address), [])
                same_day += [] if any(_is_same_bill(item, newer) for newer in same_day) else [item]
        return [item for key in sorted(days) for item in days[key] if item.done_box not in self._marks]

    def changes(self) -> list[Item]:
        """The mail of the last two weeks that moves or cancels something, the newest first."""
        return self._undone(self._changes)

    def updates(self) -> list[Item]:
        """New mail that asks nothing but matters. People whom the user knows come first."""
        listed = {item.id for item in (*self.needs_reply(), *self.dated())}
        return sorted((item for item in self._undone(self._news) if item.id not in listed), key=lambda i: i.stranger)

    def others(self) -> int:
        """The number of new messages that are in no list."""
        lists = self.needs_reply(), self.dated(), self.updates(), self._unreadable, self.unsolicited.values()
        return len(self.new - {item.id for items in lists for item in items} - {mail.id for mail in self.unjudged})

    def unreadable(self) -> list[Item]:
        """The open mail of the last 30 days that could not be read in full, with the cause as its quote."""
        return [item for item in self._unreadable if item.done_box not in self._marks]

    def still_open(self) -> set[str]:
        """The ids of all that is listed, or will be once its deadline is near."""
        threads = [*self._open_threads(self._requests), *self._open_threads(self._own_requests)]
        return {item.id for thread in [*threads, self._undone(self._deadlines)] for item in thread}

    def found(self) -> set[str]:
        """The ids of all that asks or falls due, also where it is ticked."""
        return {mail.id for mail, _ in (*self._requests, *self._own_requests, *self._deadlines)}

    def _precedence(self, mail: Mail) -> tuple[bool, datetime]:
        days = () if mail.outgoing else self._days_in(mail, sentences(mail.text))
        return mail.id in self.new or any(map(self._is_this_week, days)), mail.sent

    def _judge_received(self, mail: Mail) -> None:
        if mail.archived or self._is_muted(mail.sender.address) or self._is_muted(mail.reply_to):
            return
        said = meant_for(mail, self._me, self._names) if self._may_ask(mail) else sentences(mail.text)
        if mail.kind == "personal" and not self._is_for_user(mail, said):
            return
        is_answered = self._is_answered(mail)
        is_open = not (is_answered and mail.kind == "personal")
        if is_open and mail.kind in ("personal", "automatic") and mail.id in self._recent:
            self._note_problems(mail)
        days = self._days_in(mail, [*said, mail.subject])
        if not is_answered and self._may_ask(mail):
            self._find_request(mail, said, days)
        if mail.kind == "invitation":
            return
        # Newsletters are many and long, so only what one says of this week is read.
        said = said if mail.kind != "list" else [day.sentence for day in days if self._is_this_week(day)]
        if self._find_change_or_news(mail, said, is_open=is_open, is_near=any(map(self._is_this_week, days))):
            days = sorted(days)[-1:]  # An earlier day is the one that no longer holds.
        if is_open:
            self._find_deadline(mail, days)

    def _judge_sent(self, mail: Mail) -> None:
        other = next((to for to in mail.to if to.address not in self._me), None)
        if not other or mail.kind != "personal" or self._is_muted(other.address) or (mail.archived and not mail.text):
            return
        said = sentences_of(mail)
        if said and self._history.thread_of(mail) in self._late_threads and not self._is_answered(mail):
            quotes = self._judge.requests_in(mail, said, self._history.parent_of(mail))
            if quotes and not self._is_settled(mail):
                self._own_requests.append((mail, Item.of(mail, other, quotes, self._run)))
        quotes = self._judge.promises_in(mail, said) if said and mail.id in self._recent else []
        if quotes and not any(self._judge.keeps(later, mail) for later in self._history.later(mail, outgoing=True)):
            days = days_in(" ".join(quotes), day_of(mail, self._run), self._run.settings.date_order).values()
            self._promises.append((mail, Item.of(mail, other, quotes, self._run, min(days, default=None))))

    def _find_request(self, mail: Mail, said: list[str], days: list[NamedDay]) -> None:
        quotes, attachment = self._judge.requests_in(mail, said, self._history.parent_of(mail)) if said else [], ""
        for name, enclosed in enclosures_of(mail):
            # With a note of its own, a forward asks only what the note asks.
            if not quotes and (name or not mail.text):
                quotes, attachment = self._judge.requests_in(mail, enclosed), name
        self._asking |= {mail.id} if quotes else set()
        first = self._history.introduction(mail)
        if quotes and (mail.id in self._held or not self._is_unsolicited(mail, first)) and not self._is_settled(mail):
            due = self._deadline_among(mail, days)
            item = self._item(mail, quotes, due and due.day, attachment or (due.attachment if due else ""))
            self._requests.append((mail, item))

    def _find_change_or_news(self, mail: Mail, said: list[str], *, is_open: bool, is_near: bool) -> bool:
        """Note its change or news. Returns whether it changes something and asks nothing."""
        # A firm's "change" is of its terms, unless it names a day that is near.
        may_change = is_open and (mail.kind == "personal" or is_near)
        may_change &= day_of(mail, self._run) >= self._run.today - CHANGES_COUNT_FOR
        if not said or not (may_change or mail.id in self.new):
            return False
        is_change, is_news = self._judge.has_change_and_news(mail, said)
        is_change &= may_change
        text = " ".join(without_greeting([sentence for sentence in said if sentence != mail.subject]))
        if is_change and mail.sender.address not in self.unsolicited:
            self._changes.append((mail, self._item(mail, [text or mail.subject], None)))
        is_told = (is_change and (is_near or self._is_known(mail))) or (is_news and mail.kind != "list")
        if is_told and mail.id in self.new and mail.id not in self._asking:
            self._news.append((mail, self._item(mail, [shorten(text or mail.subject, UPDATE_CHARACTERS)], None)))
        return is_change and mail.id not in self._asking

    def _find_deadline(self, mail: Mail, days: list[NamedDay]) -> None:
        # A day that comes while the text is kept anyway is judged when it is near.
        is_kept_until = day_of(mail, self._run) + KEEP
        ahead = [day for day in days if self._is_this_week(day) or day.day > max(is_kept_until, self._run.today)]
        if not (due := self._deadline_among(mail, ahead)):
            return
        if self._is_this_week(due):
            # A firm's bill stands, whatever else the firm has sent.
            first = self._history.introduction(mail) if mail.id in self._asking else self._history.opening(mail)
            if (mail.kind != "automatic" and self._is_unsolicited(mail, first)) or self._is_paid(mail):
                return
        if not (mail.kind == "personal" and self._is_known(mail) and self._is_settled(mail)):
            self._deadlines.append((mail, self._item(mail, [due.sentence], due.day, due.attachment)))

    def _note_problems(self, mail: Mail) -> None:
        parts = [("", mail.problem), *((file.name, file.problem) for file in mail.attachments)]
        self._unreadable += [self._item(mail, [problem], None, name) for name, problem in parts if problem][:1]

    def _may_ask(self, mail: Mail) -> bool:
        """Whether it is personal, or a reply on a list in which someone whom the user knows has put them under To."""
        is_known = self._is_known(mail) or mail.id in self._held
        is_direct = is_known and any(to.address in self._me for to in mail.to) and bool(mail.parents)
        return mail.kind == "personal" or (mail.kind == "list" and is_direct)

    def _is_for_user(self, mail: Mail, said: list[str]) -> bool:
        """Whether some of its text speaks to the user, or it has no text and is addressed to them."""
        return bool(said) or (not sentences_of(mail) and any(to.address in self._me for to in mail.to))

    def _item(self, mail: Mail, quotes: list[str], due: date | None, attachment: str = "") -> Item:
        sender = {"namesake": self._history.is_namesake(mail.sender), "stranger": not self._is_known(mail)}
        more = {"attachment": attachment, "doubtful": mail.id in self._doubtful, "asks": mail.id in self._asking}
        return Item.of(mail, mail.sender, quotes, self._run, due).model_copy(update=sender | more)

    def _is_unsolicited(self, mail: Mail, first: Mail) -> bool:
        """Whether it is from a stranger whose message `first` is a pitch or scam. A follow-up sells nothing itself."""
        chance = 0 if self._is_known(mail) else self._judge.chance_of_a_pitch(first, sentences_of(first))
        if chance < PITCH_CHANCE:
            self._doubtful |= {mail.id} if chance > 0.5 else set()
            return False
        if mail.kind == "personal" and mail.id in self._recent:
            self.unsolicited[mail.sender.address] = self._item(first, [], None)
        return True

    def _is_answered(self, mail: Mail) -> bool:
        """Whether it has had an answer that says more than "later"."""
        if not (answer := self._history.answer_to(mail)):
            return mail.answered and not mail.outgoing
        is_watched = mail.kind == "personal" and (mail.id in self._recent or mail.id in self._held)
        if (
            is_watched
            and 0 < len(answer.text) <= LONGEST_POSTPONEMENT_CHARACTERS
            and self._judge.postpones(answer, mail)
        ):
            self._postponing.add(answer.id)
            return False
        return True

    def _is_settled(self, mail: Mail) -> bool:
        sequels = (later for later in self._history.sequels(mail) if later.id not in self._postponing)
        return any(self._judge.settles(later, mail) for later in sequels)

    def _is_paid(self, bill: Mail) -> bool:
        """Whether a later message from its sender, with one of its sums, is a receipt for it."""
        sums = set(_AMOUNT.findall(" ".join([bill.text, *(file.text for file in bill.attachments)])))
        later = [mail for mail in self._history.later(bill, outgoing=False) if sums & set(_AMOUNT.findall(mail.text))]
        return any(self._judge.settles(mail, bill) for mail in later)

    def _is_late(self, asked: date) -> bool:
        return working_days(asked, min(self._run.today, asked + WEEK)) >= PATIENCE_WORKING_DAYS

    def _is_old(self, item: Item) -> bool:
        """Whether its latest message is over 30 days old, and no deadline lies ahead."""
        return item.id not in self._recent and (item.due or date.min) < self._run.today

    def _is_this_week(self, named: NamedDay) -> bool:
        return self._run.today <= named.day <= self._run.today + WEEK

    def _days_in(self, mail: Mail, said: list[str]) -> list[NamedDay]:
        """The days to come that it names. In a list's mail or an enclosure, nothing tells which "Friday" is meant."""
        written, order, today = day_of(mail, self._run), self._run.settings.date_order, self._run.today
        own = (written_days, written + timedelta(1)) if mail.kind == "list" else (days_in, written)
        texts = [("", said, *own), *((name, found, written_days, today) for name, found in enclosures_of(mail))]
        return [
            NamedDay(day, words, sentence, name)
            for name, found, days_of, first in texts
            for sentence in found
            for words, day in days_of(sentence, written, order).items()
            if first <= day <= today + FARTHEST_DEADLINE
        ]

    def _deadline_among(self, mail: Mail, days: list[NamedDay]) -> NamedDay | None:
        """The nearest of those days that the model takes for a deadline, a coming one before a missed one."""
        nearest = sorted(days, key=lambda named: (named.day < self._run.today, named.day))[:MOST_JUDGED_DAYS]
        return next((named for named in nearest if self._judge.is_deadline(mail, named.sentence, named.words)), None)

    def _open_threads(self, found: Found) -> list[list[Item]]:
        """Each person's requests in each thread, newest first, back to one that is ticked as done."""
        threads: dict[object, list[Item]] = {}
        for mail, item in _newest_first(found):
            threads.setdefault((item.address, self._history.thread_of(mail)), []).append(item)
        undone = (list(takewhile(lambda item: item.done_box not in self._marks, items)) for items in threads.values())
        return list(filter(None, undone))

    def _undone(self, found: Found) -> list[Item]:
        return [item for _, item in _newest_first(found) if item.done_box not in self._marks]

    def _is_known(self, mail: Mail) -> bool:
        return self._history.knows(mail.sender.address)

    def _is_muted(self, address: str) -> bool:
        return bool(address) and box_key("mute", address) in self._marks


def _newest_first(found: Found) -> Found:
    return sorted(found, key=lambda pair: pair[0].sent, reverse=True)


def _is_same_bill(first: Item, second: Item) -> bool:
    """Whether one may be the other's reminder: they do not name different sums or files."""
    sums = [set(_AMOUNT.findall(item.quote)) for item in (first, second)]
    files = [item.attachment for item in (first, second)]
    return not (all(sums) and sums[0].isdisjoint(sums[1])) and not (all(files) and files[0] != files[1])


def _thread_item(thread: list[Item]) -> Item:
    """The latest request, with the day of the first and the quotes of all."""
    due = next((item.due for item in thread if item.due), None)
    quotes = list(dict.fromkeys(quote for item in thread for quote in item.quotes))
    return thread[0].model_copy(update={"since": thread[-1].since, "due": due, "quotes": quotes})
