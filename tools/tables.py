"""Tables as people save them: CSV with any usual separator, or a workbook, with anything above the header."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from statistics import median_high

from memory.errors import DaybreakError
from tools.files import read_limited
from tools.text import decode, fold

WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
MAX_BYTES = 50_000_000
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 50
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError, OSError)
_LONGEST_GAP = 1000  # rows
_PLACE = re.compile(rb'( r="[A-Z]{0,3})(\d{1,7})"')
_DECORATION = re.compile(r"(:?-{2,}:?|```)?")  # what a table that was pasted from Markdown brings along

Cells = list[str]
IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True, slots=True)
class SheetRow:
    line: int
    cells: dict[str, str]  # by column_name(); every column is there, a repeated or empty name with #number added
    sheet: str = ""
    fault: str = ""  # why the cells cannot be trusted, if they can't
    titles: tuple[str, ...] = ()  # the header as it is written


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


def any_rows(data: bytes, suffix: str) -> list[SheetRow]:
    """`read_rows` for a table whose columns are not known. Its header is the first row that is about as full as any."""
    return _workbook_rows(data, None) if suffix in WORKBOOK_SUFFIXES else text_rows(decode(data), None)


def text_rows(text: str, is_header: IsHeader | None) -> list[SheetRow]:
    """`read_rows` for text. The separator is the one that splits the header into the most columns."""
    csv.field_size_limit(MAX_BYTES)
    widths = {}
    is_header = is_header or _nearly_as_full(_records(text, separator) for separator in _SEPARATORS)
    for separator in _SEPARATORS:
        if header := _find_header(_records(text, separator), is_header):
            widths[separator] = len(header)
    if not widths:
        raise NoHeaderError("no header row was found")
    separator = max(widths, key=lambda candidate: widths[candidate])
    records = _records(text, separator)
    rows = _rows(_find_header(records, is_header), records)
    if rows and (fault := _unclosed_quote(text, separator, rows[-1])):
        rows[-1] = replace(rows[-1], fault=fault)
    return rows


def _records(text: str, separator: str) -> Iterator[tuple[int, Cells]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1


def _unclosed_quote(text: str, separator: str, last: SheetRow) -> str:
    """An unclosed quote makes one cell of the rest of the file, so the last row shows it."""
    rest = islice(io.StringIO(text, newline=None), last.line - 1, None)
    try:
        next(csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        if "end of data" in str(error):
            return "a quotation mark is never closed, so nothing from here on can be read; close or remove it"
    return ""


def _workbook_rows(data: bytes, is_header: IsHeader | None) -> list[SheetRow]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    tables = []
    try:
        workbook = CalamineWorkbook.from_filelike(_compacted(data))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        for name in names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=b"opendocument" not in data[:100])
            grid = [[_cell_text(value) for value in values] for values in sheet.to_python(skip_empty_area=False)]
            records = enumerate(grid, start=1)
            if header := _find_header(records, is_header or _nearly_as_full([enumerate(grid)])):
                below = list(records)
                for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
                    for cells in grid[top + 1 : bottom + 1] if top >= len(grid) - len(below) else []:
                        cells[left : left + 1] = map(MergedText, grid[top][left : left + 1])
                tables.append(_rows(header, iter(below), name if len(names) > 1 else ""))
    except (CalamineError, *ZIP_ERRORS) as error:
        raise DaybreakError(f"the workbook cannot be opened ({error}); save it again, without a password") from error
    if not tables:
        raise NoHeaderError("no header row was found")
    return [row for table in tables for row in table]


def _compacted(data: bytes) -> io.BytesIO:
    """An xlsx file without the void before a stray cell, as calamine takes memory for the whole rectangle."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return io.BytesIO(data)
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(result := io.BytesIO(), "w") as target:
        if sum(part.file_size for part in source.infolist()) > 4 * MAX_BYTES:
            raise DaybreakError(f"the workbook unpacks to over {4 * MAX_BYTES // 10**6} MB; save the one sheet as CSV")
        for name in dict.fromkeys(source.namelist()):
            content = source.read(name)
            target.writestr(name, _without_void(content) if b"sheetData" in content else content)
    result.seek(0)
    return result


def _without_void(sheet: bytes) -> bytes:
    if b' r="ZZ' not in sheet:  # then no table reaches the columns beyond
        sheet = re.sub(rb'(?s)<c [^<>]*?\br="[A-Z]{3}\d+"[^<>]*?(?:/>|>.*?(?:</c>|\Z))', b"", sheet)
    moved, last = {}, 0
    for row in sorted({int(number) for _, number in _PLACE.findall(sheet)}):
        moved[row] = last = last + 1 if row > last + _LONGEST_GAP else row
    return _PLACE.sub(lambda place: b'%b%d"' % (place[1], moved[int(place[2])]), sheet)


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    return str(value).strip()


def _nearly_as_full(readings: Iterable[Iterator[tuple[int, Cells]]]) -> IsHeader:
    """By the usual number of filled cells in a row, under the separator that gives most."""
    fills = ([sum(map(bool, cells)) for _, cells in islice(records, _ROWS_ABOVE_HEADER)] for records in readings)
    usual = max(median_high([fill for fill in reading if fill > 1] or [0]) for reading in fills)
    return lambda names: sum(map(bool, names)) >= max(2, usual - (usual > 3))


def _find_header(records: Iterator[tuple[int, Cells]], is_header: IsHeader) -> list[str]:
    """Consumes the records up to and including the header."""
    for _, cells in islice(records, _ROWS_ABOVE_HEADER):
        if is_header([column_name(cell) for cell in cells]):
            return cells
    return []


def _rows(written: Cells, records: Iterator[tuple[int, Cells]], sheet: str = "") -> list[SheetRow]:
    header, titles = list(map(column_name, written)), tuple(written)
    columns: dict[str, int] = {}
    for index, name in enumerate(header):
        columns[name if name and name not in columns else f"{name}#{index + 1}"] = index
    first = next(index for index, name in enumerate(header) if name)
    rows = []
    for line, cells in records:
        padded = cells + [""] * (len(header) - len(cells))
        repeats_header = column_name(padded[first]) == header[first] and list(map(column_name, padded)) == header
        if repeats_header or all(map(_DECORATION.fullmatch, cells)):
            continue
        overflows = any(cells[len(header) :])
        fault = "the row has more cells than the header; put quotes around text with a separator in it"
        named = {name: padded[at] for name, at in columns.items()}
        rows.append(SheetRow(line, named, sheet, fault if overflows else "", titles))
    return rows
