"""A message's bytes as a `Mail`, whatever program wrote them."""

import hashlib
import re
from datetime import UTC, datetime

from memory.message import Mail
from tools.formats.attachments import read_attachments
from tools.formats.mime import addresses, contents_of, header, parse_message, raw_header
from tools.personal.mail.kinds import kind_of
from tools.personal.mail.quoting import Envelope, split_message, text_of_html, unwrapped, without_signature
from tools.personal.mail.roles import Role, role_by_labels
from tools.text import shorten

# Text may follow photos, so a message is needed whole. This holds 25 MB of files, which is what providers allow.
MESSAGE_BYTES = 36_000_000
KEPT_CHARACTERS = 20_000  # of a person's text, and of what it forwards
KEPT_BULK_CHARACTERS = 4_000  # of any other text
_MESSAGE_ID = re.compile(r"<[^<>\s]+>")


def read_mail(data: bytes, arrived: datetime, role: Role = "inbox") -> Mail:
    """`arrived` stands in for a missing date, and `role` is its folder's."""
    message = parse_message(data)
    contents = contents_of(message)
    ids = _MESSAGE_ID.findall(raw_header(message, "Message-ID"))
    parents = _MESSAGE_ID.findall(f"{raw_header(message, 'References')} {raw_header(message, 'In-Reply-To')}")
    role = role_by_labels(header(message, "X-Gmail-Labels")) or role
    to, cc, reply_to = (addresses(message, name) for name in ("To", "Cc", "Reply-To"))
    is_for_another = any(person.address != contents.sender.address for person in reply_to)
    envelope = Envelope(contents.subject, (contents.sender,), to + cc, bool(parents), is_for_another)
    own, forwarded = split_message(text_of_html(contents.body) if contents.is_html else contents.body, envelope)
    kind = "spam" if role == "unwanted" else kind_of(message, contents, own)
    text = unwrapped(without_signature(own))
    passed_on = [unwrapped(forwarded), *(f"{inner.heading}\n\n{unwrapped(inner.text)}" for inner in contents.enclosed)]
    problem = contents.problem
    if len(data) >= MESSAGE_BYTES:
        problem = f"only its first {MESSAGE_BYTES // 1_000_000} MB were read"
    elif kind == "personal" and len(text) > KEPT_CHARACTERS:
        problem = f"only its first {KEPT_CHARACTERS:,} characters were read"
    return Mail(
        id=ids[0] if ids else f"<{hashlib.sha256(repr(contents).encode()).hexdigest()[:24]}@no-id.invalid>",
        sent=(contents.sent or arrived).astimezone(UTC),
        sender=contents.sender,
        to=to,
        cc=cc,
        reply_to=reply_to[0].address if reply_to else "",
        subject=shorten(contents.subject, 200),
        text=text[: KEPT_CHARACTERS if kind == "personal" else KEPT_BULK_CHARACTERS],
        parents=tuple(dict.fromkeys(parents)),
        kind=kind,
        outgoing=role == "sent",
        answered=False,
        archived=role == "archive",
        forwarded="" if kind == "spam" else "\n\n".join(passed_on).strip()[:KEPT_CHARACTERS],
        attachments=() if kind == "spam" else read_attachments(contents.files),
        problem=problem,
        reply_name=reply_to[0].name if reply_to else "",
    )
