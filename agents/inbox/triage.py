"""Sorts recent mail into what needs the user, what they wait on, and what falls due. Headers decide first."""

from collections.abc import Iterable
from datetime import date, timedelta
from itertools import takewhile

from agents.inbox.addressing import meant_for, own_names, sentences_of
from agents.inbox.days import days_in, working_days
from agents.inbox.history import History, topic_of
from agents.inbox.judging import Judge
from agents.inbox.report import Item, box_key, day_of
from memory.message import Address, Mail
from tools.personal.mail.accounts import Mailbox
from tools.run import Run
from tools.text import sentences

PATIENCE = 3  # working days
WEEK = timedelta(days=7)
DATED_SENTENCES = 4  # of one message


class Triage:
    def __init__(self, run: Run, mailbox: Mailbox, marks: set[str], judge: Judge) -> None:
        self._run, self._me, self._marks, self._judge = run, mailbox.me, marks, judge
        self._history, self._names = History(mailbox), own_names(mailbox)
        self.unsolicited: dict[str, Item] = {}
        """What was left out as a pitch or a scam, by its sender. The model can be wrong, so the report names it."""
        newest_first = mailbox.messages[::-1]
        self._sent = [
            one for one in newest_first if one.outgoing and (one.text or not one.archived) and sentences_of(one)
        ]
        self._genuine: set[str] = set()  # strangers with a message that is no pitch
        self._received = [
            one for one in newest_first if not (one.outgoing or one.archived or self._is_muted(one.sender))
        ]

    def needs_reply(self) -> list[Item]:
        """The nearest deadline first, then the longest wait. Strangers without a deadline, and namesakes, last."""
        found = []
        for mail in self._run.track([one for one in self._received if self._may_ask(one)], "Reading the mail"):
            own = meant_for(mail, self._me, self._names)
            due = min(self._deadlines(mail, own), default=(None, ""))[0]
            quote = self._judge.request_in(mail, own, is_likely=bool(due)) if own else ""
            if quote and not self._is_unsolicited(mail) and not self._is_settled(mail, quote):
                found.append((mail, self._item(mail, quote, due)))
        known = {mail.id for mail, _ in found if self._is_known(mail)}
        items = self._one_a_thread(found)
        items.sort(key=lambda item: (item.due or date.max, item.since))
        return sorted(items, key=lambda item: (item.namesake, item.id not in known and not item.due))

    def waiting(self) -> list[Item]:
        """The longest wait first."""
        found = []
        # Most requests are answered in time, and then need never be judged.
        old_topics = {topic_of(one) for one in self._sent if self._is_late(day_of(one, self._run))}
        for mail in self._run.track([one for one in self._sent if topic_of(one) in old_topics], "Reading sent mail"):
            asked = next((one for one in mail.to if one.address not in self._me), None)
            if not asked or mail.kind != "personal" or self._is_muted(asked) or self._history.got_answer(mail):
                continue
            quote = self._judge.request_in(mail, sentences_of(mail), is_likely=not mail.parents)
            if quote and not self._is_settled(mail, quote):
                found.append((mail, Item.of(mail, asked, quote, self._run)))
        late = [item for item in self._one_a_thread(found) if self._is_late(item.since)]
        return sorted(late, key=lambda item: item.since)

    def dated(self) -> list[Item]:
        """The nearest first. A bill and its reminder are one item."""
        found: dict[tuple[str, date], Item] = {}
        today = self._run.today
        for mail in self._received:
            if mail.kind == "invitation" or (mail.kind == "personal" and self._history.has_replied(mail)):
                continue
            own = meant_for(mail, self._me, self._names) if mail.kind == "personal" else sentences(mail.text)
            ahead = self._deadlines(mail, [*own, mail.subject] if own else [], first=today)
            due, quote = min(ahead, key=lambda one: one[0], default=(date.max, ""))
            if due > today + WEEK or (mail.kind != "automatic" and self._is_unsolicited(mail)):
                continue
            if mail.kind != "personal" or not self._is_settled(mail, quote):
                found.setdefault((mail.sender.address, due), self._item(mail, quote, due))
        return sorted(self._undone(found.values()), key=lambda item: item.due or today)

    def _may_ask(self, mail: Mail) -> bool:
        """Mail from a list counts only as a reply in which someone whom the user knows has put them under To."""
        is_direct = self._is_known(mail) and any(one.address in self._me for one in mail.to) and bool(mail.parents)
        return (mail.kind == "personal" or (mail.kind == "list" and is_direct)) and not self._history.has_replied(mail)

    def _item(self, mail: Mail, quote: str, due: date | None) -> Item:
        item = Item.of(mail, mail.sender, quote, self._run, due)
        return item.model_copy(update={"namesake": self._history.is_namesake(mail.sender)})

    def _is_unsolicited(self, mail: Mail) -> bool:
        """The follow-up to a pitch sells nothing itself, so the first message decides."""
        first, is_suspect = self._history.opening(mail), self._history.is_namesake(mail.sender)
        if self._is_known(mail) or mail.sender.address in self._genuine:
            return False
        if not self._judge.is_unsolicited(first, is_suspect=is_suspect):
            self._genuine.add(mail.sender.address)
            return False
        if mail.kind == "personal":
            self.unsolicited[mail.sender.address] = self._item(first, "", None)
        return True

    def _is_settled(self, mail: Mail, quote: str) -> bool:
        return any(self._judge.settles(later, quote) for later in self._history.sequels(mail))

    def _is_late(self, asked: date) -> bool:
        return working_days(asked, self._run.today) >= PATIENCE

    def _deadlines(self, mail: Mail, own: list[str], first: date = date.min) -> list[tuple[date, str]]:
        written, order = day_of(mail, self._run), self._run.settings.date_order
        days = {one: [day for day in days_in(one, written, order) if day >= max(written, first)] for one in own}
        dated = [(max(found), one) for one, found in days.items() if found][:DATED_SENTENCES]
        return [(day, one) for day, one in dated if self._judge.falls_due(mail, one)]

    def _one_a_thread(self, found: list[tuple[Mail, Item]]) -> list[Item]:
        """The latest request, with the day of the first that is not done. `found` has the newest first."""
        threads: dict[tuple[str, str], list[Item]] = {}
        for mail, item in found:
            threads.setdefault((item.address, topic_of(mail) or mail.id), []).append(item)
        items = []
        for thread in threads.values():
            if still_open := list(takewhile(lambda item: item.done_box not in self._marks, thread)):
                due = next((item.due for item in still_open if item.due), None)
                items.append(still_open[0].model_copy(update={"since": still_open[-1].since, "due": due}))
        return items

    def _undone(self, items: Iterable[Item]) -> list[Item]:
        return [item for item in items if item.done_box not in self._marks]

    def _is_known(self, mail: Mail) -> bool:
        return self._history.knows(mail.sender.address)

    def _is_muted(self, person: Address) -> bool:
        return box_key("mute", person.address) in self._marks
