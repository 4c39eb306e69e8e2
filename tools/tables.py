"""Reads tables as people save them: CSV with any usual separator, or a workbook, with anything above the header.

Every such file first becomes a `Grid`. calamine gives a workbook's values; their number formats are read here.
`read_rows` then looks for a header that the caller knows; `formats/rows.py` works out one that nobody knows.
"""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, time
from decimal import Decimal
from functools import partial
from html import escape, unescape
from itertools import chain, islice
from pathlib import Path

from memory.errors import DaybreakError
from tools.files import read_limited
from tools.numbers import CURRENCY_SIGNS
from tools.text import decode, fold

WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
MAX_BYTES = 50_000_000
_SEPARATORS = ",;\t|"
_MOST_ROWS_ABOVE_HEADER = 50
OVERFLOW = "the row has more cells than the header; put quotes around text with a separator in it"
OPEN_QUOTE = "a quotation mark is never closed, so nothing from here on can be read; close or remove it"
_DECORATION = re.compile(r"(:?-{2,}:?|```)?")

IsHeader = Callable[[list[str]], bool]
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError, OSError)
LARGEST_UNPACKED_BYTES = 200_000_000
_LONGEST_GAP_ROWS = 1000
_XLS_START = b"\xd0\xcf\x11\xe0"
_PLACE = re.compile(rb'( r="[A-Z]{0,3})(\d{1,7})"')
_ATTRIBUTE = re.compile(rb'([\w-]+)="([^"]*)"')
_XLSX_NUMBER = re.compile(rb"<c ([^<>]*)>(?:<f[ />][^<]*(?:</f>)?)?<v>(-?[\d.]{1,30}(?:[eE][-+]?\d\d?)?)</v></c>")
_ODS_AMOUNT = re.compile(rb'<table:table-cell ([^<>]*?)office:value-type="(percentage|currency)"([^<>]*?)(/?)>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)((?: [^<>]*)?)/?>")
_BUILT_IN_FORMATS = {b"9": "0%", b"10": "0.00%"}
# Text, an escaped sign, a currency with its locale, or what shows nothing: a colour, padding, a fill.
_FORMAT_LITERAL = re.compile(rf'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|([{CURRENCY_SIGNS} ])')
_FORMAT_DIGITS = re.compile(r"([#0?,]*[#0?])(?:\.(0*)[#?]*)?(%?)")

Cells = list[str]
Merges = dict[tuple[int, int], tuple[int, int]]  # each range's last cell by its first, as (row, column) from 0


@dataclass(frozen=True)
class Grid:
    rows: list[Cells]  # of a sheet or a CSV file, before any header is looked for
    name: str = ""  # the sheet's, if its workbook shows several
    merges: Merges = field(default_factory=dict)
    lines: list[int] = field(default_factory=list)  # the line of a CSV file on which each row starts
    has_open_quote: bool = False  # in the last row, which makes one cell of the rest of a CSV file


@dataclass(frozen=True, slots=True)
class SheetRow:
    line: int  # or the sheet's row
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
    named = (list(map(column_name, cells)) for cells in rows[:_MOST_ROWS_ABOVE_HEADER])
    return next((at for at, names in enumerate(named) if names and is_header(names)), None)


def _rows_of_grids(grids: list[Grid], is_header: IsHeader) -> list[SheetRow]:
    headed = [(grid, top) for grid in grids if (top := _header_index(grid.rows, is_header)) is not None]
    if not headed:
        raise NoHeaderError("no header row was found")
    return [row for grid, top in headed for row in _rows_below_header(grid, top)]


def _rows_below_header(grid: Grid, top: int) -> list[SheetRow]:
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


def read_grids(data: bytes, *, as_shown: bool = False) -> list[Grid]:
    """A workbook's visible sheets. `as_shown` keeps a number's percent sign or unit, and errors such as #REF!."""
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

    try:
        parts = _unzipped(data) if zipfile.is_zipfile(io.BytesIO(data)) else {}  # An .xls file is no zip.
        is_ods = "content.xml" in parts
        ods_merges = _ods_merges_by_sheet(parts["content.xml"]) if is_ods else {}  # calamine does not give these.
        workbook = CalamineWorkbook.from_filelike(_repacked(parts, as_shown=as_shown) if parts else io.BytesIO(data))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        grids = {}
        for name in names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
            values = sheet.to_python(skip_empty_area=False, preserve_errors=as_shown)
            rows = [[_cell_text(cell.value if isinstance(cell, CellError) else cell) for cell in row] for row in values]
            merges = ods_merges.get(name, {}) if is_ods else dict(sheet.merged_cell_ranges or [])
            grids[name] = Grid(rows, name if names[1:] else "", merges)
    except (CalamineError, ArithmeticError, *ZIP_ERRORS) as error:
        raise DaybreakError(f"the workbook cannot be opened ({error}); save it again, without a password") from error
    if as_shown and data.startswith(_XLS_START):
        _apply_xls_formats(data, grids)
    return list(grids.values())


def _apply_xls_formats(data: bytes, grids_by_sheet: dict[str, Grid]) -> None:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
        writers = [_number_writer(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
        for name, grid in grids_by_sheet.items():
            for row, cells in zip(grid.rows, book.sheet_by_name(name).get_rows(), strict=False):
                for at, cell in enumerate(cells[: len(row)]):
                    if cell.ctype == xlrd.XL_CELL_NUMBER and (write := writers[cell.xf_index]):
                        row[at] = write(Decimal(_cell_text(cell.value)))
    except Exception as error:  # xlrd raises errors of many kinds.
        raise DaybreakError(f"the workbook's number formats cannot be read ({error}); save it as .xlsx") from error


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"  # as many digits as a spreadsheet keeps
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    return str(value).strip()


def _unzipped(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as source:
        if sum(part.file_size for part in source.infolist()) > LARGEST_UNPACKED_BYTES:
            megabytes = LARGEST_UNPACKED_BYTES // 10**6
            raise DaybreakError(f"the workbook unpacks to over {megabytes} MB; save the one sheet as CSV")
        return {name: source.read(name) for name in source.namelist()}


def _repacked(parts: dict[str, bytes], *, as_shown: bool) -> io.BytesIO:
    """The workbook zipped again for calamine, without huge empty areas. With `as_shown`, formats are applied."""
    formats = _xlsx_formats(parts.get("xl/styles.xml", b"")) if as_shown else {}
    with zipfile.ZipFile(result := io.BytesIO(), "w") as target:
        for name, content in parts.items():
            if b"sheetData" in content:
                shown = _XLSX_NUMBER.sub(partial(_xlsx_number_as_text_cell, formats), content) if formats else content
                target.writestr(name, _without_empty_expanse(shown))
            else:
                target.writestr(name, _ODS_AMOUNT.sub(_ods_amount_as_text_cell, content) if as_shown else content)
    result.seek(0)
    return result


def _without_empty_expanse(sheet: bytes) -> bytes:
    """An xlsx sheet's XML with far-off rows moved up and far-off columns dropped."""
    # calamine takes memory for the whole rectangle up to a stray cell.
    if b' r="ZZ' not in sheet:  # then no table reaches the columns beyond
        sheet = re.sub(rb'(?s)<c [^<>]*?\br="[A-Z]{3}\d+"[^<>]*?(?:/>|>.*?(?:</c>|\Z))', b"", sheet)
    moved, last = {}, 0
    for row in sorted({int(number) for _, number in _PLACE.findall(sheet)}):
        moved[row] = last = last + 1 if row > last + _LONGEST_GAP_ROWS else row
    if all(row == new for row, new in moved.items()):
        return sheet
    return _PLACE.sub(lambda place: b'%b%d"' % (place[1], moved[int(place[2])]), sheet)


def _xlsx_formats(styles: bytes) -> dict[bytes, Callable[[Decimal], str]]:
    """For each style number in styles.xml, the function that writes a number so. Plain numbers and dates have none."""
    format_tags = (dict(_ATTRIBUTE.findall(tag)) for tag in re.findall(rb"<numFmt\b[^<>]*>", styles))
    custom = {tag.get(b"numFmtId"): unescape(tag.get(b"formatCode", b"").decode()) for tag in format_tags}
    cell_styles = re.findall(rb"<xf\b[^<>]*>", styles.partition(b"<cellXfs")[2].partition(b"</cellXfs")[0])
    numbers = (dict(_ATTRIBUTE.findall(style)).get(b"numFmtId", b"") for style in cell_styles)
    codes = (custom.get(number, _BUILT_IN_FORMATS.get(number, "")) for number in numbers)
    return {b"%d" % at: writer for at, code in enumerate(codes) if (writer := _number_writer(code))}


def _number_writer(code: str) -> Callable[[Decimal], str] | None:
    """The function that writes a number in an Excel format such as `0.0%`. None if the format adds no sign or zeros."""
    positive = code.partition(";")[0]
    if not (digits := _FORMAT_DIGITS.fullmatch(_FORMAT_LITERAL.sub("", positive))):
        return None
    whole, decimals = digits[1], len(digits[2] or "")
    if digits[3]:
        return partial(_percent_text, decimals)
    start = _FORMAT_LITERAL.sub(lambda literal: " " * len(literal[0]), positive).index(whole)
    before, after = ("".join(map("".join, _FORMAT_LITERAL.findall(p))) for p in (positive[:start], positive[start:]))
    if (before + after).strip():
        return partial(_amount_text, before.lstrip(), after.rstrip(), decimals)
    return (lambda value: str(value).zfill(len(whole))) if whole.startswith("00") else None


def _percent_text(decimals: int, value: Decimal) -> str:
    """A fraction as a percentage, with the format's decimals, or with up to two where that is exact."""
    exact = -int((value * 100).normalize().as_tuple().exponent)
    return f"{value * 100:.{exact if decimals < exact <= 2 else decimals}f}%"


def _amount_text(before: str, after: str, decimals: int, value: Decimal) -> str:
    # Every decimal that the cell holds is kept, so that sums agree with the sheet's own.
    decimals = max(decimals, -int(value.normalize().as_tuple().exponent))
    return f"{'-' if value < 0 else ''}{before}{abs(value):,.{decimals}f}{after}"


def _xlsx_number_as_text_cell(formats: dict[bytes, Callable[[Decimal], str]], cell: re.Match[bytes]) -> bytes:
    attributes = dict(_ATTRIBUTE.findall(cell[1]))
    if attributes.get(b"t", b"n") != b"n" or not (write := formats.get(attributes.get(b"s", b"0"))):
        return cell[0]
    text = escape(write(Decimal(_cell_text(float(cell[2])))))
    return b'<c %b t="inlineStr"><is><t>%b</t></is></c>' % (cell[1].replace(b't="n"', b""), text.encode())


def _ods_amount_as_text_cell(cell: re.Match[bytes]) -> bytes:
    attributes = dict(_ATTRIBUTE.findall(cell[1] + cell[3]))
    value = Decimal(_cell_text(float(attributes.get(b"value", 0))))
    if cell[2] == b"percentage":
        text = f"{round(value * 100, 3).normalize():f}%"
    else:
        text = _amount_text("", " " + attributes.get(b"currency", b"").decode(), 2, value)
    repeats = attributes.get(b"number-columns-repeated", b"1")
    tag = b'<table:table-cell table:number-columns-repeated="%b" office:value-type="string" office:string-value="%b"%b>'
    return tag % (repeats, text.encode(), cell[4])


def _ods_merges_by_sheet(content: bytes) -> dict[str, Merges]:
    merges: dict[str, Merges] = {}
    name, row, next_row, column = "", 0, 0, 0
    for tag in _ODS_TAG.finditer(content) if b"-spanned" in content else ():
        attributes = dict(_ATTRIBUTE.findall(tag[2]))
        if tag[1] == b"table":
            name, next_row = unescape(attributes.get(b"name", b"").decode()), 0
        elif tag[1] == b"table-row":
            row, next_row, column = next_row, next_row + int(attributes.get(b"number-rows-repeated", 1)), 0
        else:
            down, across = (int(attributes.get(b"number-%b-spanned" % way, 1)) - 1 for way in (b"rows", b"columns"))
            if down or across:
                merges.setdefault(name, {})[row, column] = row + down, column + across
            column += int(attributes.get(b"number-columns-repeated", 1))
    return merges
