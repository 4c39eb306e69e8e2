"""Where a PDF page's text stands: lines of cells, a cell being text without a wide gap in it."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tools.pdf import LIGATURES, SOFT_HYPHEN, UNSPACED
from tools.text import one_line

WIDE_GAP = 0.55  # of the letters' height: wider than a space, narrower than the margin between two columns
MOST_WRAPPED_LINES = 5  # of a row's first cell
FEWEST_GAPS = 3  # A table has a header and two rows.


@dataclass
class Cell:
    text: str
    left: float
    bottom: float
    right: float
    top: float
    letter_height: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def overlap(self, other: "Cell") -> float:
        """The width that the two share; negative, the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def level_with(self, other: "Cell") -> bool:
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return shared > 0.3 * min(self.letter_height, other.letter_height)

    def absorb(self, other: "Cell", joint: str = " ") -> None:
        self.text = self.text[:-1] + other.text if self.text.endswith(SOFT_HYPHEN) else self.text + joint + other.text
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.bottom, self.top = min(self.bottom, other.bottom), max(self.top, other.top)
        self.letter_height = max(self.letter_height, other.letter_height)


Line = list[Cell]


def may_have_columns(page: pdfium.PdfTextPage) -> bool:
    """False for plain prose, which is told from its words' ends in a tenth of the time that `page_lines` takes."""
    text, handle, last, first = page.get_text_range(), page.raw, raw.FS_RECTF(), raw.FS_RECTF()
    if len(text) != page.count_chars() or _turns(page) or UNSPACED.search(text):
        return True
    wide = 0
    for space in re.finditer(r"(?<=\S)\s+(?=\S)", text):
        raw.FPDFText_GetLooseCharBox(handle, space.start() - 1, last)
        raw.FPDFText_GetLooseCharBox(handle, space.end(), first)
        wide += first.left - last.right >= WIDE_GAP * min(last.top - last.bottom, first.top - first.bottom)
    return wide >= FEWEST_GAPS


def page_lines(page: pdfium.PdfTextPage) -> list[Line]:
    """In the order of the file, which keeps a table apart from the text column beside it."""
    lines: list[Line] = []
    for cell in _cells(page):
        cell.text = one_line(cell.text.translate(LIGATURES))
        _join_wrapped_first_cell(lines, cell)
        line = lines[-1] if lines else []
        if line and cell.left >= line[-1].right and any(map(cell.level_with, line[-8:])):
            line.append(cell)
        elif len(line) > 1 and _continues(line, cell):
            line[-1].absorb(cell)
        else:
            lines.append([cell])
    return lines


def _join_wrapped_first_cell(lines: list[Line], following: Cell) -> None:
    """Join the lone cells below a table's row into one, if the following cell stands beside their upper lines."""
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


def _continues(line: Line, cell: Cell) -> bool:
    """Whether this is the next line of a cell whose text wraps."""
    gap = line[-1].bottom - cell.top
    return cell.left > line[-2].right and cell.overlap(line[-1]) > 0 and abs(gap) < 0.4 * cell.letter_height


def _cells(page: pdfium.PdfTextPage) -> Iterator[Cell]:
    cell, joint = None, ""
    for letter in _letters(page):
        if letter is None:
            joint = " "
            continue
        height = max(letter.letter_height, cell.letter_height if cell else 0)
        if cell and cell.level_with(letter) and cell.left <= letter.left < cell.right + WIDE_GAP * height:
            cell.absorb(letter, joint if letter.left - cell.right > 0.08 * height else "")
        else:
            yield from [cell] if cell else []
            cell = letter
        joint = ""
    yield from [cell] if cell else []


def _letters(page: pdfium.PdfTextPage) -> Iterator[Cell | None]:
    """Each letter in its box, turned upright if the page lies on its side. None is a space."""
    handle, box, turns = page.raw, raw.FS_RECTF(), _turns(page)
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


def _turns(page: pdfium.PdfTextPage) -> int:
    count = page.count_chars()
    return round(max(raw.FPDFText_GetCharAngle(page.raw, count // 2), 0) / (math.pi / 2)) % 4 if count else 0
