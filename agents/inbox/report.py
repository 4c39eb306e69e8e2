"""The day's mail, and how it reads."""

import datetime as dt
import platform
from collections.abc import Collection
from typing import Literal
from urllib.parse import quote, urlencode

from pydantic import BaseModel, Field

from memory.mail import KEEP
from memory.marks import state_of
from memory.message import Address, Mail
from tools.personal.mail.folder import key_of
from tools.report.blocks import Block, Bullets, Checkbox, Emphasis, FileLink, Heading, Paragraph, Quote, Report, Span
from tools.report.wording import day_name, long_date
from tools.run import Run
from tools.text import one_line, plural, shorten

MAILS_SHOWN = 5
LONGEST_QUOTE_CHARACTERS = 300
SENT_MAIL_SECTIONS = ("You promised", "Waiting on")  # the sections whose messages the user wrote


def day_of(mail: Mail, run: Run) -> dt.date:
    """The day on which a message was sent, in the user's time zone and no later than today."""
    return min(mail.sent.astimezone(run.settings.zone).date(), run.today)


def box_key(kind: Literal["done", "mute"], subject: str) -> str:
    """The key of the mark that says that a Message-ID is done, or that an address is muted."""
    return f"{kind}:{key_of(subject)[:12]}"


class Item(BaseModel):
    """A message as the inbox report and the briefing list it."""

    id: str
    who: str
    address: str
    subject: str
    quote: str
    since: dt.date
    due: dt.date | None
    namesake: bool = False  # the user writes to that name at another address
    attachment: str = ""  # the attached file that the quote or the deadline is from
    quotes: list[str] = Field(default_factory=list)  # one for each request; the first is `quote`
    stranger: bool = False  # the user has not written to that address
    doubtful: bool = False  # it may well be a pitch
    asks: bool = False  # its sender wants an answer
    reply_to: str = ""  # where the sender wants an answer, if not at `address`

    @classmethod
    def of(cls, mail: Mail, who: Address, quotes: list[str], run: Run, due: dt.date | None = None) -> "Item":
        """The item for a message from or to `who`, with its quotes cut to length."""
        return cls(
            id=mail.id,
            who=shorten(str(who), 80),
            address=who.address,
            subject=mail.subject or "(no subject)",
            quote=shorten("".join(quotes[:1]), LONGEST_QUOTE_CHARACTERS),
            quotes=[shorten(text, LONGEST_QUOTE_CHARACTERS) for text in quotes],
            since=day_of(mail, run),
            due=due,
            reply_to="" if mail.outgoing or mail.is_passed_on else mail.reply_to,
        )

    @property
    def done_box(self) -> str:
        return box_key("done", self.id)

    @property
    def mute_box(self) -> str:
        return box_key("mute", self.address)

    @property
    def message_link(self) -> str:
        """A link that opens the message in Apple Mail on a Mac, and elsewhere in a program such as Thunderbird."""
        if not self.id.startswith("<"):
            return ""
        is_mac = platform.system() == "Darwin"
        return f"message:{quote(self.id, safe='@')}" if is_mac else f"mid:{quote(self.id.strip('<>'), safe='@')}"

    def reply_link(self, text: str = "") -> str:
        """A mailto: link that opens a reply with that text in the user's mail program."""
        subject = self.subject if self.subject.lower().startswith("re:") else f"Re: {self.subject}"
        fields = {"subject": one_line(subject), "In-Reply-To": one_line(self.id) if self.id.startswith("<") else ""}
        fields["body"] = "\r\n".join(text.splitlines())
        query = urlencode({name: value for name, value in fields.items() if value}, quote_via=quote)
        return f"mailto:{quote(self.reply_to or self.address, safe='@')}?{query}"

    def state(self, marks: Collection[str], day: dt.date) -> str:
        """The user's mark on the item: "done", "not today", "sender muted", or empty."""
        return state_of(self.done_box, marks, day) or ("sender muted" if self.mute_box in marks else "")

    @property
    def said(self) -> str:
        return " … ".join(self.quotes) or self.quote

    def remarks(self, today: dt.date, with_caution: bool = True) -> str:
        """One phrase with the item's due date, its day, its attachment, and a caution about a namesake."""
        since = "came today" if self.since == today else f"since {day_name(self.since, today)}"
        due = f"{'was due' if self.due < today else 'due'} {day_name(self.due, today)}" if self.due else ""
        caution = "not the address that you write to" if self.namesake and with_caution else ""
        return "; ".join(filter(None, [caution, due, since, self.attachment and f"see {shorten(self.attachment, 80)}"]))

    def as_unreadable(self) -> str:
        """The line for a message whose quote says why it could not be read."""
        part = shorten(self.attachment, 80) or "Its text"
        return f"{self.who} ({self.address}): {self.subject}. {part}: {self.quote}."


class InboxReport(Report):
    date: dt.date
    accounts: str  # a hash that tells which were read
    messages: int | None  # the number of recent ones; None where no account could be read
    needs_reply: list[Item]
    waiting: list[Item]
    dated: list[Item]
    promised: list[Item] = Field(default_factory=list)
    updates: list[Item] = Field(default_factory=list)
    new: list[str] = Field(default_factory=list)  # the ids of the mail since the report of an earlier day
    others: int = 0  # how many of those are in no list
    changes: list[Item] = Field(default_factory=list)  # recent mail that moves or cancels something
    unsolicited: list[Item]
    muted: int
    muted_senders: list[str] = Field(default_factory=list)  # those who have written lately
    gaps: list[str] = Field(default_factory=list)  # a sentence for each part that was not read or not judged
    lacks: list[str] = Field(default_factory=list)  # what it was made without: "chat model"
    unreadable: list[Item] = Field(default_factory=list)
    days: int = KEEP.days  # how far back it looked

    def file_name(self, day: dt.date) -> str:
        return f"inbox_{day:%Y%m%d}.md"

    def sections(self) -> dict[str, list[Item]]:
        """The report's lists that have items, by heading. A request with a deadline stands only among the requests."""
        requests = {item.id for item in self.needs_reply}
        dated = [item for item in self.dated if item.id not in requests]
        received = {"Needs you": self.needs_reply, "Dated": dated}
        sent = {"You promised": self.promised, "Waiting on": self.waiting}
        return {name: items for name, items in (received | sent).items() if items}

    def others_line(self) -> str:
        count = plural(self.others, "other new message")
        return f"{count} {'is' if self.others == 1 else 'are'} not listed." if self.others else ""

    def summary(self) -> str:
        if self.messages is None:
            return "No mail could be read."
        count = len(self.needs_reply)
        needs = f"{count:,} {'needs' if count == 1 else 'need'} you"
        waiting = f" You are waiting on {plural(len(self.waiting), 'answer')}." if self.waiting else ""
        if self.gaps:
            found = f"Of what was read, {needs}, and more may." if count else "What was not read may need you."
            return f"Not all of your mail was read. {found}{waiting}"
        if not self.messages:
            return f"There is no mail from the last {self.days} days."
        if self.unreadable:
            needs = needs if count else "no request was found"
            needs += f", and {len(self.unreadable):,} could not be read in full"
        elif not count:
            needs = "none needs you"
        return f"Of {plural(self.messages, 'message')} in the last {self.days} days, {needs}.{waiting}"

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Heading(f"Inbox — {long_date(self.date)}", 1), Paragraph(self.summary())]
        for name, items in self.sections().items():
            blocks.append(Heading(f"{name} ({len(items):,})"))
            for item in items:
                reply: list[Span] = [" · ", FileLink("Reply", item.reply_link())] if item.asks else []
                blocks += [
                    Heading(f"{item.who}: {item.subject}", 3),
                    *map(Quote, item.quotes or [item.quote]),
                    Paragraph(Emphasis(f"{item.address} · {item.remarks(self.date)}"), *reply),
                    Checkbox("done", item.done_box),
                    *([] if name in SENT_MAIL_SECTIONS else [Checkbox("never this sender", item.mute_box)]),
                ]
        if self.updates:
            lines = [f"{item.who}, {item.subject}: “{item.quote}”" for item in self.updates]
            blocks += [Heading(f"Updates ({len(lines):,})"), Bullets(lines)]
        if self.others:
            blocks.append(Paragraph(Emphasis(self.others_line())))
        if self.unreadable:
            blocks.append(Heading(f"Could not be read in full ({len(self.unreadable):,})"))
            blocks.append(Bullets([item.as_unreadable() for item in self.unreadable]))
        if self.unsolicited:
            blocks.append(Heading(f"Left out as pitches or scams ({len(self.unsolicited):,})"))
            blocks.append(Bullets([f"{item.who} ({item.address}): {item.subject}" for item in self.unsolicited]))
        if self.muted:
            undo = "To bring one back: daybreak inbox --unmute ADDRESS"
            blocks.append(Paragraph(Emphasis(f"Left out: {plural(self.muted, 'muted sender')}. {undo}")))
        return blocks
