"""Finds each message's requests, deadline, promises, change and news. Headers decide first, and then the model."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import product, takewhile

from agents.inbox import reading
from agents.inbox.judging import PITCH_CHANCE, Judge, without_greeting
from agents.inbox.reading import History, NamedDay, named_days, sentences_for_user, sentences_of, sums_in
from agents.inbox.report import InboxReport, Item, box_key, day_of
from memory.mail import KEEP, held, hold, retire
from memory.message import Mail
from tools.days import WEEK, days_in, working_days
from tools.judge.verdicts import EVEN_CHANCE
from tools.model.errors import NoTimeLeft
from tools.personal.mail.accounts import Mailbox
from tools.run import Run
from tools.text import sentences, shorten

PATIENCE_WORKING_DAYS = 3

Found = list[tuple[Mail, Item]]

CHANGES_COUNT_FOR = timedelta(days=14)
MOST_JUDGED_DAYS = 3  # of one text
UPDATE_CHARACTERS = 200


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
        """The new mail that asks nothing but has news or a change. People whom the user has written to come first."""
        listed = {item.id for item in (*self.needs_reply(), *self.dated())}
        news = [item for item in self.not_done(self.news) if item.id not in listed]
        return sorted(news, key=lambda item: item.stranger)

    def count_unlisted_new_mail(self) -> int:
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
        still_open |= in_doubt & held().keys()
        hold(still_open, {mail.id for mail in seen} - still_open, run.now)
        if run.model.off or not (self.unjudged or without_verdict):
            midnight = run.now.replace(hour=0, minute=0, second=0)
            retire(mailbox.accounts, midnight - KEEP, was_judged=not run.model.off)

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


class Triage:
    def __init__(self, run: Run, mailbox: Mailbox, marks: set[str], judge: Judge, last: InboxReport | None) -> None:
        """Prepare the triage. `last` is the report of an earlier day, whose news are not told again."""
        self._run, self._messages, self._me, self._judge = run, mailbox.messages, mailbox.me, judge
        self._history, self._names = History(mailbox), reading.names_of_user(mailbox)
        recent = {mail.id for mail in mailbox.messages if day_of(mail, run) >= run.today - KEEP}
        since, told = (last.date, set(last.new)) if last else (run.today - timedelta(1), set())
        new = {mail.id for mail in mailbox.messages if day_of(mail, run) >= since and not mail.outgoing} - told
        self._found = Findings(run.today, self._history, marks, recent, new)
        # The mail that showed their senders to be known may since have been dropped.
        self._held = held().keys() - recent
        self._postponing: set[str] = set()  # the replies that only say "later"
        self._asking: set[str] = set()  # also those that are settled, or pitches
        self._doubtful: set[str] = set()  # more likely a pitch than not, but not surely enough to leave out
        # Most requests are answered in time, and then need never be judged.
        self._late_threads = {
            self._history.thread_of(mail)
            for mail in mailbox.messages
            if mail.outgoing and is_answer_late(day_of(mail, run), run.today)
        }

    def judge_all(self) -> Findings:
        """Judge the mail, the most pressing first, for as long as there is time."""
        in_order = sorted(self._messages, key=self._judging_priority, reverse=True)
        for mail in self._run.track(in_order, "Reading the mail"):
            try:
                (self._judge_sent if mail.outgoing else self._judge_received)(mail)
            except NoTimeLeft:
                self._found.unjudged.append(mail)
        return self._found

    def _judging_priority(self, mail: Mail) -> tuple[bool, datetime]:
        """A sort key that is greatest for new mail and mail that names a day of this week, and then the newest."""
        days = () if mail.outgoing else named_days(mail, sentences(mail.text), self._run)
        return mail.id in self._found.new or any(map(self._is_this_week, days)), mail.sent

    def _judge_received(self, mail: Mail) -> None:
        if mail.archived or self._is_muted(mail.sender.address) or self._is_muted(mail.reply_to):
            return
        said = sentences_for_user(mail, self._me, self._names) if self._may_ask(mail) else sentences(mail.text)
        if mail.kind == "personal" and not said and (sentences_of(mail) or not self._is_to_user(mail)):
            return  # It speaks only to others.
        is_answered = self._is_answered(mail)
        is_open = not (is_answered and mail.kind == "personal")
        if is_open and mail.kind in ("personal", "automatic") and mail.id in self._found.recent:
            parts = [("", mail.problem), *((file.name, file.problem) for file in mail.attachments)]
            self._found.damaged += [self._item(mail, [problem], None, name) for name, problem in parts if problem][:1]
        days = named_days(mail, said, self._run)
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
        recipient = next((to for to in mail.to if to.address not in self._me), None)
        is_gone = mail.archived and not mail.text
        if not recipient or mail.kind != "personal" or self._is_muted(recipient.address) or is_gone:
            return
        said = sentences_of(mail)
        if said and self._history.thread_of(mail) in self._late_threads and not self._is_answered(mail):
            quotes = self._judge.requests_in(mail, said, self._history.parent_of(mail))
            if quotes and not self._is_settled(mail):
                self._found.sent_requests.append((mail, Item.of(mail, recipient, quotes, self._run)))
        quotes = self._judge.promises_in(mail, said) if said and mail.id in self._found.recent else []
        sent_later = self._history.next_exchanged(mail, outgoing=True)
        if quotes and not any(self._judge.keeps(later, mail) for later in sent_later):
            days = days_in(" ".join(quotes), day_of(mail, self._run), self._run.settings.date_order).values()
            self._found.promises.append((mail, Item.of(mail, recipient, quotes, self._run, min(days, default=None))))

    def _find_request(self, mail: Mail, said: list[str], days: list[NamedDay]) -> None:
        """Add what the sentences `said`, or else an enclosure, ask of the user, unless it is settled or a pitch."""
        quotes, attachment = self._judge.requests_in(mail, said, self._history.parent_of(mail)) if said else [], ""
        for name, enclosed in reading.enclosures_of(mail):
            # With a note of its own, a forward asks only what the note asks.
            if not quotes and (name or not mail.text):
                quotes, attachment = self._judge.requests_in(mail, enclosed), name
        self._asking |= {mail.id} if quotes else set()
        first = self._history.first_from_sender(mail)
        if quotes and (mail.id in self._held or not self._is_unsolicited(mail, first)) and not self._is_settled(mail):
            due = self._deadline_among(mail, days)
            item = self._item(mail, quotes, due and due.day, attachment or (due.attachment if due else ""))
            self._found.requests.append((mail, item))

    def _find_change_or_news(self, mail: Mail, said: list[str], *, is_open: bool, is_near: bool) -> bool:
        """Add the message's change or news. Returns whether it changes something and asks nothing."""
        # A firm's "change" is of its terms, unless it names a day that is near.
        may_change = is_open and (mail.kind == "personal" or is_near)
        may_change &= day_of(mail, self._run) >= self._run.today - CHANGES_COUNT_FOR
        if not said or not (may_change or mail.id in self._found.new):
            return False
        kind = self._judge.kind_of(mail, said)
        is_change = kind == "change" and may_change
        text = " ".join(without_greeting([sentence for sentence in said if sentence != mail.subject]))
        if is_change and mail.sender.address not in self._found.unsolicited:
            self._found.changes.append((mail, self._item(mail, [text or mail.subject], None)))
        if (is_change or kind == "news") and mail.id in self._found.new and mail.id not in self._asking:
            self._found.news.append((mail, self._item(mail, [shorten(text or mail.subject, UPDATE_CHARACTERS)], None)))
        return is_change and mail.id not in self._asking

    def _find_deadline(self, mail: Mail, days: list[NamedDay]) -> None:
        """Add the message's deadline among these days, unless it is a pitch, paid or settled."""
        # A day that comes while the text is kept anyway is judged when it is near.
        is_kept_until = day_of(mail, self._run) + KEEP
        ahead = [day for day in days if self._is_this_week(day) or day.day > max(is_kept_until, self._run.today)]
        if not (due := self._deadline_among(mail, ahead)):
            return
        if self._is_this_week(due):
            # A firm's bill stands, whatever else the firm has sent.
            first = self._history.first_from_sender(mail) if mail.id in self._asking else mail
            if (mail.kind != "automatic" and self._is_unsolicited(mail, first)) or self._is_paid(mail):
                return
        if not (mail.kind == "personal" and self._is_from_contact(mail) and self._is_settled(mail)):
            self._found.deadlines.append((mail, self._item(mail, [due.sentence], due.day, due.attachment)))

    def _may_ask(self, mail: Mail) -> bool:
        """Whether a message can ask something of the user: it is personal, or a contact's reply to them on a list."""
        is_known = self._is_from_contact(mail) or mail.id in self._held
        is_direct = is_known and self._is_to_user(mail) and bool(mail.parents)
        return mail.kind == "personal" or (mail.kind == "list" and is_direct)

    def _is_to_user(self, mail: Mail) -> bool:
        return any(to.address in self._me for to in mail.to)

    def _item(self, mail: Mail, quotes: list[str], due: date | None, attachment: str = "") -> Item:
        sender = {"namesake": self._history.is_namesake(mail.sender), "stranger": not self._is_from_contact(mail)}
        more = {"attachment": attachment, "doubtful": mail.id in self._doubtful, "asks": mail.id in self._asking}
        return Item.of(mail, mail.sender, quotes, self._run, due).model_copy(update=sender | more)

    def _is_unsolicited(self, mail: Mail, first: Mail) -> bool:
        """Whether a stranger's `first` message is a pitch or scam, which is then noted. A follow-up sells nothing."""
        chance = 0 if self._is_from_contact(mail) else self._judge.chance_of_a_pitch(first, sentences_of(first))
        if chance < PITCH_CHANCE:
            self._doubtful |= {mail.id} if chance > EVEN_CHANCE else set()
            return False
        if mail.kind == "personal" and mail.id in self._found.recent:
            self._found.unsolicited[mail.sender.address] = self._item(first, [], None)
        return True

    def _is_answered(self, mail: Mail) -> bool:
        """Whether the message has had an answer that says more than "later"."""
        if not (answer := self._history.answer_to(mail)):
            return mail.answered and not mail.outgoing
        is_watched = mail.kind == "personal" and (mail.id in self._found.recent or mail.id in self._held)
        if is_watched and self._judge.postpones(answer, mail):
            self._postponing.add(answer.id)
            return False
        return True

    def _is_settled(self, mail: Mail) -> bool:
        """Whether the model finds that a later message withdraws this one, or shows that it was seen to."""
        sequels = (later for later in self._history.possible_settlements(mail) if later.id not in self._postponing)
        return any(self._judge.settles(later, mail) for later in sequels)

    def _is_paid(self, bill: Mail) -> bool:
        """Whether a later message from the bill's sender, with one of its sums, is a receipt for it."""
        sums = sums_in(" ".join([bill.text, *(file.text for file in bill.attachments)]))
        later = [mail for mail in self._history.next_exchanged(bill, outgoing=False) if sums & sums_in(mail.text)]
        return any(self._judge.settles(mail, bill) for mail in later)

    def _is_this_week(self, named: NamedDay) -> bool:
        return self._run.today <= named.day <= self._run.today + WEEK

    def _deadline_among(self, mail: Mail, days: list[NamedDay]) -> NamedDay | None:
        """The nearest of those days that the model takes for a deadline, a coming one before a missed one."""
        nearest = sorted(days, key=lambda named: (named.day < self._run.today, named.day))[:MOST_JUDGED_DAYS]
        return next((named for named in nearest if self._judge.is_deadline(mail, named.sentence, named.words)), None)

    def _is_from_contact(self, mail: Mail) -> bool:
        return self._history.has_written_to(mail.sender.address)

    def _is_muted(self, address: str) -> bool:
        return bool(address) and box_key("mute", address) in self._found.marks
