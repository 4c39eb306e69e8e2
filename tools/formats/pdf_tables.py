"""Finds the tables in a PDF. Only its place on the page tells under which header a number stands."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise

import pypdfium2 as pdfium

from tools.cells import kind_of
from tools.formats.pdf_layout import Cell, Line, may_have_columns, page_lines
from tools.formats.rows import MOST_COLUMNS, Row, make_row
from tools.numbers import looks_like_figure
from tools.pdf import PDFIUM_LOCK, SOFT_HYPHEN
from tools.text import sentences, shorten

LEAST_TABLE_LINES = 3
MOST_HEADER_LINES = 3
LONGEST_HEADER_CHARACTERS = 60
PAGE_FOOT_POINTS = 170  # a table that ends below this height may go on overleaf
_CAPTION = re.compile(r"(?i)tab(?:le|elle|la|leau|\.) ?[A-Z]?[\dIVX]+(?:\.\d+)*[:. ]")
_YEAR = re.compile(r"(?:19|20)\d\d(?:/\d\d)?")


@dataclass(frozen=True)
class TableHead:
    """A table's title, column names and column extents, and whether it runs to the foot of its page."""

    title: str
    names: list[str]
    columns: list[Cell]
    reaches_foot: bool = False


def pdf_rows(data: bytes, page_count: int) -> list[list[Row]]:
    """For each of the first pages of a PDF that is known to open, the rows of its tables."""
    pages: list[list[Row]] = []
    head = None
    with PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document:
        for number in range(page_count):
            with closing(document[number]) as page, closing(page.get_textpage()) as text:
                may_have_rows = (head and head.reaches_foot) or may_have_columns(text)
                rows, head = _page_rows(page_lines(text) if may_have_rows else [], head)
            pages.append(rows)
    return pages


def _page_rows(lines: list[Line], carried: TableHead | None) -> tuple[list[Row], TableHead | None]:
    """The rows of the tables on a page, and the head of its last table.

    `carried` is the head of the previous page's last table, which may go on here, with its header or without.
    """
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
    fitting = (
        line
        for line in run
        if len(line) >= max(min(3, len(head.columns)), len(head.columns) - 1)
        and any(looks_like_figure(cell.text) for cell in line)
        and all(any(cell.overlap(column) > 0 for column in head.columns) for cell in line)
    )
    values = (_texts_by_column(line, head.columns) for line in fitting)
    return [make_row(head.title, head.names, texts) for texts in values if texts != head.names]


def _possible_tables(lines: list[Line]) -> Iterator[list[Line]]:
    """Each run of lines that have several cells and stand closely one below the other."""
    run: list[Line] = []
    for line in [*lines, []]:
        fits = 1 < len(line) <= MOST_COLUMNS
        if run and not (fits and _is_just_above(run[-1], line, 3)):
            yield run
            run = []
        if fits:
            run.append(line)


def _is_just_above(upper: Line, lower: Line, heights: float) -> bool:
    """Whether `upper` stands over `lower`, with less than `heights` letter heights between them."""
    height = max(upper[0].letter_height, lower[0].letter_height)
    is_above = upper[0].top > lower[0].top + 0.4 * height
    is_near = _vertical_gap(upper, lower) < heights * height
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
    width = max((width for width, count in counts.items() if count >= max(2, len(body) / 5)), default=0)
    full = [line for line in body if len(line) == width]
    columns = [
        replace(cells[0], left=min(cell.left for cell in cells), right=max(cell.right for cell in cells))
        for cells in zip(*full, strict=True)
    ]
    return columns if all(first.right < second.left for first, second in pairwise(columns)) else []


def _same_columns(earlier: list[Cell], later: list[Cell]) -> bool:
    """Whether two tables have as many columns, each overlapping its counterpart."""
    return len(earlier) == len(later) and all(old.overlap(new) > 0 for old, new in zip(earlier, later, strict=True))


def _texts_by_column(line: Line, columns: list[Cell]) -> list[str]:
    """A line's text under each column. Each cell goes to the column that it overlaps most."""
    texts = [""] * len(columns)
    for cell in line:
        at = max(range(len(columns)), key=lambda index: cell.overlap(columns[index]))
        texts[at] = f"{texts[at]} {cell.text}".strip(f" {SOFT_HYPHEN}")
    return texts


def _table_head(header: list[Line], columns: list[Cell], run: list[Line], page: list[Line]) -> TableHead | None:
    """The head of the table `run`, from its header lines and the lines near it. None if they are no real header."""
    others = [line for line in page if line not in run]
    # A tier of the header may stand anywhere in the file's order.
    tiers = [line for line in others if len(line) > 1 and _is_just_above(line, header[0], 1)]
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
        spans = [
            range(first, last + 1)
            for first in range(max(min(nearest, 1), nearest - 6), nearest + 1)
            for last in range(nearest, min(len(columns), nearest + 7))
            if len(set(names[first : last + 1])) == last + 1 - first
            and not any(
                other is not cell and columns[first].left < other.middle < columns[last].right for other in tier
            )
        ]
        # A name that several columns have needs a group to tell them apart, so one column alone won't do.
        wide = [span for span in spans if len(span) > 1 and all(names.count(names[at]) > 1 for at in span)]
        for at in min(wide or spans or [range(0)], key=lambda span: _off_centre(cell, span, columns)):
            grouped[at] = f"{cell.text} {names[at]}".strip()
    return grouped


def _off_centre(cell: Cell, span: range, columns: list[Cell]) -> float:
    """How many points a cell's centre is from the centre of a span of columns."""
    return abs((columns[span[0]].left + columns[span[-1]].right) / 2 - cell.middle) if span else 0


def _table_title(run: list[Line], others: list[Line]) -> str:
    """The caption of the table `run` among the page's other lines, or else the short lines over it."""
    captions = [
        (max(_vertical_gap(caption[-1], run[0]), _vertical_gap(run[-1], caption[0])), _joined_text(caption))
        for caption in _captions(others)
        if _is_just_above(caption[-1], run[0], 3) or _is_just_above(run[-1], caption[0], 3)
    ]
    if captions:
        return shorten(" ".join(sentences(min(captions)[1])[:2]), 240)
    near = (line for line in others if _is_just_above(line, run[0], 5))
    above = [line for line in near if len(_joined_text([line])) < LONGEST_HEADER_CHARACTERS]
    return _joined_text(sorted(above, key=lambda line: -line[0].top)[-2:])


def _captions(lines: list[Line]) -> Iterator[list[Line]]:
    """The lines of each caption, which starts as "Table 3:" does."""
    for at, line in enumerate(lines):
        if _CAPTION.match(line[0].text + " "):
            caption = [line]
            for following in lines[at + 1 : at + 6]:
                if _is_just_above(caption[-1], following, 0.5):
                    caption.append(following)
            yield caption


def _joined_text(lines: list[Line]) -> str:
    return " ".join(cell.text for line in lines for cell in line).replace(f"{SOFT_HYPHEN} ", "").strip(SOFT_HYPHEN)
