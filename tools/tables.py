"""Tables as people save them: CSV with any usual separator, or a workbook, with anything above the header."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from memory.errors import DaybreakError
from tools.files import read_limited
from tools.text import decode, fold
from tools.workbooks import read_grids

WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
MAX_BYTES = 50_000_000
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 50
OVERFLOW = "the row has more cells than the header; put quotes around text with a separator in it"
_DECORATION = re.compile(r"(:?-{2,}:?|```)?")

Cells = list[str]
IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True, slots=True)
class SheetRow:
    line: int
    cells: dict[str, str]  # by column_name(); every column is there, a repeated or empty name with #number added
    sheet: str = ""
    fault: str = ""  # why the cells cannot be trusted, if they can't


class MergedText(str):
    """The text of a cell further up, which is merged down into this row."""


class NoHeaderError(DaybreakError):
    """No row near the top names the columns that the caller needs."""


def column_name(header: str) -> str:
    """`Due Date`, `due_date` and `dueDate` are all `duedate`."""
    return re.sub(r"[^\w%]|_", "", fold(header))


def read_rows(path: Path, is_header: IsHeader) -> list[SheetRow]:
    """The non-empty rows below the header, which is the first row whose column names satisfy `is_header`."""
    data = read_limited(path, MAX_BYTES)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _workbook_rows(data, is_header)
    return text_rows(decode(data), is_header)


def text_rows(text: str, is_header: IsHeader) -> list[SheetRow]:
    """`read_rows` for text. The separator is the one that splits the header into the most columns."""
    widths = {}
    for separator in _SEPARATORS:
        if header := _find_header(text_records(text, separator), is_header):
            widths[separator] = len(header)
    if not widths:
        raise NoHeaderError("no header row was found")
    separator = max(widths, key=lambda candidate: widths[candidate])
    records = text_records(text, separator)
    rows = _rows(_find_header(records, is_header), records)
    if rows and (fault := unclosed_quote(text, separator, rows[-1].line)):
        rows[-1] = replace(rows[-1], fault=fault)
    return rows


def text_records(text: str, separator: str) -> Iterator[tuple[int, Cells]]:
    """Each row of CSV text, with the line that it starts on."""
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1


def unclosed_quote(text: str, separator: str, last_line: int) -> str:
    """A fault, if a quote in the last row is never closed. That makes one cell of the rest of the file."""
    rest = islice(io.StringIO(text, newline=None), last_line - 1, None)
    try:
        next(csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        if "end of data" in str(error):
            return "a quotation mark is never closed, so nothing from here on can be read; close or remove it"
    return ""


def is_decoration(cells: Cells) -> bool:
    """Whether a row is empty, or only the rule or fence of a table that was pasted from Markdown."""
    return all(map(_DECORATION.fullmatch, cells))


def _workbook_rows(data: bytes, is_header: IsHeader) -> list[SheetRow]:
    grids, tables = read_grids(data), []
    for grid in grids:
        records = enumerate(grid.rows, start=1)
        if header := _find_header(records, is_header):
            below = list(records)
            for (top, left), (bottom, _) in grid.merges:
                for cells in grid.rows[top + 1 : bottom + 1] if top >= len(grid.rows) - len(below) else []:
                    cells[left : left + 1] = map(MergedText, grid.rows[top][left : left + 1])
            tables.append(_rows(header, iter(below), grid.name if grids[1:] else ""))
    if not tables:
        raise NoHeaderError("no header row was found")
    return [row for table in tables for row in table]


def _find_header(records: Iterator[tuple[int, Cells]], is_header: IsHeader) -> list[str]:
    """Consumes the records up to and including the header."""
    for _, cells in islice(records, _ROWS_ABOVE_HEADER):
        if is_header([column_name(cell) for cell in cells]):
            return cells
    return []


def _rows(written: Cells, records: Iterator[tuple[int, Cells]], sheet: str = "") -> list[SheetRow]:
    header = list(map(column_name, written))
    columns: dict[str, int] = {}
    for index, name in enumerate(header):
        columns[name if name and name not in columns else f"{name}#{index + 1}"] = index
    first = next(index for index, name in enumerate(header) if name)
    rows = []
    for line, cells in records:
        padded = cells + [""] * (len(header) - len(cells))
        repeats_header = column_name(padded[first]) == header[first] and list(map(column_name, padded)) == header
        if repeats_header or is_decoration(cells):
            continue
        named = {name: padded[at] for name, at in columns.items()}
        rows.append(SheetRow(line, named, sheet, OVERFLOW if any(cells[len(header) :]) else ""))
    return rows
