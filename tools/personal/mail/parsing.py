"""A message's bytes as a `Mail`, whatever program wrote them."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email import message_from_bytes
from email.headerregistry import HeaderRegistry
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import cast

from memory.errors import DaybreakError
from memory.message import Address, Kind, Mail
from tools.html_text import html_lines
from tools.personal.mail.quoting import new_text, text_of_html, unwrapped, without_signature
from tools.personal.mail.roles import Role, role_by_labels
from tools.text import decode, one_line, printable, shorten

# Text may follow photos, so a message is needed whole. This holds 25 MB of files, which is what providers allow.
MESSAGE_BYTES = 36_000_000
KEPT_CHARACTERS = 4_000
LONGEST_HEADER = 8_000
MOST_RECIPIENTS = 50
_AS_TEXT = HeaderRegistry(use_default_map=False)
_MESSAGE_ID = re.compile(r"<[^<>\s]+>")
_LIST_HEADERS = ("List-Id", "List-Unsubscribe", "List-Post")
_AUTOMATIC_HEADERS = ("X-Autoreply", "X-Autorespond", "X-Failed-Recipients")
# Mailboxes that by convention nobody reads.
_UNATTENDED = re.compile(r"(?:.*[-_.+])?(?:no[-_.]?reply|do[-_.]?not[-_.]?reply|mailer-daemon|postmaster)\b")


@dataclass(frozen=True)
class Contents:
    """A message as it is written, quotes and all."""

    subject: str
    sender: Address
    sent: datetime | None
    body: str
    is_html: bool
    attachments: list[str]

    @property
    def text(self) -> str:
        return "\n".join(html_lines(self.body, skipped=["title"])) if self.is_html else self.body

    @property
    def new_text(self) -> str:
        return new_text(text_of_html(self.body) if self.is_html else self.body)


def read_contents(data: bytes) -> Contents:
    return _contents(_parsed(data))


def read_mail(data: bytes, arrived: datetime, role: Role = "inbox") -> Mail:
    """`arrived` stands in for a missing date, and `role` is its folder's."""
    message = _parsed(data)
    contents = _contents(message)
    ids = _MESSAGE_ID.findall(_raw(message, "Message-ID"))
    parents = _MESSAGE_ID.findall(f"{_raw(message, 'References')} {_raw(message, 'In-Reply-To')}")
    role = role_by_labels(header(message, "X-Gmail-Labels")) or role
    reply_to = _addresses(message, "Reply-To")
    return Mail(
        id=ids[0] if ids else f"<{hashlib.sha256(repr(contents).encode()).hexdigest()[:24]}@no-id.invalid>",
        sent=(contents.sent or arrived).astimezone(UTC),
        sender=contents.sender,
        to=_addresses(message, "To"),
        cc=_addresses(message, "Cc"),
        reply_to=reply_to[0].address if reply_to else "",
        subject=shorten(contents.subject, 200),
        text=unwrapped(without_signature(contents.new_text))[:KEPT_CHARACTERS],
        parents=tuple(dict.fromkeys(parents)),
        kind="spam" if role == "unwanted" else _kind(message, contents.sender),
        outgoing=role == "sent",
        answered=False,
        archived=role == "archive",
    )


def sent_at(headers: Message) -> datetime | None:
    with suppress(ValueError, OverflowError, TypeError):
        sent = parsedate_to_datetime(_raw(headers, "Date"))
        if 1970 < sent.year < 3000:
            return sent if sent.tzinfo else sent.replace(tzinfo=UTC)
    return None


def header(message: Message, name: str) -> str:
    return _decoded(_raw(message, name))


def _parsed(data: bytes) -> Message:
    # The older policy is several times faster, and raises on no header, however broken.
    try:
        message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    except (RecursionError, ValueError, LookupError, TypeError):
        raise DaybreakError("its parts are damaged; save the mail again") from None
    if not any(name in message for name in ("From", "Date", "Subject", "Message-ID")):
        raise DaybreakError("it has no mail headers; save the mail again, as .eml")
    return message


def _contents(message: Message) -> Contents:
    senders = _addresses(message, "From") or _addresses(message, "Sender")
    try:
        bodies = list(_bodies(message))
        names = [_decoded(part.get_filename() or "") for part in message.walk()]
    except (RecursionError, ValueError, LookupError, TypeError):
        raise DaybreakError("its parts are damaged; save the mail again") from None
    is_html = bool(bodies) and bodies[0][1]
    body = "\n".join(text for text, html in bodies if html == is_html)
    sender = senders[0] if senders else Address("", "")
    return Contents(header(message, "Subject"), sender, sent_at(message), body, is_html, list(filter(None, names)))


def _bodies(part: Message) -> Iterator[tuple[str, bool]]:
    """Each text that a mail program shows, and whether it is HTML. Of alternatives, the plain one."""
    if part.is_multipart():
        inner = [list(_bodies(one)) for one in cast(list[Message], part.get_payload())]
        if part.get_content_subtype() == "alternative":
            inner = sorted(filter(None, inner), key=lambda found: found[0][1])[:1]
        yield from (body for found in inner for body in found)
    elif part.get_content_type() in ("text/plain", "text/html") and part.get_content_disposition() != "attachment":
        text = _text(cast(bytes, part.get_payload(decode=True) or b""), part.get_content_charset())
        text = printable(text.replace("\r\n", "\n"))
        if str(part.get_param("format")).lower() == "flowed":
            joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
            text = re.sub(r"(?m)^(?!>|-- $)(.*) \n(?=[^>\n])", rf"\1{joint}", text)
        if text.strip():
            yield text, part.get_content_subtype() == "html"


def _text(data: bytes, charset: str | None) -> str:
    # ISO-2022 and UTF-7 are valid UTF-8 too, so what the message declares comes first.
    with suppress(ValueError, LookupError):
        if charset and (data.isascii() or charset == "utf-8"):
            return data.decode(charset)
    return data.decode() if data.isascii() else decode(data, charset)


def _raw(message: Message, name: str) -> str:
    values = " , ".join(value for key, value in message.raw_items() if key.lower() == name.lower())
    data = values[:LONGEST_HEADER].encode(errors="surrogateescape")
    return re.sub(r"\r?\n", "", _text(data, None))


def _decoded(text: str) -> str:
    with suppress(ValueError, LookupError):
        text = str(_AS_TEXT("text", text)) if "=?" in text else text
    return one_line(text)


def _addresses(message: Message, name: str) -> tuple[Address, ...]:
    raw = _raw(message, name)
    with suppress(RecursionError):
        if found := [Address(_decoded(who), one_line(at).lower()) for who, at in getaddresses([raw]) if "@" in at]:
            return tuple(found[:MOST_RECIPIENTS])
    # The standard parser gives nothing for a header with one slip in it.
    return tuple(Address("", at.lower()) for at in re.findall(r"[\w.+=-]{1,64}@[\w.-]+", raw)[:MOST_RECIPIENTS])


def _kind(message: Message, sender: Address) -> Kind:
    types = {part.get_content_type() for part in message.walk()}
    if _raw(message, "X-Spam-Flag").strip().lower() == "yes":
        return "spam"
    precedence = _raw(message, "Precedence").strip().lower()
    if any(name in message for name in _LIST_HEADERS) or precedence in ("bulk", "list", "junk"):
        return "list"
    if "text/calendar" in types:
        return "invitation"
    is_automatic = (
        _raw(message, "Auto-Submitted").strip().lower() not in ("", "no")
        or any(name in message for name in _AUTOMATIC_HEADERS)
        or precedence == "auto_reply"
        or "multipart/report" in types
        or _UNATTENDED.match(sender.address.partition("@")[0])
    )
    return "automatic" if is_automatic else "personal"
