"""The process that attachments.py starts. It takes files on standard input, and answers each with a line of JSON."""

import json
import sys

from memory.errors import DaybreakError
from tools.formats.sections import DOCUMENT_SUFFIXES, read_document

MOST_PAGES = 10  # of a PDF
KEPT_CHARACTERS = 20_000


def read_attachment(data: bytes, suffixes: list[str]) -> tuple[str, str]:
    """Its text, and why some or all of it is unread. `suffixes` are those of its name and its declared type."""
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


def main() -> None:
    replies, sys.stdout = sys.stdout, sys.stderr  # A library may print.
    for request in sys.stdin.buffer:
        size, suffixes = json.loads(request)
        print(json.dumps(read_attachment(sys.stdin.buffer.read(size), suffixes)), file=replies, flush=True)


if __name__ == "__main__":
    main()
