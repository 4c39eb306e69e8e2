"""Parses a message's bytes into a `Mail`, whatever program wrote them."""

import re
from collections.abc import Callable
from datetime import UTC, datetime

from memory.message import Mail
from tools.formats.attachments import read_attachments
from tools.formats.mime import addresses, contents_of, parse_message, raw_header
from tools.personal.mail.kinds import kind_of
from tools.personal.mail.newsletters import items_in
from tools.personal.mail.quoting import Envelope, answers_typed_into, split_message, text_of_html, without_signature
from tools.personal.mail.roles import Role
from tools.text import sentences, sha256_of, shorten, unwrapped

# Text may follow photos, so a message is needed whole. This holds 25 MB of files, which is what providers allow.
MESSAGE_BYTES = 36_000_000
KEPT_CHARACTERS = 20_000  # of its text, and of what it forwards
KEPT_BULK_CHARACTERS = 4_000  # of a list's text, before only its sentences with a number are kept
MOST_PARENTS = 50
_MESSAGE_ID = re.compile(r"<[^<>\s]+>")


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
    kind = "spam" if role == "unwanted" else kind_of(message, contents, own_text)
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
