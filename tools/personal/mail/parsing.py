"""Parses a message's bytes into a `Mail`: its text, who or what wrote it, and a newsletter's items."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.message import Message
from itertools import islice, pairwise
from typing import NamedTuple

from lxml import etree

from memory.message import Address, Kind, ListItem, Mail
from tools.formats.attachments import read_attachments
from tools.formats.mime import Contents, addresses, contents_of, parse_message, raw_header
from tools.personal.mail.quoting import Envelope, answers_typed_into, split_message, text_of_html, without_signature
from tools.personal.mail.roles import Role
from tools.text import WRAPPED_LINE_CHARACTERS, one_line, sentences, sha256_of, shorten, unwrapped

# Text may follow photos, so a message is needed whole. This holds 25 MB of files, which is what providers allow.
MESSAGE_BYTES = 36_000_000
KEPT_CHARACTERS = 20_000  # of its text, and of what it forwards
KEPT_BULK_CHARACTERS = 4_000  # of a list's text, before only its sentences with a number are kept
MOST_PARENTS = 50
_MESSAGE_ID = re.compile(r"<[^<>\s]+>")
# An alias service may keep a list's headers under names of its own.
_LIST_HEADER = re.compile(r"(?i)list-(?:id|post)|.+-original-list-(?:id|post|unsubscribe)")
_AUTOMATIC_HEADERS = ("X-Autoreply", "X-Autorespond", "X-Failed-Recipients")
# Mailboxes that by convention nobody reads, and those of a firm's desks (RFC 2142 and its like).
_UNATTENDED = re.compile(r"(?:.*[-_.+])?(?:no[-_.]?reply|do[-_.]?not[-_.]?reply|mailer-daemon|postmaster)(?![a-z])")
_DESK = re.compile(r"(?:info|support|sales|marketing|help|service|contact|hello|billing|accounts|orders?|team|admin)@")
# An alias service names itself in the headers that it adds, or wraps the writer's address in one of its own.
_ALIAS_SERVICE_HEADER = re.compile(r"x-(?:anonaddy|simplelogin|icloud-hme)\b")
_ORIGINAL_SENDER_HEADER = re.compile(r"(?:x-)?\w{2,}-(?:original|envelope)-(?:sender|from)")
_WRAPPED_ADDRESS = re.compile(r"\w(?:=|_at_|\.at\.)[\w-]+[._][\w.-]+@")
_ADDRESS_AS_NAME = re.compile(r"\w(?:@| at |\(a\))[\w-]+\.\w")
_ALIAS_SERVICES = "addy.io simplelogin.io proton.me duckduckgo.com relay.firefox.com"
_LINK_HOST = re.compile(r"(?:://|mailto:[^@>]*@)([\w.-]+)")
MOST_ITEMS, MOST_CHARACTERS_READ, MOST_CHARACTERS_OF_AN_ITEM = 40, 500_000, 1500
MOST_WORDS_OF_A_HEADING, MOST_WORDS_OF_A_BOLD_HEADING, MOST_WORDS_OF_A_BUTTON = 24, 32, 4
FEWEST_WORDS_OF_A_TITLE, FEWEST_WORDS_OF_AN_ITEM = 3, 7
_ADDRESS = re.compile(r"[(<\[]? ?(https?://[^\s<>()\]]+) ?[)>\]]?")
_BULLET = re.compile(r"(?:[-*•>]+|\d{1,2}[.)]) ")
_FULL_STOP = re.compile(r"[.。][\"”’)]?$")
_OPEN_END = re.compile(r"[?!…？！][\"”’)]?$")
_STYLED_BOLD = re.compile(r"font-weight: ?(?:bold|[6-9]00)|font-size: ?(?:19|[2-9]\d)px")
_HIDDEN = re.compile(r"display: ?none")
_BOLD_TAGS = {"b", "strong", "h1", "h2", "h3", "h4", "h5", "h6"}
_BOX_TAGS = {"td", "li", "hr", "section", "article", "footer"}
_LINE_TAGS = _BOX_TAGS | {"br", "p", "div", "tr", "blockquote"} | (_BOLD_TAGS - {"b", "strong"})


def read_mail(
    data: bytes, arrived: datetime, role: Role = "inbox", find_earlier: Callable[[str], Mail | None] = lambda _: None
) -> Mail:
    """Parse a message into its headers, own text, forward and attachments. Raises DaybreakError if it is damaged.

    `arrived` stands in for a missing date, `role` is its folder's, and `find_earlier` gives a message by its id.
    """
    message = parse_message(data)
    contents = contents_of(message)
    ids = _MESSAGE_ID.findall(raw_header(message, "Message-ID"))
    parents = _MESSAGE_ID.findall(f"{raw_header(message, 'References')} {raw_header(message, 'In-Reply-To')}")
    to, cc, reply_to = (addresses(message, name) for name in ("To", "Cc", "Reply-To"))
    is_for_another = any(person.address != contents.sender.address for person in reply_to)
    envelope = Envelope(contents.subject, (contents.sender,), to + cc, bool(parents), is_for_another)
    body = text_of_html(contents.body) if contents.is_html else contents.body
    own_text, forwarded, quoted = split_message(body, envelope)
    kind = "spam" if role == "unwanted" else _kind_by_headers(message, contents, own_text)
    text = unwrapped(without_signature(own_text))
    if kind == "personal" and quoted and parents and (answered := find_earlier(parents[-1])) and answered.outgoing:
        # The user's message may itself have quoted the one before it.
        before = find_earlier(answered.parents[-1]) if answered.parents else None
        answers = answers_typed_into(unwrapped(quoted), answered.text, before.text if before else "")
        text = "\n\n".join([text, *answers]).strip()
    enclosed = (f"{inner.heading}\n\n{unwrapped(inner.text)}" for inner in contents.enclosed)
    forwarded = "" if kind == "spam" else "\n\n".join([unwrapped(forwarded), *enclosed]).strip()
    problem = contents.problem
    if len(data) >= MESSAGE_BYTES:
        problem = f"only its first {MESSAGE_BYTES // 1_000_000} MB were read"
    elif kind in ("list", "spam") and len(text) > KEPT_BULK_CHARACTERS:
        text = _abridged(text)
        problem = f"past {KEPT_BULK_CHARACTERS:,} characters, only sentences with a number were read"
    elif len(text) > KEPT_CHARACTERS:
        problem = f"only its first {KEPT_CHARACTERS:,} characters were read"
    elif len(forwarded) > KEPT_CHARACTERS:
        problem = f"only the first {KEPT_CHARACTERS:,} characters of what it forwards were read"
    return Mail(
        id=ids[0] if ids else f"<{sha256_of(repr(contents))[:24]}@no-id.invalid>",
        sent=(contents.sent or arrived).astimezone(UTC),
        sender=contents.sender,
        to=to,
        cc=cc,
        reply_to=reply_to[0].address if reply_to else "",
        subject=shorten(contents.subject, 200),
        text=text[:KEPT_CHARACTERS],
        parents=tuple(dict.fromkeys(parents[:1] + parents[-MOST_PARENTS:])),
        kind=kind,
        outgoing=role == "sent",
        answered=False,
        forwarded=forwarded[:KEPT_CHARACTERS],
        attachments=() if kind == "spam" else read_attachments(contents.files),
        problem=problem,
        reply_name=reply_to[0].name if reply_to else "",
        items=items_in(contents.body, is_html=contents.is_html) if kind == "list" and not parents else (),
    )


def _abridged(text: str) -> str:
    """The text's beginning, and its later sentences that have a number, as a bill's due date does."""
    kept, start = [], 0
    for sentence in sentences(text):
        if start < KEPT_BULK_CHARACTERS or re.search(r"\d", re.sub(r"https?://\S+", "", sentence)):
            kept.append(sentence)
        start += len(sentence)
    return "\n".join(kept)


def _kind_by_headers(message: Message, contents: Contents, own_text: str) -> Kind:
    if raw_header(message, "X-Spam-Flag").strip().lower() == "yes":
        return "spam"
    precedence = raw_header(message, "Precedence").strip().lower()
    if any(map(_LIST_HEADER.fullmatch, message.keys())) or precedence in ("bulk", "list", "junk"):
        return "list"
    if "List-Unsubscribe" in message and not _unsubscribes_alias(message, contents.sender):
        return "list"
    if any(file.content_type == "text/calendar" for file in contents.files) and not contents.enclosed:
        return "invitation"
    submitted = raw_header(message, "Auto-Submitted").partition(";")[0].strip().lower()
    is_response = submitted == "auto-replied" or precedence == "auto_reply"
    # A bounce or a read receipt. One that a person encloses lies deeper, and is none.
    is_report = any(part.get_content_type() == "multipart/report" for part in islice(message.walk(), 2))
    if is_response or is_report or any(name in message for name in _AUTOMATIC_HEADERS):
        return "automatic"
    is_generated = submitted not in ("", "no")
    if not is_generated and not _UNATTENDED.match(contents.sender.address.partition("@")[0]):
        return "personal"
    writers = addresses(message, "Reply-To")[:1]
    return "personal" if writers and _is_form(contents.sender, writers[0], own_text, is_generated) else "automatic"


def _unsubscribes_alias(message: Message, sender: Address) -> bool:
    """Whether List-Unsubscribe is an alias service's, which adds one to a person's mail as well."""
    if raw_header(message, "X-SimpleLogin-Unsubscribe-Behaviour").strip() == "original-behaviour":
        return False
    names = [name.lower() for name in message]
    known = [name for name in names if _ALIAS_SERVICE_HEADER.match(name)]
    services = [*known, *filter(_ORIGINAL_SENDER_HEADER.fullmatch, names)]
    mailbox, _, domain = sender.address.partition("@")
    is_wrapped = _WRAPPED_ADDRESS.search(sender.address) or _ADDRESS_AS_NAME.search(sender.name)
    if known or (is_wrapped and _organisation(domain) not in f"{mailbox} {sender.name.lower()}"):
        services += [domain, _ALIAS_SERVICES]
    hosts = _LINK_HOST.findall(raw_header(message, "List-Unsubscribe").lower())
    return bool(hosts and services) and all(_organisation(host) in " ".join(services) for host in hosts)


def _is_form(sender: Address, writer: Address, text: str, is_generated: bool) -> bool:
    """Whether a machine's message passes on what the `writer` in its Reply-To typed, as a contact form does."""
    # Reply-To then names an outsider, as the form's fields in `text` often do.
    if _UNATTENDED.match(writer.address.partition("@")[0]) or writer.address == sender.address:
        return False
    lines = [line.lower().strip(" *") for line in text.splitlines()]
    values = {value.strip(" *<>") for line in lines for value in (line, *re.split(r"[:：<]", line)[1:3])}
    has_address = writer.address in values or any(line.split()[1:] == [writer.address] for line in lines)
    has_name = bool(writer.name) and writer.name != sender.name and writer.name.lower() in values
    if _organisation(writer.address.partition("@")[2]) == _organisation(sender.address.partition("@")[2]):
        return has_address and has_name
    return has_address or not (is_generated or _DESK.match(writer.address))


def _organisation(host: str) -> str:
    """The registered name within a host name: "shop" of mail.shop.com and of shop.co.uk."""
    return re.sub(r"(?:\.(?:com?|org|net|gov|edu|ac|ne|or)(?=\.\w\w$))?\.\w+$", "", host).rpartition(".")[2]


class Line(NamedTuple):
    """A line of a newsletter, with its first link. A line without text and link stands for the edge of a box."""

    text: str = ""
    link: str = ""
    is_bold: bool = False
    follows_bold: bool = False

    @property
    def is_heading(self) -> bool:
        """Whether the line is short, and either bold or neither closed by a full stop nor several sentences."""
        is_short = len(self.text.split()) <= (MOST_WORDS_OF_A_BOLD_HEADING if self.is_bold else MOST_WORDS_OF_A_HEADING)
        is_prose = _FULL_STOP.search(self.text) or (_OPEN_END.search(self.text) and sentences(self.text)[1:])
        return is_short and not self.follows_bold and (self.is_bold or not is_prose)

    @property
    def is_button(self) -> bool:
        return bool(self.link) and self.is_heading and len(self.text.split()) <= MOST_WORDS_OF_A_BUTTON


@dataclass
class Box:
    label: str = ""
    headings: list[Line] = field(default_factory=list)
    body: list[Line] = field(default_factory=list)


def items_in(body: str, *, is_html: bool) -> tuple[ListItem, ...]:
    """A newsletter's items by its layout. Whether one is news, an advert or a footer is not decided here."""
    body = body[:MOST_CHARACTERS_READ]
    parser = etree.HTMLParser(encoding="utf-8", target=_LineCollector())
    lines = etree.fromstring(body.encode(errors="replace") or b" ", parser) if is_html else _plain_lines(body)
    items = (_item_in(box) for box in _boxes(lines) if box.body)
    long_enough = (item for item in items if len(f"{item.title} {item.text}".split()) >= FEWEST_WORDS_OF_AN_ITEM)
    return tuple(islice(long_enough, MOST_ITEMS))


def _boxes(lines: Iterable[Line]) -> list[Box]:
    """Group the lines into boxes. After body text, an edge or a heading begins a new one."""
    boxes, is_at_edge = [Box()], False
    for line, following in pairwise([*lines, Line()]):
        box = boxes[-1]
        opens_text = (is_at_edge or line.is_bold) and following.text and not following.is_heading
        if line.is_button and box.body and not (opens_text or (is_at_edge and line.is_bold)):
            box.body.append(Line(link=line.link))
        elif line.text:
            is_heading = line.is_heading and (is_at_edge or not _is_teaser(line, box, following))
            if box.body and (is_at_edge or is_heading):
                boxes.append(box := Box())
            elif is_at_edge and is_heading and box.headings:
                box.label, box.headings = box.headings[-1].text, []
            (box.headings if is_heading else box.body).append(line)
        is_at_edge = line == Line() or (is_at_edge and not line.text)
    return boxes


def _is_teaser(line: Line, box: Box, following: Line) -> bool:
    """Whether a line without a full stop is its box's text all the same, since it heads nothing."""
    is_titled = box.body or any(above.is_bold or all(_fitness_as_title(above)) for above in box.headings)
    ends_box = not following.text or following.is_bold or following.is_button
    is_above_button = following.text and following.is_button and any(above.is_bold for above in box.headings)
    is_like_text = _OPEN_END.search(line.text) or sentences(line.text)[1:] or is_above_button
    return bool(is_titled and ends_box and is_like_text and not line.is_bold)


def _fitness_as_title(line: Line) -> tuple[bool, bool]:
    return len(line.text.split()) >= FEWEST_WORDS_OF_A_TITLE, line.is_bold or not line.text.isupper()


def _item_in(box: Box) -> ListItem:
    text = one_line(" ".join(line.text for line in box.body))
    title = max(reversed(box.headings), key=_fitness_as_title, default=Line(next(iter(sentences(text)), "")))
    labels = [box.label, *(line.text for line in box.headings if line is not title)][-2:]
    link = next((line.link for line in [title, *box.body] if line.link), "")
    text = shorten(text, MOST_CHARACTERS_OF_AN_ITEM)
    return ListItem(shorten(title.text.rstrip(".:"), 200), text, link, shorten(" ".join(labels), 100))


def _plain_lines(text: str) -> Iterator[Line]:
    """The lines of a plain-text newsletter, unwrapped, with an edge after each paragraph and before each bullet."""
    for paragraph in re.split(r"\n[ \t\r]*\n", text):
        lines: list[Line] = []
        for written in map(str.strip, paragraph.splitlines()):
            words = one_line(_ADDRESS.sub(" ", _BULLET.sub("", written, 1) if _BULLET.match(written) else written))
            link = found[1] if (found := _ADDRESS.search(written)) else ""
            line = Line(words.strip("#*_= ") if any(map(str.isalnum, words)) else "", link)
            before = lines[-1] if lines else Line()
            was_full = len(before.text) > WRAPPED_LINE_CHARACTERS.start
            if _BULLET.match(written):
                lines += [Line(), line]
            elif was_full and words and not (before.is_heading and words[0].isupper()):
                lines[-1] = Line(f"{before.text} {line.text}", before.link or line.link)
            else:
                lines.append(line)
        yield from [*lines, Line()]


class _Style(NamedTuple):
    link: str = ""
    is_bold: bool = False
    is_hidden: bool = False


class _LineCollector:
    """Collects a page's visible lines from lxml's parser. A line's bold opening becomes a line of its own."""

    def __init__(self) -> None:
        self._lines: list[Line] = []
        self._runs: list[Line] = []
        self._styles = [_Style()]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._break_at(tag)
        outer, style, link = self._styles[-1], attributes.get("style", "").lower(), attributes.get("href", "").strip()
        is_bold = outer.is_bold or tag in _BOLD_TAGS or bool(_STYLED_BOLD.search(style))
        is_hidden = outer.is_hidden or tag in ("head", "style", "script") or bool(_HIDDEN.search(style))
        is_web_link = link.startswith(("http://", "https://"))
        self._styles.append(_Style(link if is_web_link else outer.link, is_bold, is_hidden))

    def end(self, tag: str) -> None:
        del self._styles[max(1, len(self._styles) - 1) :]
        self._break_at(tag)

    def data(self, text: str) -> None:
        if not (style := self._styles[-1]).is_hidden:
            self._runs.append(Line(text, style.link, style.is_bold))

    def close(self) -> list[Line]:
        self._break_at("br")
        return self._lines

    def _break_at(self, tag: str) -> None:
        """End the current line if the tag breaks lines, and add an edge if it bounds a box."""
        if tag not in _LINE_TAGS:
            return
        runs, self._runs = self._runs, []
        at = next((at for at, run in enumerate(runs) if not run.is_bold and re.search(r"[^\W\d]", run.text)), len(runs))
        bold, rest = _as_one_line(runs[:at]), _as_one_line(runs[at:])
        # A bold name that a sentence runs on from is no headline.
        if bold.text and rest.text[:1].islower():
            self._lines += [Line(), _as_one_line(runs)]
        else:
            rest = rest._replace(text=rest.text.lstrip(".:–—- "), follows_bold=bool(bold.text))
            self._lines += [line for line in (bold._replace(is_bold=True), rest) if line.text]
        if tag in _BOX_TAGS:
            self._lines.append(Line())


def _as_one_line(runs: list[Line]) -> Line:
    text = one_line("".join(run.text for run in runs))
    return Line(text if any(map(str.isalpha, text)) else "", next((run.link for run in runs if run.link), ""))
