"""Reads a workbook's sheets as grids of text. calamine gives the values; number formats are read here."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from decimal import Decimal
from functools import partial
from html import escape, unescape

from memory.errors import DaybreakError
from tools.numbers import CURRENCY_SIGNS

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
Merges = dict[tuple[int, int], tuple[int, int]]
"""The last cell of each merged range by its first, each as (row, column) from 0."""


@dataclass(frozen=True)
class Grid:
    """The cells of a workbook's sheet or of a CSV file, as text, before any header is looked for."""

    rows: list[Cells]
    name: str = ""
    """The sheet's, if its workbook shows several."""
    merges: Merges = field(default_factory=dict)
    lines: list[int] = field(default_factory=list)
    """The line of a CSV file on which each row starts."""
    has_open_quote: bool = False
    """Whether a quotation mark in the last row is never closed. That makes one cell of the rest of a CSV file."""


def read_grids(data: bytes, *, as_shown: bool = False) -> list[Grid]:
    """A grid for each visible sheet of a workbook. Raises DaybreakError if it is damaged or locked.

    With `as_shown`, a number has its percent sign, currency or unit, and an error such as #REF! is kept.
    """
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

    try:
        parts = _unzipped(data)
        is_ods = "content.xml" in parts
        ods_merges = _ods_merges(parts["content.xml"]) if is_ods else {}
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


def _apply_xls_formats(data: bytes, grids: dict[str, Grid]) -> None:
    """Rewrite the numbers in an .xls file's grids, given by sheet name, as their cells' formats show them."""
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
        writers = [_number_writer(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
        for name, grid in grids.items():
            for row, cells in zip(grid.rows, book.sheet_by_name(name).get_rows(), strict=False):
                for at, cell in enumerate(cells[: len(row)]):
                    if cell.ctype == xlrd.XL_CELL_NUMBER and (write := writers[cell.xf_index]):
                        row[at] = write(Decimal(_cell_text(cell.value)))
    except Exception as error:  # xlrd raises errors of many kinds.
        raise DaybreakError(f"the workbook's number formats cannot be read ({error}); save it as .xlsx") from error


def _cell_text(value: object) -> str:
    """A cell's value as text: a whole number without decimals, and a date without its midnight."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"  # as many digits as a spreadsheet keeps
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    return str(value).strip()


def _unzipped(data: bytes) -> dict[str, bytes]:
    """The files inside a zipped workbook, by name. Empty for an .xls file, which is no zip."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return {}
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
                shown = _XLSX_NUMBER.sub(partial(_formatted_xlsx_cell, formats), content) if formats else content
                target.writestr(name, _without_empty_expanse(shown))
            else:
                target.writestr(name, _ODS_AMOUNT.sub(_formatted_ods_cell, content) if as_shown else content)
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


def _attributes_of_tags(name: bytes, xml: bytes) -> Iterator[dict[bytes, bytes]]:
    """The attributes of each XML tag of that name, without their namespace prefixes."""
    return (dict(_ATTRIBUTE.findall(tag)) for tag in re.findall(rb"<%b\b[^<>]*>" % name, xml))


def _xlsx_formats(styles: bytes) -> dict[bytes, Callable[[Decimal], str]]:
    """For each style number in styles.xml, the function that writes a number so. Plain numbers and dates have none."""
    custom = {
        tag.get(b"numFmtId"): unescape(tag.get(b"formatCode", b"").decode())
        for tag in _attributes_of_tags(b"numFmt", styles)
    }
    cell_styles = _attributes_of_tags(b"xf", styles.partition(b"<cellXfs")[2].partition(b"</cellXfs")[0])
    numbers = (style.get(b"numFmtId", b"") for style in cell_styles)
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
    """A number between its format's prefix and suffix, with at least that many decimals."""
    # Every decimal that the cell holds is kept, so that sums agree with the sheet's own.
    decimals = max(decimals, -int(value.normalize().as_tuple().exponent))
    return f"{'-' if value < 0 else ''}{before}{abs(value):,.{decimals}f}{after}"


def _formatted_xlsx_cell(formats: dict[bytes, Callable[[Decimal], str]], cell: re.Match[bytes]) -> bytes:
    """The XML of a number cell, as a text cell that holds the number in its style's format, if it has one."""
    attributes = dict(_ATTRIBUTE.findall(cell[1]))
    if attributes.get(b"t", b"n") != b"n" or not (write := formats.get(attributes.get(b"s", b"0"))):
        return cell[0]
    text = escape(write(Decimal(_cell_text(float(cell[2])))))
    return b'<c %b t="inlineStr"><is><t>%b</t></is></c>' % (cell[1].replace(b't="n"', b""), text.encode())


def _formatted_ods_cell(cell: re.Match[bytes]) -> bytes:
    """The XML of a percentage or currency cell, as a text cell that holds the number with its sign or currency."""
    attributes = dict(_ATTRIBUTE.findall(cell[1] + cell[3]))
    value = Decimal(_cell_text(float(attributes.get(b"value", 0))))
    if cell[2] == b"percentage":
        text = f"{round(value * 100, 3).normalize():f}%"
    else:
        text = _amount_text("", " " + attributes.get(b"currency", b"").decode(), 2, value)
    repeats = attributes.get(b"number-columns-repeated", b"1")
    tag = b'<table:table-cell table:number-columns-repeated="%b" office:value-type="string" office:string-value="%b"%b>'
    return tag % (repeats, text.encode(), cell[4])


def _ods_merges(content: bytes) -> dict[str, Merges]:
    """The merged ranges of an .ods file by sheet, which calamine does not give."""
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
