"""Finds the tables in a PDF. Only its place on the page tells under which header a number stands."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tools.cells import kind_of
from tools.formats.rows import MOST_COLUMNS, Row, make_row
from tools.numbers import looks_like_figure
from tools.pdf import LIGATURES, PDFIUM_LOCK, SOFT_HYPHEN, UNSPACED_SCRIPT
from tools.text import one_line, sentences, shorten

WIDE_GAP_EMS = 0.55  # wider than a space, narrower than the margin between two columns
LEAST_SPACE_EMS = 0.08  # PDFium also puts a space where the font changes.
LEAST_LEVEL_SHARE_OF_HEIGHT = 0.3  # that two letters of one line have in common
WRAP_GAP_EMS = 0.8  # the most between the lines of one cell, caption or header
ROW_GAP_EMS = 3  # the most between two rows, or a table and its title
MOST_WRAPPED_LINES = 5  # of a row's first cell
LEAST_TABLE_LINES = 3
MOST_HEADER_LINES = 3
LONGEST_HEADER_CHARACTERS = 60
PAGE_FOOT_POINTS = 170  # a table that ends below this height may go on overleaf
_CAPTION = re.compile(r"(?i)tab(?:le|elle|la|leau|\.) ?[A-Z]?[\dIVX]+(?:\.\d+)*[:. ]")
_YEAR = re.compile(r"(?:19|20)\d\d(?:/\d\d)?")


@dataclass
class Cell:
    """A piece of text without a wide gap in it, and its box on the page, in points from the bottom left."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    letter_height: float

    @property
    def centre_x(self) -> float:
        return (self.left + self.right) / 2

    def overlap(self, other: "Cell") -> float:
        """The width that the two cells share. If they share none, the gap between them as a negative number."""
        return min(self.right, other.right) - max(self.left, other.left)

    def level_with(self, other: "Cell") -> bool:
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return shared > LEAST_LEVEL_SHARE_OF_HEIGHT * min(self.letter_height, other.letter_height)

    def continues(self, upper: "Cell") -> bool:
        return self.overlap(upper) > 0 and abs(upper.bottom - self.top) < WRAP_GAP_EMS * self.letter_height

    def absorb(self, other: "Cell", joint: str = " ") -> None:
        """Add the other cell's text behind `joint`, and grow this cell's box to cover both."""
        self.text = self.text[:-1] + other.text if self.text.endswith(SOFT_HYPHEN) else self.text + joint + other.text
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.bottom, self.top = min(self.bottom, other.bottom), max(self.top, other.top)
        self.letter_height = max(self.letter_height, other.letter_height)


Line = list[Cell]


def _may_have_columns(page: pdfium.PdfTextPage) -> bool:
    """Whether a page has enough wide gaps between words to hold a table."""
    # This takes a tenth of the time of `_page_lines`.
    text, handle, last, first = page.get_text_range(), page.raw, raw.FS_RECTF(), raw.FS_RECTF()
    if len(text) != page.count_chars() or _quarter_turns(page) or UNSPACED_SCRIPT.search(text):
        return True
    wide = 0
    for space in re.finditer(r"(?<=\S)\s+(?=\S)", text):
        raw.FPDFText_GetLooseCharBox(handle, space.start() - 1, last)
        raw.FPDFText_GetLooseCharBox(handle, space.end(), first)
        wide += first.left - last.right >= WIDE_GAP_EMS * min(last.top - last.bottom, first.top - first.bottom)
    return wide >= LEAST_TABLE_LINES


def _page_lines(page: pdfium.PdfTextPage) -> list[Line]:
    """A page's lines of cells, in the file's order, which keeps a table apart from the text column beside it."""
    lines: list[Line] = []
    for cell in _page_cells(page):
        cell.text = one_line(cell.text.translate(LIGATURES))
        _join_wrapped_first_cell(lines, cell)
        line = lines[-1] if lines else []
        if line and cell.left >= line[-1].right and any(map(cell.level_with, line[-8:])):
            line.append(cell)
        elif len(line) > 1 and cell.left > line[-2].right and cell.continues(line[-1]):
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
    is_stacked = all(0 < upper.top - lower.top < 2 * lower.letter_height for upper, lower in pairwise(parts))
    if is_in_first_column and is_stacked:
        for part in parts[1:]:
            parts[0].absorb(part)
            lines.pop()


def _page_cells(page: pdfium.PdfTextPage) -> list[Cell]:
    cells, joint = list[Cell](), ""
    for letter in _letters(page):
        if letter:
            cell = cells[-1] if cells else None
            height = max(letter.letter_height, cell.letter_height if cell else 0)
            if cell and cell.level_with(letter) and cell.left <= letter.left < cell.right + WIDE_GAP_EMS * height:
                cell.absorb(letter, joint if letter.left - cell.right > LEAST_SPACE_EMS * height else "")
            else:
                cells.append(letter)
        joint = "" if letter else " "
    return cells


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
    count = page.count_chars()
    return round(max(raw.FPDFText_GetCharAngle(page.raw, count // 2), 0) / (math.pi / 2)) % 4 if count else 0


@dataclass(frozen=True)
class TableHead:
    title: str
    names: list[str]
    columns: list[Cell]
    reaches_foot: bool = False  # of its page


def pdf_rows(data: bytes, page_count: int) -> list[list[Row]]:
    pages: list[list[Row]] = []
    head = None
    with PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document:
        for number in range(page_count):
            with closing(document[number]) as page, closing(page.get_textpage()) as text:
                may_have_rows = (head and head.reaches_foot) or _may_have_columns(text)
                rows, head = _page_rows(_page_lines(text) if may_have_rows else [], head)
            pages.append(rows)
    return pages


def _page_rows(lines: list[Line], carried: TableHead | None) -> tuple[list[Row], TableHead | None]:
    """A page's table rows, and its last table's head. `carried` is the previous page's, which may go on here."""
    rows: list[Row] = []
    head = None
    runs = [run for run in _possible_tables(lines) if len(run) >= LEAST_TABLE_LINES]
    if carried and carried.reaches_foot and not runs:
        return [row for run in _possible_tables(lines) for row in _carried_over_rows(run, carried)], None
    for run in runs:
        continued = carried if carried and carried.reaches_foot and not rows else None
        count = _header_line_count(run)
        if _is_names_and_values(run) and not (continued and _same_columns(continued.columns, _column_extents(run))):
            title = _table_title(run, [line for line in lines if line not in run])
            rows += [make_row(title, ["", ""], [cell.text for cell in line]) for line in run]
            head = None
            continue
        if not (columns := _column_extents(run[count:])):
            continue
        if count:
            head = _table_head(run[:count], columns, run, lines)
            if head and continued and head.names == continued.names and not _CAPTION.match(head.title):
                head = replace(head, title=continued.title)
        elif carried and not rows and _same_columns(carried.columns, columns):
            head = carried
        else:
            continue
        if head:
            rows += [make_row(head.title, head.names, _texts_by_column(line, head.columns)) for line in run[count:]]
            head = replace(head, reaches_foot=run[-1][0].bottom < PAGE_FOOT_POINTS)
    return rows, head


def _carried_over_rows(run: list[Line], head: TableHead) -> list[Row]:
    """The rows of the previous page's table among lines that are too few to show columns of their own."""
    rows = []
    for line in run:
        is_full = len(line) >= max(min(3, len(head.columns)), len(head.columns) - 1)
        is_aligned = all(any(cell.overlap(column) > 0 for column in head.columns) for cell in line)
        if is_full and is_aligned and any(looks_like_figure(cell.text) for cell in line):
            rows.append(_texts_by_column(line, head.columns))
    return [make_row(head.title, head.names, texts) for texts in rows if texts != head.names]


def _possible_tables(lines: list[Line]) -> Iterator[list[Line]]:
    """Each run of lines that have several cells and stand closely one below the other."""
    run: list[Line] = []
    for line in [*lines, []]:
        fits = 1 < len(line) <= MOST_COLUMNS and not (run and _CAPTION.match(f"{line[0].text} "))
        if run and not (fits and _is_just_above(run[-1], line)):
            yield run
            run = []
        if fits:
            run.append(line)


def _is_just_above(upper: Line, lower: Line, *, is_wrapped: bool = False) -> bool:
    """Whether `upper` stands over `lower`, as near as a table's rows do, or as wrapped lines do."""
    height = max(upper[0].letter_height, lower[0].letter_height)
    is_above = upper[0].top > lower[0].top
    is_near = _vertical_gap(upper, lower) < (WRAP_GAP_EMS if is_wrapped else ROW_GAP_EMS) * height
    return is_above and is_near and upper[0].left < lower[-1].right and lower[0].left < upper[-1].right


def _vertical_gap(upper: Line, lower: Line) -> float:
    return min(cell.bottom for cell in upper) - max(cell.top for cell in lower)


def _is_names_and_values(run: list[Line]) -> bool:
    """Whether the lines are pairs with no header: their names end in colons, or figures stand among other values."""
    if any(len(line) != 2 for line in run) or not _column_extents(run):
        return False
    values = [value.text for _, value in run[1:]]
    figures = sum(map(looks_like_figure, values))
    is_mixed = 0 < figures < len(values) / 2 and kind_of("", values) == "text"
    return is_mixed or all(name.text.endswith(":") for name, _ in run)


def _header_line_count(run: list[Line]) -> int:
    """How many of a table's first lines are its header: those before the first figure. 0 if it seems to have none."""
    figures = ([cell.text for cell in line if looks_like_figure(cell.text)] for line in run)
    has_figures = [not all(map(_YEAR.fullmatch, texts)) for texts in figures]
    if True not in has_figures:
        # Words in two columns are most often a form, a list, or justified text.
        return 1 if min(map(len, run[:3])) > 2 else 0
    count = has_figures.index(True)
    return count if count <= MOST_HEADER_LINES else 1


def _column_extents(body: list[Line]) -> list[Cell]:
    """A box for each column of a table's body, taken from its fullest common rows. Empty if those don't line up."""
    counts = Counter(map(len, body))
    width = max((width for width, count in counts.items() if count >= 2), default=0)
    full = [line for line in body if len(line) == width]
    columns = [
        replace(cells[0], left=min(cell.left for cell in cells), right=max(cell.right for cell in cells))
        for cells in zip(*full, strict=True)
    ]
    return columns if all(first.right < second.left for first, second in pairwise(columns)) else []


def _same_columns(earlier: list[Cell], later: list[Cell]) -> bool:
    return len(earlier) == len(later) and all(old.overlap(new) > 0 for old, new in zip(earlier, later, strict=True))


def _texts_by_column(line: Line, columns: list[Cell]) -> list[str]:
    texts = [""] * len(columns)
    for cell in line:
        at = max(range(len(columns)), key=lambda index: cell.overlap(columns[index]))
        texts[at] = f"{texts[at]} {cell.text}".strip(f" {SOFT_HYPHEN}")
    return texts


def _table_head(header: list[Line], columns: list[Cell], run: list[Line], page: list[Line]) -> TableHead | None:
    others = [line for line in page if line not in run]
    # A tier of the header may stand anywhere in the file's order.
    tiers = [line for line in others if len(line) > 1 and _is_just_above(line, header[0], is_wrapped=True)]
    main = max(reversed(header), key=len)
    columns = _widened(columns, main)
    names = _texts_by_column(main, columns)
    for line in header[header.index(main) + 1 :]:
        names = [f"{name} {below}".strip() for name, below in zip(names, _texts_by_column(line, columns), strict=True)]
    for line in reversed(tiers + header[: header.index(main)]):
        names = _with_groups(names, line, columns)
    if not all(names[1:]) or max(len(cell.text) for cell in main) > LONGEST_HEADER_CHARACTERS:
        return None
    return TableHead(_table_title(run, [line for line in others if line not in tiers]), names, columns)


def _widened(columns: list[Cell], header: Line) -> list[Cell]:
    """The columns widened to cover their names, and a further one for each name under which most rows are empty."""
    columns = [replace(column) for column in columns]
    unused = []
    for cell in header:
        nearest = max(columns, key=cell.overlap)
        if cell is max(header, key=nearest.overlap) or cell.overlap(nearest) > 0:
            nearest.absorb(cell)
        else:
            unused.append(cell)
    return sorted(columns + unused, key=lambda column: column.left)


def _with_groups(names: list[str], tier: Line, columns: list[Cell]) -> list[str]:
    """The column names, each behind the cell of an upper header line that is centred over its group of columns."""
    grouped = list(names)
    for cell in tier:
        nearest = max(range(len(columns)), key=lambda index: cell.overlap(columns[index]))
        rivals = [other.centre_x for other in tier if other is not cell]
        spans = [
            range(first, last + 1)
            for first in range(max(min(nearest, 1), nearest - 6), nearest + 1)
            for last in range(nearest, min(len(columns), nearest + 7))
            if len(set(names[first : last + 1])) == last + 1 - first
            and not any(columns[first].left < rival < columns[last].right for rival in rivals)
        ]
        # A name that several columns have needs a group to tell them apart, so one column alone won't do.
        wide = [span for span in spans if len(span) > 1 and all(names.count(names[at]) > 1 for at in span)]
        centres = {span: (columns[span[0]].left + columns[span[-1]].right) / 2 for span in wide or spans}
        for at in min(centres, key=lambda span: abs(centres[span] - cell.centre_x), default=range(0)):
            grouped[at] = f"{cell.text} {names[at]}".strip()
    return grouped


def _table_title(run: list[Line], others: list[Line]) -> str:
    """The caption of the table `run` among the page's other lines, or else the short lines over it."""
    captions = [
        (max(_vertical_gap(caption[-1], run[0]), _vertical_gap(run[-1], caption[0])), _joined_text(caption))
        for caption in _captions(others)
        if _is_just_above(caption[-1], run[0]) or _is_just_above(run[-1], caption[0])
    ]
    if captions:
        return shorten(" ".join(sentences(min(captions)[1])[:2]), 240)
    rows = [line for table in _possible_tables(others) if len(table) >= LEAST_TABLE_LINES for line in table]
    near = (line for line in others if _is_just_above(line, run[0]) and line not in rows)
    above = [line for line in near if len(_joined_text([line])) < LONGEST_HEADER_CHARACTERS]
    return _joined_text(sorted(above, key=lambda line: -line[0].top)[-2:])


def _captions(lines: list[Line]) -> Iterator[list[Line]]:
    for at, line in enumerate(lines):
        if _CAPTION.match(line[0].text + " "):
            caption = [line]
            for following in lines[at + 1 : at + 6]:
                if _is_just_above(caption[-1], following, is_wrapped=True):
                    caption.append(following)
            yield caption


def _joined_text(lines: list[Line]) -> str:
    return " ".join(cell.text for line in lines for cell in line).replace(f"{SOFT_HYPHEN} ", "").strip(SOFT_HYPHEN)
