"""The text of a PDF, page by page: a paragraph or a table row a line."""

import re
import threading
import unicodedata
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium

from memory.errors import DaybreakError
from tools.text import CJK, one_line

SOFT_HYPHEN = "\ufffe"  # PDFium's mark for a hyphen at the end of a line
LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
FIGURE = re.compile(r"[-+−(]?[$€£¥]?\d(?:[\d.,:/-]*\d)?[%)*]?")
UNSPACED = re.compile(f"[{CJK}\u3000-\u303f\uff00-\uffef]")  # with their punctuation

# PDFium must never run in two threads at once.
PDFIUM_LOCK = threading.Lock()


class PdfError(DaybreakError):
    """Its message follows a file's name: "report.pdf: it is locked…"."""


@dataclass(frozen=True)
class Pdf:
    title: str
    pages: list[str]


def pdf_pages(data: bytes) -> list[str]:
    """One text a page, empty where a page has none. Raises PdfError for a locked, scanned or damaged file."""
    return read_pdf(data).pages


def read_pdf(data: bytes, max_pages: int | None = None) -> Pdf:
    try:
        with PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document:
            printed = [_printed_text(document, number) for number in range(len(document))[:max_pages]]
            title = document.get_metadata_value("Title")
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise PdfError("the PDF is locked with a password; save an unlocked copy to have it read") from None
        raise PdfError("the PDF is damaged, or not a PDF") from None
    if not any(text.strip() for text in printed):
        raise PdfError("the PDF is scanned and has no text layer; run it through OCR (ocrmypdf) to have it read")
    compounds = {word.strip(".,;:()").lower() for text in printed for word in text.split() if "-" in word}
    return Pdf(one_line(title), [reflow(_mend_words(text, compounds)) for text in printed])


def _printed_text(document: pdfium.PdfDocument, number: int) -> str:
    with closing(document[number]) as page, closing(page.get_textpage()) as text:
        return str(text.get_text_range()).translate(LIGATURES)


def _mend_words(text: str, compounds: set[str]) -> str:
    """Join words broken at a line's end. The hyphen stays if the document has the word with one elsewhere."""

    def mend(match: re.Match[str]) -> str:
        hyphenated = match[0].replace(SOFT_HYPHEN, "-")
        return hyphenated if hyphenated.strip(".,;:()").lower() in compounds else match[0].replace(SOFT_HYPHEN, "")

    return re.sub(rf"(?<!\S)[^\s{SOFT_HYPHEN}]*+{SOFT_HYPHEN}\S*", mend, text)


def reflow(text: str) -> str:
    """Join the printed lines of a sentence, and leave headings and table rows on their own."""
    pieces: list[str] = []
    previous = ""
    for line in filter(None, map(one_line, text.splitlines())):
        pieces += [_joint(previous, line) if previous else "", line]
        previous = line
    return "".join(pieces)


def _joint(line: str, following: str) -> str:
    if following[0] in ")],.;" and not following[1:2].isalnum():
        return ""  # a superscript broke the line
    if _is_row(line) or _is_row(following):
        return "\n"
    if UNSPACED.match(line[-1]) and UNSPACED.match(following):
        return "" if len(line) >= 20 and line[-1] not in "。！？" else "\n"
    words = line.split()
    running_text = len(words) >= 5 and sum(word[0].islower() for word in words) >= 0.4 * len(words)
    if following[0].islower():
        return " " if len(words) >= 4 else "\n"
    starts_item = following[0] in "•▪◦–-*"
    return " " if running_text and line[-1] not in ".!?:" and not starts_item else "\n"


def _is_row(line: str) -> bool:
    cells = line.split()
    figures = sum(bool(FIGURE.fullmatch(cell)) for cell in cells)
    return figures >= 0.3 * len(cells) and not line.endswith((".", ","))
