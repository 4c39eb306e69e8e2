"""The process that attachments.py starts. It takes files on standard input, and answers each with a line of JSON."""

import json
import sys
from email.message import EmailMessage

from memory.errors import DaybreakError
from tools.formats.attachments import WINMAIL
from tools.formats.sections import DOCUMENT_SUFFIXES, read_document
from tools.text import decode, one_line

MOST_PAGES = 10  # of a PDF
KEPT_CHARACTERS = 20_000


def read_attachment(data: bytes, suffixes: list[str]) -> tuple[str, str]:
    """A document's text, and why some or all of it is unread. `suffixes` come from its name and its type."""
    known = [".pdf"] if data.startswith(b"%PDF-") else [suffix for suffix in suffixes if suffix in DOCUMENT_SUFFIXES]
    if not known:
        return "", "files of its type are not read"
    try:
        sections = read_document(data, known[0], most_pages=MOST_PAGES + 1)
    except DaybreakError as error:
        return "", str(error).partition(";")[0]  # The advice after it is for the user's own files.
    kept = [section for section in sections if section.page <= MOST_PAGES]
    text = "\n".join(filter(None, (section.text for section in kept)))
    if len(text) > KEPT_CHARACTERS:
        return text[:KEPT_CHARACTERS], f"only its first {KEPT_CHARACTERS:,} characters were read"
    if any(section.is_scanned for section in kept):
        return text, "it has scanned pages that could not be read"
    return text, f"only its first {MOST_PAGES} pages were read" if kept != sections else ""


def unpack_winmail(data: bytes) -> tuple[str, str]:
    """The text and files of Outlook's winmail.dat (TNEF) as a MIME message, or else why they can't be read."""
    from striprtf.striprtf import rtf_to_text
    from tnefparse import TNEF

    message, damaged = EmailMessage(), ("", "its winmail.dat is damaged")
    try:
        packed = TNEF(data, do_checksum=False)
        rtf = (packed.rtfbody or b"").decode("cp1252", "replace")
        body = packed.htmlbody or packed.body or rtf_to_text(rtf, errors="replace")  # type: ignore[no-untyped-call]
        text = body if isinstance(body, str) else decode(body, packed.codepage)
        message.set_content(text, subtype="html" if packed.htmlbody else "plain")
        for file in packed.attachments:
            message.add_attachment(file.data, "application", "octet-stream", filename=one_line(file.long_filename()))
    except Exception:  # The library has no error of its own for a damaged file.
        return damaged
    is_empty = not (text.strip() or packed.attachments or packed.mapiprops)
    return damaged if is_empty else (message.as_bytes().decode("latin-1"), "")


def main() -> None:
    """Answer each request on standard input, a line of JSON and then a file's bytes, until the input ends."""
    replies, sys.stdout = sys.stdout, sys.stderr  # A library may print.
    for request in sys.stdin.buffer:
        size, suffixes = json.loads(request)
        data = sys.stdin.buffer.read(size)
        reply = unpack_winmail(data) if suffixes == [WINMAIL] else read_attachment(data, suffixes)
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
