"""Finds the tables in a CSV file or a workbook whose columns are not known beforehand, and their headers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, pairwise, zip_longest
from statistics import median_high

from memory.errors import DaybreakError
from tools.cells import Kind, kind_of
from tools.formats.rows import Row, is_label_when_merged, make_row
from tools.tables import OPEN_QUOTE, OVERFLOW, WORKBOOK_SUFFIXES, csv_grid, is_decoration, repeat_merged_cells
from tools.text import decode, one_line
from tools.workbooks import Cells, Grid, Merges, read_grids

SAMPLED_ROWS = 50
MOST_HEADER_ROWS = 3
_DECIMAL_COMMA = re.compile(r"(?<=[;\t|])([^\w,;\t|\n]{0,4}\d[\d.]{0,20}),(?=\d)")
_YEAR = re.compile(r"199\d|20(?!00)[0-4]\d")  # 2000 is more often an amount
_NAME_OF_KIND = {"date": "Date", "number": "Amount", "text": "Description"}


def spreadsheet_pieces(data: bytes, suffix: str) -> list[str | Row]:
    """The rows of each table in a workbook or CSV file, after the lines above it. Empty for text with no table."""
    if suffix in WORKBOOK_SUFFIXES:
        return [piece for grid in read_grids(data, as_shown=True) for piece in _grid_pieces(grid)]
    text = decode(data)
    sample = _DECIMAL_COMMA.sub(r"\1", text[:100_000])
    separator = max(";\t|,", key=lambda candidate: _aligned_cells(sample, candidate))
    if not _aligned_cells(sample, separator):
        return []
    if (grid := csv_grid(text, separator)).has_open_quote:
        raise DaybreakError(f"line {grid.lines[-1]}: {OPEN_QUOTE}")
    return list(_grid_pieces(grid))


def _aligned_cells(text: str, separator: str) -> int:
    """The number of cells in the first rows that have the commonest width under this separator."""
    widths = Counter(len(cells) for cells in csv_grid(text, separator, SAMPLED_ROWS).rows if cells[1:])
    return max((width * count for width, count in widths.items()), default=0)


def _grid_pieces(grid: Grid) -> Iterator[str | Row]:
    """The rows of each table in a grid, after the lines above it. Raises DaybreakError for a CSV row that overflows."""
    rows = [[] if is_decoration(cells) else list(map(one_line, cells)) for cells in grid.rows]
    merges, lines = grid.merges, grid.lines
    bounds = [0, *_later_table_starts(rows), len(rows)]
    for start, end in pairwise(bounds):
        top, body = _header_range(rows, start, end, merges)
        has_only_pairs = max(map(_count_filled, rows[start:end]), default=0) <= 2
        if end < len(rows) and has_only_pairs and "number" not in _column_kinds(rows[body:end]):
            top = body = end  # names and values, as above a bank's table
        above = [text for cells in rows[start:top] if (text := " ".join(filter(None, cells)))]
        yield from above
        header = _header_labels(rows, top, body, merges) if top < body else _names_by_kind(rows[body:end])
        width = len(header) if lines and top < body else max(map(len, rows[top:end]), default=0)
        header += [""] * (width - len(header))
        repeat_merged_cells(rows, merges, range(body, end), is_label_when_merged)
        heading = " ".join(filter(None, [grid.name, above[-1][:200] if above and bounds[2:] else ""]))
        for at, cells in enumerate(rows[body:end], body):
            if lines and any(cells[width:]):  # A total without that row would be wrong.
                raise DaybreakError(f"line {lines[at]}: {OVERFLOW}")
            if any(cell.strip("-–") for cell in cells) and cells not in rows[top:body]:
                yield make_row(heading, header, cells + [""] * (width - len(cells)))


def _column_kinds(rows: list[Cells]) -> list[Kind]:
    """For each column of these rows, whether it holds numbers, dates or text."""
    width = max(map(len, rows), default=0)
    return [kind_of("", [cells[at] for cells in rows if cells[at:] and cells[at]]) for at in range(width)]


def _figures_under(cells: Cells, rows: list[Cells]) -> dict[int, Kind]:
    """The columns that are filled in `cells` and hold numbers or dates in `rows`, each with its kind."""
    return {at: kind for at, kind in enumerate(_column_kinds(rows)) if kind != "text" and cells[at:] and cells[at]}


def _is_data_row(cells: Cells, below: list[Cells]) -> bool:
    """Whether a row is data and no header, since it has figures where the rows below have them."""
    # Years, or sizes in even steps, may head columns of numbers.
    kinds = _figures_under(cells, below or [cells])
    alike = [cells[at] for at, kind in kinds.items() if kind_of("", [cells[at]]) == kind]
    steps = {int(right) - int(left) for left, right in pairwise(alike)} if all(map(str.isdecimal, alike)) else set()
    is_series = all(map(_YEAR.fullmatch, alike)) or (len(alike) > 2 and len(steps) == 1 and min(steps) > 0)
    return len(alike) > len(kinds) / 2 and not is_series


def _later_table_starts(rows: list[Cells]) -> Iterator[int]:
    """The row at which each further table begins: after an empty row, with a new header over figures or its title."""
    previous = 0
    for at in range(2, len(rows) - 1):
        if any(rows[at - 1]) or not any(rows[at]):
            continue
        top = next((row for row in range(at, min(at + 3, len(rows))) if _count_filled(rows[row]) > 1), at)
        earlier = [cells for cells in rows[previous : min(at, previous + SAMPLED_ROWS)] if _count_filled(cells) > 1]
        is_all_text = _count_filled(rows[top]) > 1 and set(_column_kinds([rows[top]])) == {"text"}
        neighbours = (earlier[1:], rows[top + 1 : top + 3])
        if is_all_text and rows[top] not in earlier and all(_figures_under(rows[top], near) for near in neighbours):
            yield (previous := at)


def _count_filled(cells: Cells) -> int:
    return sum(map(bool, cells))


def _header_range(rows: list[Cells], start: int, end: int, merges: Merges) -> tuple[int, int]:
    """The index of the first header row and of the first data row in `rows[start:end]`. Equal if there is no header."""

    def data_below(at: int) -> list[Cells]:
        return [cells for cells in rows[at + 1 : min(end, at + SAMPLED_ROWS)] if _count_filled(cells) > 1]

    def groups_next(at: int) -> bool:
        ends = [merges[at, column] for column in range(len(rows[at])) if (at, column) in merges]
        is_merged_down = any(bottom > at for bottom, _ in ends)
        data = data_below(at + 1)
        return _groups_columns(rows[at], rows[at + 1], data, is_merged=bool(ends), is_merged_down=is_merged_down)

    fills = [_count_filled(cells) for cells in rows[start : min(end, start + SAMPLED_ROWS)]]
    usual = median_high([fill for fill in fills if fill > 1 for _ in range(fill)] or [0])  # of the usual cell's row
    top = next((at for at, fill in enumerate(fills, start) if fill >= max(2, usual - (usual > 3))), end)
    body = min(top + 1, end)
    while top < end and _is_data_row(rows[top], data_below(top)):
        body = top
        if top == start or _count_filled(rows[top - 1]) < max(2, usual / 2):
            return top, top
        top -= 1
    while body < end and body - top < MOST_HEADER_ROWS and groups_next(body - 1):
        body += 1
    while start < top < end and body - top < MOST_HEADER_ROWS and groups_next(top - 1):
        top -= 1
    return top, body


def _groups_columns(upper: Cells, lower: Cells, data: list[Cells], *, is_merged: bool, is_merged_down: bool) -> bool:
    """Whether the upper row's labels stand for groups of the columns that the lower row names, above `data`."""
    pairs = list(dropwhile(lambda pair: not any(pair), zip_longest(upper, lower, fillvalue="")))
    if _count_filled(lower) < 2 or not any(label for label, _ in pairs[1:]):  # A title is no group.
        return False
    if is_merged_down or _is_data_row(lower, data):
        return is_merged_down
    tiers = lower, upper, ["", *upper]
    spanned = [cell if label in ("", left) else "" for cell, label, left in zip_longest(*tiers, fillvalue="")]
    heads_figures = bool(_figures_under(spanned, data))
    has_one_corner = len(set(pairs[0]) - {""}) == 1  # The first column is named once, not twice.
    has_repeats = len(set(lower) - {""}) < _count_filled(lower)
    if is_merged:
        return heads_figures or has_one_corner
    return heads_figures and (has_one_corner or has_repeats) and _count_filled(upper) > 1


def _header_labels(rows: list[Cells], top: int, body: int, merges: Merges) -> Cells:
    """Each column's label, joined from its cells in the header rows `rows[top:body]`."""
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
    """Column labels for a table that has no header: Date, Description, Amount, Amount 2."""
    seen: Counter[str] = Counter()
    names = []
    for at, kind in enumerate(_column_kinds(rows[:SAMPLED_ROWS])):
        name = _NAME_OF_KIND[kind] if any(cells[at] for cells in rows if cells[at:]) else ""
        seen[name] += 1
        names.append(f"{name} {seen[name]}" if name and seen[name] > 1 else name)
    return names
