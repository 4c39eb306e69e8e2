"""Finds the tables in a CSV file or a workbook whose columns are not known beforehand, and their headers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, islice, pairwise, zip_longest
from statistics import median_high

from memory.errors import DaybreakError
from tools.cells import Kind, kind_of
from tools.formats.rows import Row, is_label_when_merged, make_row
from tools.tables import OVERFLOW, WORKBOOK_SUFFIXES, Cells, is_decoration, text_records, unclosed_quote
from tools.text import decode, one_line
from tools.workbooks import Corner, Grid, read_grids

SAMPLED_ROWS = 50
MOST_HEADER_ROWS = 3
_DECIMAL_COMMA = re.compile(r"(?<=[;\t|])([^\w,;\t|\n]{0,4}\d[\d.]{0,20}),(?=\d)")
_YEAR = re.compile(r"199\d|20(?!00)[0-4]\d")  # 2000 is more often an amount
_NAME_OF_KIND = {"date": "Date", "number": "Amount", "text": "Description"}


def spreadsheet_pieces(data: bytes, suffix: str) -> list[str | Row]:
    """Each table's rows, and the lines above it as text. Nothing for a text file that has no table."""
    if suffix in WORKBOOK_SUFFIXES:
        grids = read_grids(data, as_shown=True)
        return [piece for grid in grids for piece in _pieces(grid, grid.name if grids[1:] else "")]
    text = decode(data)
    sample = _DECIMAL_COMMA.sub(r"\1", text[:100_000])
    separator = max(";\t|,", key=lambda candidate: _aligned_cells(sample, candidate))
    records = list(text_records(text, separator))
    if not _aligned_cells(sample, separator):
        return []
    if fault := unclosed_quote(text, separator, records[-1][0]):
        raise DaybreakError(f"line {records[-1][0]}: {fault}")
    return list(_pieces(Grid("", [cells for _, cells in records]), "", [line for line, _ in records]))


def _aligned_cells(text: str, separator: str) -> int:
    """The number of cells in the first rows that have the commonest width under this separator."""
    widths = Counter(len(cells) for _, cells in islice(text_records(text, separator), SAMPLED_ROWS) if cells[1:])
    return max((width * count for width, count in widths.items()), default=0)


def _pieces(grid: Grid, title: str, lines: list[int] | None = None) -> Iterator[str | Row]:
    rows = [[] if is_decoration(cells) else list(map(one_line, cells)) for cells in grid.rows]
    merges = dict(grid.merges)
    bounds = [0, *_later_tables(rows), len(rows)]
    for start, end in pairwise(bounds):
        top, body = _header_range(rows, start, end, merges)
        if end < len(rows) and max(map(_fill, rows[start:end])) <= 2 and "number" not in _kinds(rows[body:end]):
            top = body = end  # names and values, as above a bank's table
        above = [text for cells in rows[start:top] if (text := " ".join(filter(None, cells)))]
        yield from above
        header = _header(rows, top, body, merges) if top < body else _names_by_kind(rows[body:end])
        width = len(header) if lines and top < body else max(map(len, rows[top:end]), default=0)
        header += [""] * (width - len(header))
        _repeat_merged_labels(rows, merges, body, end)
        heading = " ".join(filter(None, [title, above[-1][:200] if above and bounds[2:] else ""]))
        for at, cells in enumerate(rows[body:end], body):
            if lines and any(cells[width:]):  # A total without that row would be wrong.
                raise DaybreakError(f"line {lines[at]}: {OVERFLOW}")
            if any(cell.strip("-–") for cell in cells) and cells not in rows[top:body]:
                yield make_row(heading, header, cells + [""] * (width - len(cells)))


def _kinds(rows: list[Cells]) -> list[Kind]:
    """The kind of each column."""
    width = max(map(len, rows), default=0)
    return [kind_of("", [cells[at] for cells in rows if cells[at:] and cells[at]]) for at in range(width)]


def _over_figures(cells: Cells, rows: list[Cells]) -> dict[int, Kind]:
    """The places of a row's filled cells at which these other rows have numbers or dates, and which of the two."""
    return {at: kind for at, kind in enumerate(_kinds(rows)) if kind != "text" and cells[at:] and cells[at]}


def _is_data(cells: Cells, below: list[Cells]) -> bool:
    """Whether the row has figures as the rows below do. Years, or sizes in even steps, may head columns of numbers."""
    kinds = _over_figures(cells, below or [cells])
    alike = [cells[at] for at, kind in kinds.items() if kind_of("", [cells[at]]) == kind]
    steps = {int(right) - int(left) for left, right in pairwise(alike)} if all(map(str.isdecimal, alike)) else set()
    is_series = all(map(_YEAR.fullmatch, alike)) or (len(alike) > 2 and len(steps) == 1 and min(steps) > 0)
    return len(alike) > len(kinds) / 2 and not is_series


def _later_tables(rows: list[Cells]) -> Iterator[int]:
    """Where further tables begin: after an empty row, with another header over figures, and maybe a title."""
    previous = 0
    for at in range(2, len(rows) - 1):
        if any(rows[at - 1]) or not any(rows[at]):
            continue
        top = next((row for row in range(at, min(at + 3, len(rows))) if _fill(rows[row]) > 1), at)
        earlier = [cells for cells in rows[previous : min(at, previous + SAMPLED_ROWS)] if _fill(cells) > 1]
        is_new_header = _fill(rows[top]) > 1 and rows[top] not in earlier and set(_kinds([rows[top]])) == {"text"}
        neighbours = (earlier[1:], rows[top + 1 : top + 3])
        if is_new_header and all(_over_figures(rows[top], others) for others in neighbours):
            yield (previous := at)


def _fill(cells: Cells) -> int:
    return sum(map(bool, cells))


def _header_range(rows: list[Cells], start: int, end: int, merges: dict[Corner, Corner]) -> tuple[int, int]:
    """The header's first row, and the first row below it. They are the same where there is no header."""

    def below(at: int) -> list[Cells]:
        return [cells for cells in rows[at + 1 : min(end, at + SAMPLED_ROWS)] if _fill(cells) > 1]

    def groups_next(at: int) -> bool:
        ends = [merges[at, column] for column in range(len(rows[at])) if (at, column) in merges]
        is_merged_down = any(bottom > at for bottom, _ in ends)
        return _groups(rows[at], rows[at + 1], below(at + 1), is_merged=bool(ends), is_merged_down=is_merged_down)

    fills = [_fill(cells) for cells in rows[start : min(end, start + SAMPLED_ROWS)]]
    usual = median_high([fill for fill in fills if fill > 1 for _ in range(fill)] or [0])  # of the usual cell's row
    top = next((at for at, fill in enumerate(fills, start) if fill >= max(2, usual - (usual > 3))), end)
    body = min(top + 1, end)
    while top < end and _is_data(rows[top], below(top)):
        body = top
        if top == start or _fill(rows[top - 1]) < max(2, usual / 2):
            return top, top
        top -= 1
    while body < end and body - top < MOST_HEADER_ROWS and groups_next(body - 1):
        body += 1
    while start < top < end and body - top < MOST_HEADER_ROWS and groups_next(top - 1):
        top -= 1
    return top, body


def _groups(upper: Cells, lower: Cells, data: list[Cells], *, is_merged: bool, is_merged_down: bool) -> bool:
    """Whether the upper row's labels stand for groups of columns that the lower row names."""
    pairs = list(dropwhile(lambda pair: not any(pair), zip_longest(upper, lower, fillvalue="")))
    if _fill(lower) < 2 or not any(label for label, _ in pairs[1:]):  # A title is no group.
        return False
    if is_merged_down or _is_data(lower, data):
        return is_merged_down
    tiers = lower, upper, ["", *upper]
    spanned = [cell if label in ("", left) else "" for cell, label, left in zip_longest(*tiers, fillvalue="")]
    heads_figures = bool(_over_figures(spanned, data))
    has_one_corner = len(set(pairs[0]) - {""}) == 1  # The first column is named once, not twice.
    has_repeats = len(set(lower) - {""}) < _fill(lower)
    if is_merged:
        return heads_figures or has_one_corner
    return heads_figures and (has_one_corner or has_repeats) and _fill(upper) > 1


def _header(rows: list[Cells], top: int, body: int, merges: dict[Corner, Corner]) -> Cells:
    """Each column's label, from the words of every header row above it."""
    width = max(map(len, rows[top:body]))
    tiers = [cells + [""] * (width - len(cells)) for cells in rows[top:body]]
    for at, tier in enumerate(tiers[:-1], top):
        last = -1
        for column, cell in enumerate(tier):
            if cell:  # Without merged cells, as in a CSV file, a label reaches to the next.
                last = merges.get((at, column), (at, width if tiers[-1][column] else column))[1]
            elif column <= last and tiers[-1][column]:
                tier[column] = tier[column - 1]
    return [" ".join(dict.fromkeys(filter(None, labels))) for labels in zip(*tiers, strict=True)]


def _names_by_kind(rows: list[Cells]) -> Cells:
    """Labels for a table that has none: Date, Description, Amount, Amount 2."""
    seen: Counter[str] = Counter()
    names = []
    for at, kind in enumerate(_kinds(rows[:SAMPLED_ROWS])):
        name = _NAME_OF_KIND[kind] if any(cells[at] for cells in rows if cells[at:]) else ""
        seen[name] += 1
        names.append(f"{name} {seen[name]}" if name and seen[name] > 1 else name)
    return names


def _repeat_merged_labels(rows: list[Cells], merges: dict[Corner, Corner], body: int, end: int) -> None:
    for top in range(body, end) if merges else ():
        for left in range(len(rows[top])):
            if (top, left) in merges and is_label_when_merged(rows[top], left):
                for cells in filter(any, rows[top + 1 : merges[top, left][0] + 1]):
                    cells[left] = rows[top][left]
