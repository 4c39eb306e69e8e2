"""What triage found in the mail, and the report's lists that follow from it and from the user's marks."""

from dataclasses import dataclass, field
from datetime import date
from itertools import product, takewhile

from agents.inbox.deadlines import sums_in
from agents.inbox.history import History
from agents.inbox.report import Item
from memory import mail as stored_mail
from memory.message import Mail
from tools.days import WEEK, working_days
from tools.personal.mail.accounts import Mailbox
from tools.run import Run

PATIENCE_WORKING_DAYS = 3

Found = list[tuple[Mail, Item]]


@dataclass
class Findings:
    today: date
    history: History
    marks: set[str]
    recent: set[str]  # the ids of the last 30 days' mail
    new: set[str]  # the ids of the mail that came since the last report
    requests: Found = field(default_factory=list)
    sent_requests: Found = field(default_factory=list)
    promises: Found = field(default_factory=list)
    deadlines: Found = field(default_factory=list)
    changes: Found = field(default_factory=list)
    news: Found = field(default_factory=list)
    damaged: list[Item] = field(default_factory=list)  # not read in full, with the cause as the quote
    unsolicited: dict[str, Item] = field(default_factory=dict)  # by sender. The model can be wrong, so they are named.
    unjudged: list[Mail] = field(default_factory=list)  # for lack of time

    def needs_reply(self) -> list[Item]:
        """The requests to the user, by deadline, then by wait. Strangers, old mail and namesakes are last."""

        def rank(item: Item) -> tuple[object, ...]:
            return item.namesake, self._is_old(item), item.stranger, item.due or date.max, item.since

        return sorted(map(_merged_requests, self._open_threads(self.requests)), key=rank)

    def waiting(self) -> list[Item]:
        """The user's requests whose answer is late, the longest wait first, and old mail last."""
        items = map(_merged_requests, self._open_threads(self.sent_requests))
        late = [item for item in items if is_answer_late(item.since, self.today)]
        return sorted(late, key=lambda item: (self._is_old(item), item.since))

    def promised(self) -> list[Item]:
        """The user's promises that are not yet kept, by their day and then by age."""
        return sorted(self.not_done(self.promises), key=lambda item: (item.due or date.max, item.since))

    def dated(self) -> list[Item]:
        """The deadlines of the next week, the nearest first. A bill and its reminder are one."""
        near = [item for _, item in _newest_first(self.deadlines) if item.due and item.due <= self.today + WEEK]
        undone = [item for item in without_reminders(near) if item.done_box not in self.marks]
        return sorted(undone, key=lambda item: (item.due, item.address))

    def updates(self) -> list[Item]:
        """The new mail that asks nothing but has news or a change. People whom the user knows come first."""
        listed = {item.id for item in (*self.needs_reply(), *self.dated())}
        news = [item for item in self.not_done(self.news) if item.id not in listed]
        return sorted(news, key=lambda item: item.stranger)

    def unlisted_count(self) -> int:
        """The number of new messages that are in no list."""
        lists = self.needs_reply(), self.dated(), self.updates(), self.damaged, self.unsolicited.values()
        return len(self.new - {item.id for items in lists for item in items} - {mail.id for mail in self.unjudged})

    def not_done(self, found: Found) -> list[Item]:
        """The items that the user has not marked as done, the newest first."""
        return [item for _, item in _newest_first(found) if item.done_box not in self.marks]

    def hold_open_mail(self, run: Run, mailbox: Mailbox, without_verdict: set[str]) -> None:
        """Keep the text of mail that is still open, however old it gets, and drop the text of other old mail.

        Mail that was held stays so if this run could not judge it, like that whose ids are `without_verdict`.
        """
        seen = [*mailbox.messages, *mailbox.deleted]
        in_doubt = without_verdict - {mail.id for mail, _ in (*self.requests, *self.sent_requests, *self.deadlines)}
        in_doubt |= {mail.id for mail in self.unjudged} | {mail.id for mail in seen if mailbox.gaps and mail.archived}
        lists = [*self._open_threads(self.requests), *self._open_threads(self.sent_requests)]
        still_open = {item.id for items in [*lists, self.not_done(self.deadlines)] for item in items}
        still_open |= in_doubt & stored_mail.held().keys()
        stored_mail.hold(still_open, {mail.id for mail in seen} - still_open, run.now)
        if run.model.off or not (self.unjudged or without_verdict):
            midnight = run.now.replace(hour=0, minute=0, second=0)
            stored_mail.retire(mailbox.accounts, midnight - stored_mail.KEEP, was_judged=not run.model.off)

    def _is_old(self, item: Item) -> bool:
        """Whether the item's latest message is over 30 days old, and no deadline lies ahead."""
        return item.id not in self.recent and (item.due or date.min) < self.today

    def _open_threads(self, found: Found) -> list[list[Item]]:
        """Each person's requests in each thread, newest first, back to one that is ticked as done."""
        threads: dict[object, list[Item]] = {}
        for mail, item in _newest_first(found):
            threads.setdefault((item.address, self.history.thread_of(mail)), []).append(item)
        undone = (list(takewhile(lambda item: item.done_box not in self.marks, items)) for items in threads.values())
        return list(filter(None, undone))


def is_answer_late(asked: date, today: date) -> bool:
    """Whether three working days have passed since a request was sent."""
    return working_days(asked, min(today, asked + WEEK)) >= PATIENCE_WORKING_DAYS


def _newest_first(found: Found) -> Found:
    return sorted(found, key=lambda pair: pair[0].sent, reverse=True)


def without_reminders(items: list[Item]) -> list[Item]:
    """The first item of each bill. Two of one day and sender are one, unless they name different sums or files."""
    kept, filed = [], set[object]()
    for item in items:
        day_and_sender, sums, file = [(item.due, item.address)], sums_in(item.quote), item.attachment
        # A bill is filed under each sum and file that it names ("" for none), and under None, which stands for any.
        if filed.isdisjoint(product(day_and_sender, [*sums, ""] if sums else [None], [file, ""] if file else [None])):
            kept.append(item)
            filed.update(product(day_and_sender, [*(sums or [""]), None], [file, None]))
    return kept


def _merged_requests(thread: list[Item]) -> Item:
    """One item for a thread's requests: the latest, with the day of the first and the quotes of all."""
    due = next((item.due for item in thread if item.due), None)
    quotes = list(dict.fromkeys(quote for item in thread for quote in item.quotes))
    return thread[0].model_copy(update={"since": thread[-1].since, "due": due, "quotes": quotes})
