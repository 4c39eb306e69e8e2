"""Reads tables as people save them: CSV with any usual separator, or a workbook, with anything above the header.

Every such file first becomes a `Grid`. `read_rows` then looks for a header that the caller knows;
`formats/spreadsheets.py` works out one that nobody knows.
"""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from memory.errors import DaybreakError
from tools.files import read_limited
from tools.text import decode, fold
from tools.workbooks import Cells, Grid, Merges, read_grids

WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
MAX_BYTES = 50_000_000
_SEPARATORS = ",;\t|"
_MOST_ROWS_ABOVE_HEADER = 50
OVERFLOW = "the row has more cells than the header; put quotes around text with a separator in it"
OPEN_QUOTE = "a quotation mark is never closed, so nothing from here on can be read; close or remove it"
_DECORATION = re.compile(r"(:?-{2,}:?|```)?")

IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True, slots=True)
class SheetRow:
    """A row below a table's header, with the line or sheet row where it stands."""

    line: int
    cells: dict[str, str]  # by column_name(); every column is there, a repeated or empty name with #number added
    sheet: str = ""
    fault: str = ""  # why the cells cannot be trusted, if they can't


class MergedText(str):
    """The text of a cell further up, which is merged down into this row."""


class NoHeaderError(DaybreakError):
    """No row near the top names the columns that the caller needs."""


def column_name(header: str) -> str:
    """A header cell without case, accents, spaces or punctuation: `Due Date` and `due_date` are both `duedate`."""
    return re.sub(r"[^\w%]|_", "", fold(header))


def read_rows(path: Path, is_header: IsHeader) -> list[SheetRow]:
    """A file's filled rows below its header, which is the first row whose column names satisfy `is_header`."""
    data = read_limited(path, MAX_BYTES)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _rows_of_grids(read_grids(data), is_header)
    return text_rows(decode(data), is_header)


def text_rows(text: str, is_header: IsHeader) -> list[SheetRow]:
    """The rows below the header in CSV text. The separator is the one that splits the header into the most columns."""
    widths = {}
    for separator in _SEPARATORS:
        top_rows = csv_grid(text, separator, _MOST_ROWS_ABOVE_HEADER).rows
        if (top := _header_index(top_rows, is_header)) is not None:
            widths[separator] = len(top_rows[top])
    return _rows_of_grids([csv_grid(text, max(widths, key=widths.__getitem__))] if widths else [], is_header)


def csv_grid(text: str, separator: str, most_rows: int | None = None) -> Grid:
    """The rows of CSV text, or only the first `most_rows`."""
    csv.field_size_limit(MAX_BYTES)
    # The added empty line comes back as an empty row, unless an open quote swallows it.
    reader = csv.reader(chain(io.StringIO(text, newline=None), [""]), delimiter=separator, skipinitialspace=True)
    rows, lines = [], [1]
    for cells in islice(reader, most_rows):
        rows.append([cell.strip() for cell in cells])
        lines.append(reader.line_num + 1)
    count = len(rows) if rows[-1] else len(rows) - 1
    return Grid(rows[:count], lines=lines[:count], has_open_quote=most_rows is None and bool(rows[-1]))


def repeat_merged_cells(
    rows: list[Cells], merges: Merges, body: range, is_repeated: Callable[[Cells, int], bool] = lambda *_: True
) -> None:
    """Copy each merged cell of the `body` rows down into the filled rows that it covers, as MergedText."""
    for top in body if merges else ():
        for left, text in enumerate(rows[top]):
            if (top, left) in merges and is_repeated(rows[top], left):
                for cells in filter(any, rows[top + 1 : merges[top, left][0] + 1]):
                    cells[left] = MergedText(text)


def is_decoration(cells: Cells) -> bool:
    """Whether a row is empty, or only the rule or fence of a table that was pasted from Markdown."""
    return all(map(_DECORATION.fullmatch, cells))


def _header_index(rows: list[Cells], is_header: IsHeader) -> int | None:
    """The index of the first row near the top whose column names satisfy `is_header`, if there is one."""
    named = (list(map(column_name, cells)) for cells in rows[:_MOST_ROWS_ABOVE_HEADER])
    return next((at for at, names in enumerate(named) if names and is_header(names)), None)


def _rows_of_grids(grids: list[Grid], is_header: IsHeader) -> list[SheetRow]:
    """The rows of every grid that has the header. Raises NoHeaderError if none has it."""
    headed = [(grid, top) for grid in grids if (top := _header_index(grid.rows, is_header)) is not None]
    if not headed:
        raise NoHeaderError("no header row was found")
    return [row for grid, top in headed for row in _rows_below(grid, top)]


def _rows_below(grid: Grid, top: int) -> list[SheetRow]:
    """The rows below the header in row `top`, without empty ones and repeats of the header."""
    header, body = list(map(column_name, grid.rows[top])), range(top + 1, len(grid.rows))
    repeat_merged_cells(grid.rows, grid.merges, body)
    columns: dict[str, int] = {}
    for index, name in enumerate(header):
        columns[name if name and name not in columns else f"{name}#{index + 1}"] = index
    first = next(index for index, name in enumerate(header) if name)
    rows = []
    for at in body:
        cells = grid.rows[at] + [""] * (len(header) - len(grid.rows[at]))
        repeats_header = column_name(cells[first]) == header[first] and list(map(column_name, cells)) == header
        if not repeats_header and not is_decoration(cells):
            named = {name: cells[index] for name, index in columns.items()}
            fault = OVERFLOW if any(cells[len(header) :]) else ""
            if grid.has_open_quote and at == body[-1]:
                fault = OPEN_QUOTE
            rows.append(SheetRow(grid.lines[at] if grid.lines else at + 1, named, grid.name, fault))
    return rows
