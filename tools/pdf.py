"""Reads the text of a PDF, page by page: a paragraph or a table row a line."""

import ctypes
import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from memory.errors import DaybreakError
from tools.numbers import looks_like_figure
from tools.text import CJK, one_line, unwrapped

SOFT_HYPHEN = "\ufffe"  # PDFium's mark for a hyphen at the end of a line
LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
UNSPACED_SCRIPT = re.compile(f"[{CJK}\u3000-\u303f\uff00-\uffef]")  # Chinese and Japanese, with punctuation
MOST_WORDS_ON_A_SCAN = 12  # a page number, or the scanner's name
LEAST_SHARE_OF_FIGURES_IN_A_ROW = 0.3
LEAST_SHARE_OF_SMALL_WORDS_IN_PROSE = 0.4  # those without a capital
# The fewest words of a line that goes on in the next one, if that begins with a small letter, or with anything else.
LEAST_WORDS_BEFORE_A_SMALL_LETTER, LEAST_WORDS_BEFORE_A_CAPITAL = 4, 7
PDFIUM_LOCK = threading.Lock()  # PDFium must never run in two threads at once.
_FIELD_END = "\u2029"
_BROKEN_WORD = re.compile(rf"(?<!\S)[^\s{SOFT_HYPHEN}]*+{SOFT_HYPHEN}\S*")

Box = tuple[float, float, float, float]  # left, bottom, right, top


class PdfError(DaybreakError):
    """A PDF that can't be read. The message is made to follow a file's name: "report.pdf: it is locked…"."""


class Pdf(NamedTuple):
    title: str
    pages: list[str]  # the text of each
    scanned: list[bool]  # for each page


def read_pdf(data: bytes, max_pages: int | None = None, *, may_be_scanned: bool = False) -> Pdf:
    """A PDF's title and pages. Raises PdfError if it is locked or damaged, or has no text and may not be a scan."""
    try:
        with PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document:
            document.init_forms()
            pages = [_read_page(document, number) for number in range(len(document))[:max_pages]]
            title = document.get_metadata_value("Title")
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise PdfError("the PDF is locked with a password; save an unlocked copy to have it read") from None
        raise PdfError("the PDF is damaged, or not a PDF") from None
    printed = [text for text, _ in pages]
    if not may_be_scanned and not any(text.strip() for text in printed):
        raise PdfError("the PDF is scanned and has no text layer; run it through OCR (ocrmypdf) to have it read")
    compounds = {word.strip(".,;:()").lower() for text in printed for word in text.split() if "-" in word}

    def mended(broken: re.Match[str]) -> str:
        hyphenated = broken[0].replace(SOFT_HYPHEN, "-")
        return hyphenated if hyphenated.strip(".,;:()").lower() in compounds else broken[0].replace(SOFT_HYPHEN, "")

    # What follows a form's field on a new line is the next label, unless the sentence goes on.
    parts = (re.split(rf"{_FIELD_END}(?=[\r\n]++[^a-z])", _BROKEN_WORD.sub(mended, text)) for text in printed)
    texts = ["\n".join(reflow(part.replace(_FIELD_END, " ")) for part in page) for page in parts]
    return Pdf(one_line(title), texts, [is_scanned for _, is_scanned in pages])


def _read_page(document: pdfium.PdfDocument, number: int) -> tuple[str, bool]:
    """A page's text, with each filled-in form value behind its label, and whether the page is a scan."""
    with closing(document[number]) as page, closing(page.get_textpage()) as text:
        entries, count = list(_form_entries(page)), text.count_chars()
        letters = [text.get_charbox(at, loose=True) for at in range(count)] if entries else []
        printed, done = "", 0
        for place, _, value in sorted((_label_end(box, letters, value), box[0], value) for box, value in entries):
            printed += f"{text.get_text_range(done, place - done) if place > done else ''} {value}{_FIELD_END}"
            done = place
        printed += text.get_text_range(done) if done < count else ""
        pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]) if len(printed.split()) <= MOST_WORDS_ON_A_SCAN else []
        area = sum((box[2] - box[0]) * (box[3] - box[1]) for box in (picture.get_bounds() for picture in pictures))
        is_drawn = not printed.strip() and raw.FPDFPage_CountObjects(page) > 100  # letters saved as outlines
        return printed.translate(LIGATURES), is_drawn or area > page.get_width() * page.get_height() / 4


def _form_entries(page: pdfium.PdfPage) -> Iterator[tuple[Box, str]]:
    """The place and text of each form field and text box. They lie over the page and are no part of its text."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note, box, value = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF(), (ctypes.c_ushort * 10_000)()
        kind = raw.FPDFAnnot_GetFormFieldType(page.formenv, note) if page.formenv else -1
        if kind in (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
            raw.FPDFAnnot_GetFormFieldValue(page.formenv, note, value, ctypes.sizeof(value))
        elif raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_FREETEXT:
            raw.FPDFAnnot_GetStringValue(note, b"Contents", value, ctypes.sizeof(value))
        text = one_line(bytes(value).decode("utf-16-le", "replace").partition("\0")[0])
        if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
            text = "☒" if raw.FPDFAnnot_IsChecked(page.formenv, note) else "☐"
        is_shown = raw.FPDFAnnot_GetRect(note, box) and not raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN
        raw.FPDFPage_CloseAnnot(note)
        if text and is_shown:
            yield (box.left, min(box.bottom, box.top), box.right, max(box.bottom, box.top)), text


def _label_end(field: Box, letters: list[Box], value: str) -> int:
    """The index among a page's letters where a field's value belongs: behind the text to its left, else above it."""
    left, bottom, right, top = field
    inked = [(at, box) for at, box in enumerate(letters) if box[2] > box[0]]
    level = [(box[0], at) for at, box in inked if bottom < (box[1] + box[3]) / 2 < top]
    if before := [letter for letter in level if letter[0] < left]:
        return max(before)[1] + 1
    if level and value in "☒☐":  # A tick may precede its label.
        return min(level)[1]
    above = [(-round(box[1] / 4), at + 1) for at, box in inked if box[3] > top and left - 20 < box[0] < right]
    return max(above, default=(0, len(letters)))[1]


def reflow(text: str) -> str:
    """Printed text with the lines of each sentence joined. Headings and table rows stay on their own lines."""
    return unwrapped("\n".join(filter(None, map(one_line, text.splitlines()))), _joint)


def _joint(line: str, following: str) -> str:
    """What belongs between two printed lines: a space in a sentence, nothing in a word, or else a line break."""
    if following[0] in ")],.;" and not following[1:2].isalnum():
        return ""  # a superscript broke the line
    if _is_table_row(line) or _is_table_row(following):
        return "\n"
    if UNSPACED_SCRIPT.match(line[-1]) and UNSPACED_SCRIPT.match(following):
        return "" if len(line) >= 20 and line[-1] not in "。！？" else "\n"
    words = line.split()
    if following[0].islower():
        return " " if len(words) >= LEAST_WORDS_BEFORE_A_SMALL_LETTER else "\n"
    is_open = line[-1] not in ".!?:" and following[0] not in "•▪◦–-*"
    is_prose = sum(word[0].islower() for word in words) >= LEAST_SHARE_OF_SMALL_WORDS_IN_PROSE * len(words)
    return " " if is_open and is_prose and len(words) >= LEAST_WORDS_BEFORE_A_CAPITAL else "\n"


def _is_table_row(line: str) -> bool:
    cells = line.split()
    # A range or a date counts as a figure. A number with punctuation behind it is part of a sentence.
    figures = sum(looks_like_figure(cell.replace("-", "")) and cell[-1] not in ".,:-" for cell in cells)
    return figures >= LEAST_SHARE_OF_FIGURES_IN_A_ROW * len(cells) and not line.endswith((".", ","))
