"""Sorts mail into what needs the user, what they wait on, and what falls due. Headers decide first."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import takewhile
from typing import NamedTuple

from agents.inbox.addressing import enclosures_of, meant_for, own_names, sentences_of
from agents.inbox.days import days_in, working_days, written_days
from agents.inbox.history import History
from agents.inbox.judging import Judge
from agents.inbox.report import Item, box_key, day_of
from memory.mail import KEEP, held
from memory.message import Mail
from tools.personal.mail.accounts import Mailbox
from tools.personal.mail.folder import OutOfTime
from tools.run import Run
from tools.text import sentences

PATIENCE_WORKING_DAYS = 3
WEEK = timedelta(days=7)
FARTHEST_DEADLINE = timedelta(days=400)
DATED_SENTENCES = 4  # of one text
_AMOUNT = re.compile(r"(?<![\d.,])\d+(?:[.,]\d{3})*[.,]\d\d(?![.,]?\d)|(?<=[$€£¥₹])\d+(?![.,]?\d)")


class Deadline(NamedTuple):
    day: date
    quote: str
    attachment: str


class Triage:
    """Judges the newest mail first, for as long as the judge has time."""

    def __init__(self, run: Run, mailbox: Mailbox, marks: set[str], judge: Judge) -> None:
        self._run, self._me, self._marks, self._judge = run, mailbox.me, marks, judge
        self._history, self._names = History(mailbox), own_names(mailbox)
        self._recent = {mail.id for mail in mailbox.messages if day_of(mail, run) >= run.today - KEEP}
        # The mail that showed their senders to be known may since have been dropped.
        self._accepted = held().keys() - self._recent
        self._genuine: set[str] = set()  # strangers with a message that is no pitch
        self._requests: list[tuple[Mail, Item]] = []
        self._own_requests: list[tuple[Mail, Item]] = []
        self._deadlines: dict[tuple[str, date], list[Item]] = {}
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
        for mail in run.track(mailbox.messages[::-1], "Reading the mail"):
            try:
                (self._judge_sent if mail.outgoing else self._judge_received)(mail)
            except OutOfTime:
                self.unjudged.append(mail)

    def needs_reply(self) -> list[Item]:
        """The requests to the user, by deadline, then by wait. Undated strangers, old mail and namesakes are last."""

        def rank(item: Item) -> tuple[object, ...]:
            is_stranger = not self._history.knows(item.address) and not item.due
            return item.namesake, self._is_old(item), is_stranger, item.due or date.max, item.since

        return sorted(map(_thread_item, self._open_threads(self._requests)), key=rank)

    def waiting(self) -> list[Item]:
        """The user's unanswered requests, the longest wait first, and old mail last."""
        late = [item for item in map(_thread_item, self._open_threads(self._own_requests)) if self._is_late(item.since)]
        return sorted(late, key=lambda item: (self._is_old(item), item.since))

    def dated(self) -> list[Item]:
        """The deadlines of the next week, the nearest first."""
        ahead = [
            (item.due, item) for item in self._undone_deadlines() if item.due and item.due <= self._run.today + WEEK
        ]
        return [item for _, item in sorted(ahead, key=lambda pair: pair[0])]

    def unreadable(self) -> list[Item]:
        """The open mail of the last 30 days that could not be read in full, with the cause as its quote."""
        return [item for item in self._unreadable if item.done_box not in self._marks]

    def still_open(self) -> set[str]:
        """The ids of all that is listed, or will be once its deadline is near."""
        threads = [*self._open_threads(self._requests), *self._open_threads(self._own_requests)]
        return {item.id for thread in [*threads, self._undone_deadlines()] for item in thread}

    def found(self) -> set[str]:
        """The ids of all that asks or falls due, also where it is ticked."""
        return {mail.id for mail, _ in (*self._requests, *self._own_requests)} | {
            item.id for items in self._deadlines.values() for item in items
        }

    def _judge_received(self, mail: Mail) -> None:
        if mail.archived or self._is_muted(mail.sender.address) or self._is_muted(mail.reply_to):
            return
        is_answered = self._history.has_replied(mail)
        if mail.kind == "personal" and is_answered:
            return
        if mail.kind in ("personal", "automatic") and mail.id in self._recent:
            self._note_problems(mail)
        if not is_answered and self._may_ask(mail):
            self._find_request(mail)
        if mail.kind != "invitation":
            self._find_deadline(mail)

    def _judge_sent(self, mail: Mail) -> None:
        asked = next((to for to in mail.to if to.address not in self._me), None)
        if not asked or mail.kind != "personal" or self._history.thread_of(mail) not in self._late_threads:
            return
        if self._is_muted(asked.address) or self._history.got_answer(mail) or (mail.archived and not mail.text):
            return
        said = sentences_of(mail)
        quote = self._judge.request_in(mail, said, is_likely=not mail.parents) if said else ""
        if quote and not self._is_settled(mail, quote):
            self._own_requests.append((mail, Item.of(mail, asked, quote, self._run)))

    def _find_request(self, mail: Mail) -> None:
        said = meant_for(mail, self._me, self._names)
        if not self._is_for_user(mail, said):
            return
        due = min(self._deadlines_in(mail, said), default=None)
        quote, attachment = self._judge.request_in(mail, said, is_likely=bool(due)) if said else "", ""
        enclosed_due = list(self._enclosed_deadlines(mail))
        for name, enclosed in enclosures_of(mail):
            # With a note of its own, a forward asks only what the note asks.
            if not quote and (name or not mail.text):
                is_likely = any(deadline.attachment == name for deadline in enclosed_due)
                quote, attachment = self._judge.request_in(mail, enclosed, is_likely=is_likely), name
        if (
            quote
            and (mail.id in self._accepted or not self._is_unsolicited(mail))
            and not self._is_settled(mail, quote)
        ):
            due = due or min(enclosed_due, default=None)
            item = self._item(mail, quote, due and due.day, attachment or (due.attachment if due else ""))
            self._requests.append((mail, item))

    def _find_deadline(self, mail: Mail) -> None:
        said = meant_for(mail, self._me, self._names) if mail.kind == "personal" else sentences(mail.text)
        if mail.kind == "personal" and not self._is_for_user(mail, said):
            return
        today = self._run.today
        ahead = [*self._deadlines_in(mail, [*said, mail.subject], first=today), *self._enclosed_deadlines(mail)]
        due = min(ahead, key=lambda deadline: deadline.day, default=None)
        if not due or due.day > today + FARTHEST_DEADLINE:
            return
        # A far deadline is only held, so the chat model can wait.
        if due.day <= today + WEEK:
            if mail.kind != "automatic" and self._is_unsolicited(mail):
                return
            if mail.kind == "personal" and self._is_settled(mail, due.quote):
                return
        item = self._item(mail, due.quote, due.day, due.attachment)
        same_day = self._deadlines.setdefault((item.address, due.day), [])
        if not any(_is_same_bill(item, newer) for newer in same_day):
            same_day.append(item)

    def _note_problems(self, mail: Mail) -> None:
        parts = [("", mail.problem), *((file.name, file.problem) for file in mail.attachments)]
        self._unreadable += [self._item(mail, problem, None, name) for name, problem in parts if problem][:1]

    def _may_ask(self, mail: Mail) -> bool:
        """Whether it is personal, or a reply on a list in which someone whom the user knows has put them under To."""
        is_known = self._is_known(mail) or mail.id in self._accepted
        is_direct = is_known and any(to.address in self._me for to in mail.to) and bool(mail.parents)
        return mail.kind == "personal" or (mail.kind == "list" and is_direct)

    def _is_for_user(self, mail: Mail, said: list[str]) -> bool:
        """Whether some of its text speaks to the user, or it has no text and is addressed to them."""
        return bool(said) or (not sentences_of(mail) and any(to.address in self._me for to in mail.to))

    def _item(self, mail: Mail, quote: str, due: date | None, attachment: str = "") -> Item:
        item = Item.of(mail, mail.sender, quote, self._run, due)
        return item.model_copy(update={"namesake": self._history.is_namesake(mail.sender), "attachment": attachment})

    def _is_unsolicited(self, mail: Mail) -> bool:
        """Whether a stranger's first message on that subject is a pitch or scam. A follow-up sells nothing itself."""
        first, is_suspect = self._history.opening(mail), self._history.is_namesake(mail.sender)
        if self._is_known(mail) or mail.sender.address in self._genuine:
            return False
        if not self._judge.is_unsolicited(first, is_suspect=is_suspect):
            self._genuine.add(mail.sender.address)
            return False
        if mail.kind == "personal" and mail.id in self._recent:
            self.unsolicited[mail.sender.address] = self._item(first, "", None)
        return True

    def _is_settled(self, mail: Mail, quote: str) -> bool:
        return any(self._judge.settles(later, quote) for later in self._history.sequels(mail))

    def _is_late(self, asked: date) -> bool:
        return working_days(asked, min(self._run.today, asked + WEEK)) >= PATIENCE_WORKING_DAYS

    def _is_old(self, item: Item) -> bool:
        """Whether its latest message is over 30 days old, and no deadline lies ahead."""
        return item.id not in self._recent and (item.due or date.min) < self._run.today

    def _deadlines_in(self, mail: Mail, said: list[str], first: date = date.min) -> list[Deadline]:
        written, order = day_of(mail, self._run), self._run.settings.date_order
        return self._falling_due(mail, {text: days_in(text, written, order) for text in said}, max(written, first))

    def _enclosed_deadlines(self, mail: Mail) -> Iterator[Deadline]:
        """The deadlines in its forward and files. Only dates count: nothing tells which "Friday" was meant."""
        written, order = day_of(mail, self._run), self._run.settings.date_order
        for name, enclosed in enclosures_of(mail):
            days = {text: written_days(text, written, order) for text in enclosed}
            yield from self._falling_due(mail, days, self._run.today, name)

    def _falling_due(
        self, mail: Mail, days: dict[str, list[date]], first: date, attachment: str = ""
    ) -> list[Deadline]:
        dated = [
            Deadline(max(found), text, attachment) for text, found in days.items() if found and max(found) >= first
        ]
        return [deadline for deadline in dated[:DATED_SENTENCES] if self._judge.falls_due(mail, deadline.quote)]

    def _open_threads(self, found: list[tuple[Mail, Item]]) -> list[list[Item]]:
        """Each person's requests in each thread, newest first, back to one that is ticked as done."""
        threads: dict[object, list[Item]] = {}
        for mail, item in found:
            threads.setdefault((item.address, self._history.thread_of(mail)), []).append(item)
        undone = (list(takewhile(lambda item: item.done_box not in self._marks, items)) for items in threads.values())
        return list(filter(None, undone))

    def _undone_deadlines(self) -> list[Item]:
        return [item for items in self._deadlines.values() for item in items if item.done_box not in self._marks]

    def _is_known(self, mail: Mail) -> bool:
        return self._history.knows(mail.sender.address)

    def _is_muted(self, address: str) -> bool:
        return bool(address) and box_key("mute", address) in self._marks


def _is_same_bill(first: Item, second: Item) -> bool:
    """Whether one may be the other's reminder: they do not name different sums or files."""
    sums = [set(_AMOUNT.findall(item.quote)) for item in (first, second)]
    files = [item.attachment for item in (first, second)]
    return not (all(sums) and sums[0].isdisjoint(sums[1])) and not (all(files) and files[0] != files[1])


def _thread_item(thread: list[Item]) -> Item:
    """The latest request, with the day of the first."""
    due = next((item.due for item in thread if item.due), None)
    return thread[0].model_copy(update={"since": thread[-1].since, "due": due})
