"""Finds where a PDF page's text stands: lines of cells, a cell being text without a wide gap in it."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tools.pdf import LIGATURES, SOFT_HYPHEN, UNSPACED_SCRIPT
from tools.text import one_line

WIDE_GAP_EMS = 0.55  # wider than a space, narrower than the margin between two columns
MOST_WRAPPED_LINES = 5  # of a row's first cell
LEAST_GAPS_IN_A_TABLE = 3  # A table has a header and two rows.


@dataclass
class Cell:
    """A piece of text and its box on the page, in points from the bottom left."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    letter_height: float

    @property
    def middle(self) -> float:
        """The horizontal position of the cell's centre."""
        return (self.left + self.right) / 2

    def overlap(self, other: "Cell") -> float:
        """The width that the two cells share. If they share none, the gap between them as a negative number."""
        return min(self.right, other.right) - max(self.left, other.left)

    def level_with(self, other: "Cell") -> bool:
        """Whether the two cells stand at about the same height on the page."""
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return shared > 0.3 * min(self.letter_height, other.letter_height)

    def absorb(self, other: "Cell", joint: str = " ") -> None:
        """Add the other cell's text behind `joint`, and grow this cell's box to cover both."""
        self.text = self.text[:-1] + other.text if self.text.endswith(SOFT_HYPHEN) else self.text + joint + other.text
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.bottom, self.top = min(self.bottom, other.bottom), max(self.top, other.top)
        self.letter_height = max(self.letter_height, other.letter_height)


Line = list[Cell]


def may_have_columns(page: pdfium.PdfTextPage) -> bool:
    """Whether a page has enough wide gaps between words to hold a table."""
    # This takes a tenth of the time of `page_lines`.
    text, handle, last, first = page.get_text_range(), page.raw, raw.FS_RECTF(), raw.FS_RECTF()
    if len(text) != page.count_chars() or _quarter_turns(page) or UNSPACED_SCRIPT.search(text):
        return True
    wide = 0
    for space in re.finditer(r"(?<=\S)\s+(?=\S)", text):
        raw.FPDFText_GetLooseCharBox(handle, space.start() - 1, last)
        raw.FPDFText_GetLooseCharBox(handle, space.end(), first)
        wide += first.left - last.right >= WIDE_GAP_EMS * min(last.top - last.bottom, first.top - first.bottom)
    return wide >= LEAST_GAPS_IN_A_TABLE


def page_lines(page: pdfium.PdfTextPage) -> list[Line]:
    """A page's lines of cells, in the file's order, which keeps a table apart from the text column beside it."""
    lines: list[Line] = []
    for cell in _page_cells(page):
        cell.text = one_line(cell.text.translate(LIGATURES))
        _join_wrapped_first_cell(lines, cell)
        line = lines[-1] if lines else []
        if line and cell.left >= line[-1].right and any(map(cell.level_with, line[-8:])):
            line.append(cell)
        elif len(line) > 1 and _continues_last_cell(line, cell):
            line[-1].absorb(cell)
        else:
            lines.append([cell])
    return lines


def _join_wrapped_first_cell(lines: list[Line], following: Cell) -> None:
    """Join the last one-cell lines into one cell, if they are the wrapped first cell of the row of `following`."""
    last_lines = lines[-MOST_WRAPPED_LINES - 1 :]
    parts = [line[0] for line in takewhile(lambda line: len(line) == 1, reversed(last_lines))][::-1]
    if not 1 < len(parts) < len(last_lines) or not any(map(following.level_with, parts[:-1])):
        return
    next_column = lines[-len(parts) - 1][1]
    is_in_first_column = all(part.right < min(following.left, next_column.right) for part in parts)
    if is_in_first_column and all(
        0 < upper.top - lower.top < 2 * lower.letter_height for upper, lower in pairwise(parts)
    ):
        for part in parts[1:]:
            parts[0].absorb(part)
            lines.pop()


def _continues_last_cell(line: Line, cell: Cell) -> bool:
    """Whether `cell` is a further line of the text that wraps in the line's last cell."""
    gap = line[-1].bottom - cell.top
    return cell.left > line[-2].right and cell.overlap(line[-1]) > 0 and abs(gap) < 0.4 * cell.letter_height


def _page_cells(page: pdfium.PdfTextPage) -> Iterator[Cell]:
    """A page's letters joined into cells, with a new cell after each wide gap or change of line."""
    cell, joint = None, ""
    for letter in _letters(page):
        if letter is None:
            joint = " "
            continue
        height = max(letter.letter_height, cell.letter_height if cell else 0)
        if cell and cell.level_with(letter) and cell.left <= letter.left < cell.right + WIDE_GAP_EMS * height:
            cell.absorb(letter, joint if letter.left - cell.right > 0.08 * height else "")
        else:
            if cell:
                yield cell
            cell = letter
        joint = ""
    if cell:
        yield cell


def _letters(page: pdfium.PdfTextPage) -> Iterator[Cell | None]:
    """Each letter of a page in its box, turned upright if the page lies on its side. None stands for a space."""
    handle, box, turns = page.raw, raw.FS_RECTF(), _quarter_turns(page)
    for index in range(page.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        letter = SOFT_HYPHEN if code == 2 else chr(code if code <= 0x10FFFF else 0xFFFD)
        if letter.isspace():
            yield None
        elif raw.FPDFText_GetLooseCharBox(handle, index, box):
            left, bottom, right, top = box.left, box.bottom, box.right, box.top
            for _ in range(turns):
                left, bottom, right, top = -top, left, -bottom, right
            yield Cell(letter, left, bottom, right, top, top - bottom)


def _quarter_turns(page: pdfium.PdfTextPage) -> int:
    """By how many quarter turns, from 0 to 3, a page's text is rotated."""
    count = page.count_chars()
    return round(max(raw.FPDFText_GetCharAngle(page.raw, count // 2), 0) / (math.pi / 2)) % 4 if count else 0
