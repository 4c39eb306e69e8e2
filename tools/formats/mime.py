"""Reads a mail message's headers, text and files, as a mail program shows them."""

import html
import re
import time
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.parser import BytesFeedParser
from email.utils import getaddresses, parsedate_to_datetime
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, cast

from memory.errors import DaybreakError
from memory.message import Address
from tools.formats.attachments import SECONDS_A_MESSAGE, AttachedFile, winmail_as_mime
from tools.html_text import html_lines
from tools.text import decode, one_line, printable, shorten, words

FEED_BYTES = 65_536  # Fed at once, the parser takes ten times a message's size in memory.
LONGEST_HEADER_CHARACTERS, LONGEST_NAME_CHARACTERS = 8_000, 300
MOST_HEADERS, MOST_PARAMETERS, MOST_RECIPIENTS = 500, 30, 50
MOST_PARTS, MOST_DEPTH = 200, 20
MOST_LINE_CHECKS = 2_000_000  # The parser checks a line against each part around it. 25 MB of files take half of these.
MOST_TEXT_CHARACTERS = 1_000_000  # with markup, but without embedded pictures
LONGEST_PLACEHOLDER_CHARACTERS = 1_500
SAME_TEXT_SHARE = 0.7  # of an HTML part's word pairs, which a plain part with the same text has too
_ENCODED_WORD = r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?:\s*{_ENCODED_WORD})*")
# A short text in one of these may be valid UTF-8 by chance.
_DOUBLE_BYTE_CODECS = ("gbk", "gb18030", "big5hkscs", "cp949", "cp932", "euc_jp")
_CONTINUATION = re.compile(r"ATT\d{5}\.(?:txt|htm)")  # Exchange makes such an attachment of the text below a photo.
_ENCRYPTED_TYPES = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_EMBEDDED_PICTURE = re.compile(r"(?<=;base64,)(?:[A-Za-z0-9+/=]{60,}+\s*+)++")
_DAMAGE_ERRORS = (RecursionError, ValueError, LookupError, TypeError)


@dataclass
class _Budget:
    """The parts, work, text and time left for reading a message, so that no sender can make its reading slow."""

    parts: int = MOST_PARTS
    line_checks: int = MOST_LINE_CHECKS
    characters: int = MOST_TEXT_CHARACTERS
    deadline: float = field(default_factory=lambda: time.monotonic() + SECONDS_A_MESSAGE)
    depth: int = 0  # of the part that is being parsed

    @property
    def allows_parsing(self) -> bool:
        return min(self.parts, self.line_checks) >= 0


class MimePart(Message):
    """A message or a part of one, which counts against a budget and keeps no oversized headers."""

    def __init__(self, budget: _Budget, depth: int = 0) -> None:
        super().__init__()
        self.budget, self.depth = budget, depth

    @property
    def has_mail_headers(self) -> bool:
        return any(name in self for name in ("From", "Date", "Subject", "Message-ID"))

    def attach(self, payload: Any) -> None:
        payload.depth = self.budget.depth = self.depth + 1
        if payload.depth > MOST_DEPTH:
            raise RecursionError
        self.budget.parts -= 1
        if self.budget.parts >= 0:
            super().attach(payload)

    def set_raw(self, name: str, value: str) -> None:
        if name.lower().startswith("content-"):
            value = ";".join(value.split(";", MOST_PARAMETERS)[:MOST_PARAMETERS])
        if len(self) < MOST_HEADERS:
            super().set_raw(name, value[:LONGEST_HEADER_CHARACTERS])


class _Body(NamedTuple):
    text: str
    is_html: bool
    is_from_winmail: bool = False


class _Problem(str):
    """Why a part's text is unread."""


@dataclass(frozen=True)
class Contents:
    """A message as it is written, quotes and all. Its `repr` makes the id of a message that has none."""

    subject: str
    sender: Address
    sent: datetime | None
    body: str
    is_html: bool
    attachments: list[str]  # the names of all its files
    files: list[AttachedFile] = field(repr=False)  # with those of the enclosed messages
    enclosed: list["Contents"] = field(repr=False)  # messages that are attached to it, at any depth
    problem: str = field(repr=False)

    @property
    def text(self) -> str:
        return "\n".join(html_lines(self.body, skipped=["title"])) if self.is_html else self.body

    @property
    def heading(self) -> str:
        name, address = self.sender
        sender = f"{name} <{address}>" if name else address
        facts = [f"from {sender}" if sender else "", f"{self.sent:%Y-%m-%d}" if self.sent else ""]
        return one_line(", ".join(filter(None, [shorten(self.subject, 100), *facts])))


def read_contents(data: bytes) -> Contents:
    return contents_of(parse_message(data))


def parse_message(data: bytes) -> MimePart:
    try:
        message = _parsed(data.removeprefix(BOM_UTF8).lstrip(), _Budget(), depth=0)
    except _DAMAGE_ERRORS:
        raise DaybreakError("its parts are damaged; save the mail again") from None
    if not message.has_mail_headers:
        raise DaybreakError("it has no mail headers; save the mail again, as .eml")
    return message


def contents_of(message: MimePart) -> Contents:
    try:
        pieces = list(_pieces(message))
    except _DAMAGE_ERRORS:
        raise DaybreakError("its parts are damaged; save the mail again") from None
    if not message.budget.allows_parsing or message.budget.characters < 0:
        pieces.append(_Problem("it has too many parts or too much text, so only its beginning was read"))
    bodies = [piece for piece in pieces if isinstance(piece, _Body)]
    if packed := [body for body in bodies if body.is_from_winmail]:  # It often repeats the text beside it.
        bodies = _best_version([packed, [body for body in bodies if not body.is_from_winmail]])
    enclosed = [piece for piece in pieces if isinstance(piece, Contents)]
    files = [piece for piece in pieces if isinstance(piece, AttachedFile)]
    files += [file for inner in enclosed for file in inner.files]
    is_html = any(body.is_html for body in bodies)
    senders = addresses(message, "From") or addresses(message, "Sender")
    return Contents(
        subject=header(message, "Subject"),
        sender=senders[0] if senders else Address("", ""),
        sent=parse_time(raw_header(message, "Date")),
        body="\n".join(_as_html(body) if is_html else body.text for body in bodies),
        is_html=is_html,
        attachments=[file.name for file in files if file.name],
        files=files,
        enclosed=[deeper for inner in enclosed for deeper in (inner, *inner.enclosed)],
        problem=next((str(piece) for piece in pieces if isinstance(piece, _Problem)), ""),
    )


def parse_time(text: str) -> datetime | None:
    """The time that a header such as Date gives, unless it is malformed or absurd."""
    with suppress(ValueError, OverflowError, TypeError):
        sent = parsedate_to_datetime(text)
        if 1970 < sent.year < 3000:
            return sent if sent.tzinfo else sent.replace(tzinfo=UTC)
    return None


def header(message: Message, name: str) -> str:
    """All headers of that name as one line of decoded text."""
    return _decoded_header(raw_header(message, name))


def raw_header(message: Message, name: str) -> str:
    """All headers of that name as one line, with their encoded words (=?utf-8?…?=) left undecoded."""
    values = " , ".join(value for key, value in message.raw_items() if key.lower() == name.lower())
    data, charset = values[:LONGEST_HEADER_CHARACTERS].encode(errors="surrogateescape"), None
    try:
        text = data.decode()
    except ValueError:  # Older programs write a header in the charset of the body.
        with suppress(*_DAMAGE_ERRORS):
            charset = next(filter(None, message.get_charsets()), None)
        text = _decode_bytes(data, charset)
    return re.sub(r"\r?\n", "", text)


def addresses(message: Message, name: str) -> tuple[Address, ...]:
    """The names and addresses in a header such as To, with the addresses in small letters."""
    raw = raw_header(message, name)
    with suppress(RecursionError):
        pairs = [(name, at) for name, at in getaddresses([raw]) if "@" in at][:MOST_RECIPIENTS]
        if pairs:
            decoded = ((_decoded_header(name), one_line(at).lower()) for name, at in pairs)
            return tuple(Address(name[:LONGEST_NAME_CHARACTERS], at) for name, at in decoded)
    # The standard parser gives nothing for a header with one slip in it.
    return tuple(Address("", at.lower()) for at in re.findall(r"[\w.+=-]{1,64}@[\w.-]+", raw)[:MOST_RECIPIENTS])


def _parsed(data: bytes, budget: _Budget, depth: int) -> MimePart:
    """Parse as much of a message as the budget allows. `depth` is how deeply it is enclosed in another."""
    # The parser's older policy is used, which is faster and raises on no header.
    if depth > MOST_DEPTH:
        raise RecursionError
    parser = BytesFeedParser(partial(MimePart, budget, depth))
    for start in range(0, len(data), FEED_BYTES):
        if not budget.allows_parsing:
            break
        parser.feed(chunk := data[start : start + FEED_BYTES])
        budget.line_checks -= max(chunk.count(b"\n"), chunk.count(b"\r")) * max(budget.depth, 2)
    return parser.close()


def _pieces(part: MimePart) -> Iterator[_Body | AttachedFile | Contents | _Problem]:
    """The texts, files, enclosed messages and reading problems in a MIME part and the parts within it."""
    content_type = part.get_content_type()
    inner = cast(list[MimePart], part.get_payload()) if part.is_multipart() else []
    name = "" if inner else _file_name(part)
    is_shown = part.get_content_disposition() != "attachment" or _CONTINUATION.fullmatch(name)
    if content_type in _ENCRYPTED_TYPES:
        yield _Problem("it is encrypted, or sealed with S/MIME")
    elif content_type in ("message/rfc822", "message/global") or name.lower().endswith(".eml"):
        yield _enclosed(part, inner[0] if inner else None)
    elif content_type == "multipart/alternative" and inner:
        versions = [list(_pieces(version)) for version in inner]
        yield from _best_version([[piece for piece in version if isinstance(piece, _Body)] for version in versions])
        yield from (piece for version in versions for piece in version if not isinstance(piece, _Body))
    elif part.is_multipart():
        yield from (piece for child in inner for piece in _pieces(child))
    elif part.get_content_maintype() == "multipart":
        yield from [_Problem("its parts are damaged")] if _payload(part).strip() else []
    elif content_type.endswith("ms-tnef") or name.lower() == "winmail.dat":
        try:
            unpacked = winmail_as_mime(_payload(part), part.budget.deadline)
            for piece in _pieces(_parsed(unpacked, part.budget, part.depth + 1)):
                yield _Body(_as_html(piece), True, is_from_winmail=True) if isinstance(piece, _Body) else piece
        except DaybreakError as error:
            yield _Problem(error)
    elif content_type not in ("text/plain", "text/html") or not is_shown:
        yield AttachedFile(name, content_type, partial(_payload, part))
    elif (text := _shown_text(part)).lstrip().startswith("-----BEGIN PGP MESSAGE-----"):
        yield _Problem("it is encrypted")
    elif text.strip():
        yield _Body(text, content_type == "text/html")


def _enclosed(part: MimePart, message: MimePart | None) -> Contents:
    """The contents of the message attached as `part`. `message` is what the parser made of it, if anything."""
    if message is not None and message.has_mail_headers:
        return contents_of(message)
    encoded: Message = part
    if message is not None:
        # Some programs encode an attached message, which the standard parser does not expect.
        encoded = Message()
        encoded["Content-Transfer-Encoding"] = raw_header(part, "Content-Transfer-Encoding").strip()
        encoded.set_payload(_payload(message))
    return contents_of(_parsed(_payload(encoded), part.budget, part.depth + 1))


def _best_version(versions: list[list[_Body]]) -> list[_Body]:
    """Choose among a message's alternative versions: the plain one, unless it only stands in for the HTML."""
    plain = next((bodies for bodies in versions if bodies and not any(body.is_html for body in bodies)), [])
    rich = next((bodies for bodies in versions if any(body.is_html for body in bodies)), [])
    text = re.sub(r"https?://\S+", "", "\n".join(body.text for body in plain))
    if not plain or not rich or len(one_line(text)) > LONGEST_PLACEHOLDER_CHARACTERS:
        return plain or rich
    shown = words(" ".join(html_lines("\n".join(map(_as_html, rich)), skipped=["title"])))
    pairs, plain_pairs = set(pairwise(["", *shown])), set(pairwise(["", *words(text)]))
    return plain if len(pairs & plain_pairs) >= SAME_TEXT_SHARE * len(pairs) else rich


def _as_html(body: _Body) -> str:
    return body.text if body.is_html else "<br>".join(["", *html.escape(body.text).split("\n"), ""])


def _shown_text(part: MimePart) -> str:
    """The decoded text of a part, with flowed lines joined, without embedded pictures, and cut to the budget."""
    whole = _EMBEDDED_PICTURE.sub("", _decode_bytes(_payload(part), part.get_content_charset()))
    text = printable(whole[: max(part.budget.characters, 0)].replace("\r\n", "\n"))
    part.budget.characters -= len(whole)
    if str(part.get_param("format")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        return re.sub(r"(?m)^(?!>|-- $)(.*) \n(?=[^>\n])", rf"\1{joint}", text)
    return text


def _payload(part: Message) -> bytes:
    return cast(bytes, part.get_payload(decode=True) or b"")


def _file_name(part: Message) -> str:
    # The standard parser garbles a name in 8-bit letters, so it gets the headers as text.
    headers = Message()
    for name in ("Content-Disposition", "Content-Type"):
        headers[name] = raw_header(part, name)
    value = headers.get_param("filename", header="Content-Disposition") or headers.get_param("name") or ""
    name = value if isinstance(value, str) else _decode_bytes(value[2].encode("raw-unicode-escape"), value[0])
    return _decoded_header(name)


def _decoded_header(text: str) -> str:
    """A header's value on one line. A run of encoded words is decoded together, as programs split them in a letter."""

    def decoded(run: re.Match[str]) -> str:
        with suppress(HeaderParseError):
            parts = decode_header(run[0])
            return "".join(part if isinstance(part, str) else _decode_bytes(part, charset) for part, charset in parts)
        return run[0]

    return one_line(_ENCODED_WORDS.sub(decoded, text))


def _decode_bytes(data: bytes, charset: str | None) -> str:
    """The bytes as text in that charset, or in a guessed one where it is wrong."""
    # Programs label charsets as browsers read them, such as GBK as gb2312.
    import webencodings

    label = (charset or "utf-8").partition("*")[0]  # A language may follow.
    known = label.isascii() and webencodings.lookup(label)
    codec = known.codec_info.name if known and known.name != "replacement" else label
    # ISO-2022 and UTF-7 are valid UTF-8 too, so what the message declares comes first.
    with suppress(ValueError, LookupError):
        if data.isascii() or codec in ("utf-8", *_DOUBLE_BYTE_CODECS):
            return data.decode({"gbk": "gb18030", "iso2022_jp": "iso2022_jp_ext"}.get(codec, codec))
    return data.decode() if data.isascii() else decode(data, codec)
