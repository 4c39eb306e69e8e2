"""Finds the header of an HTML table, a CSV file or a workbook, and gives each row with that header beside it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, pairwise, zip_longest
from statistics import median_high

from memory.errors import DaybreakError
from tools import tables
from tools.cells import Kind, kind_of
from tools.html_text import HtmlCell
from tools.tables import OPEN_QUOTE, OVERFLOW, WORKBOOK_SUFFIXES, Cells, Grid, Merges, csv_grid, is_decoration
from tools.text import decode, one_line

MOST_COLUMNS = 60
SAMPLED_ROWS = 50
MOST_HEADER_ROWS = 3
_DECIMAL_COMMA = re.compile(r"(?<=[;\t|])([^\w,;\t|\n]{0,4}\d[\d.]{0,20}),(?=\d)")
_YEAR = re.compile(r"199\d|20(?!00)[0-4]\d")  # 2000 is more often an amount
_NAME_OF_KIND = {"date": "Date", "number": "Amount", "text": "Description"}


@dataclass(frozen=True)
class Row:
    title: str  # of its table
    cells: list[tuple[str, str]]  # (header, value)

    @property
    def labelled(self) -> str:
        """The row as "Header: value; Header: value", without its empty cells."""
        return "; ".join(f"{header}: {value}" if header else value for header, value in self.cells if value)


def is_label_when_merged(cells: list[str], at: int) -> bool:
    """Whether `cells[at]`, merged downwards, holds for each of its rows, as a name or year does. An amount does not."""
    if kind_of("", [cells[at]]) != "number":
        return True
    leads_amounts = cells[at].isdecimal() and any(kind_of("", [cell]) == "number" for cell in cells[at + 1 :])
    return leads_amounts and (not any(cells[:at]) or bool(re.fullmatch(r"19\d\d|20[0-4]\d", cells[at])))


def make_row(title: str, header: list[str], values: list[str]) -> Row:
    return Row(title, list(zip(header, values, strict=False)))


def html_rows(title: str, table: list[list[HtmlCell]]) -> list[Row]:
    """The rows below an HTML table's header. Empty for a table without one, such as one that lays out a page."""
    grid = _unmerged(table)
    if len(grid) > 2 and len(table[0]) == 1:  # a title across the table
        title, grid = _cell_text(grid[0][0])[:200] or title, grid[1:]
    top = grid[0] if grid else []
    if len(top) < 2 or (len(top) == 2 and not top[1].is_header):
        return []
    # A header has further tiers where its cells reach down, or where it groups columns that the next row names.
    is_grouped = len(grid) > 2 and any(cell.columns > 1 for cell in top) and all(c.is_header for c in grid[1][1:])
    tiers = min(max(2 if is_grouped else 1, *(cell.rows for cell in top)), 3)
    stacks = zip(*grid[:tiers], strict=False)
    header = [" ".join(dict.fromkeys(filter(None, map(_cell_text, cells)))) for cells in stacks]
    body = (_row_values(line, above) for above, line in pairwise(grid[tiers - 1 :]))
    return [make_row(title, header, values) for values in body if any(values)]


def _row_values(line: list[HtmlCell], above: list[HtmlCell]) -> list[str]:
    """A row's texts. A label that runs across ("Total") and an amount merged from above are not repeated."""
    texts = list(map(_cell_text, line))
    merged_down = (at for at, (cell, upper) in enumerate(zip(line, above, strict=False)) if cell is upper)
    counted = {at for at in merged_down if not is_label_when_merged(texts, at)}
    return ["" if at in counted or (at and line[at] is line[0]) else text for at, text in enumerate(texts)]


def _unmerged(table: list[list[HtmlCell]]) -> list[list[HtmlCell]]:
    """The table as a grid in which a merged cell stands in each place that it covers."""
    grid: list[list[HtmlCell]] = []
    covering: dict[int, tuple[HtmlCell, int]] = {}
    for number, cells in enumerate(table):
        covering = {at: (cell, end) for at, (cell, end) in covering.items() if end > number}
        at = 0
        for cell in cells:
            cell.parts = [one_line("".join(cell.parts))]
            while at in covering:
                at += 1
            last = at + max(1, min(cell.columns, MOST_COLUMNS - at))
            covering |= dict.fromkeys(range(at, last), (cell, number + (cell.rows if at < MOST_COLUMNS else 1)))
        empty = HtmlCell(False, 1, 1), 0
        grid.append([covering.get(at, empty)[0] for at in range(max(covering, default=0) + 1)])
    return grid


def _cell_text(cell: HtmlCell) -> str:
    return "".join(cell.parts)


def spreadsheet_pieces(data: bytes, suffix: str) -> list[str | Row]:
    """The rows of each table in a workbook or CSV file, after the lines above it. Empty for text with no table."""
    if suffix in WORKBOOK_SUFFIXES:
        return [piece for grid in tables.read_grids(data, as_shown=True) for piece in _grid_pieces(grid)]
    text = decode(data)
    sample = _DECIMAL_COMMA.sub(r"\1", text[:100_000])
    separator = max(";\t|,", key=lambda candidate: _count_aligned_cells(sample, candidate))
    if not _count_aligned_cells(sample, separator):
        return []
    if (grid := csv_grid(text, separator)).has_open_quote:
        raise DaybreakError(f"line {grid.lines[-1]}: {OPEN_QUOTE}")
    return list(_grid_pieces(grid))


def _count_aligned_cells(text: str, separator: str) -> int:
    widths = Counter(len(cells) for cells in csv_grid(text, separator, SAMPLED_ROWS).rows if cells[1:])
    return max((width * count for width, count in widths.items()), default=0)


def _grid_pieces(grid: Grid) -> Iterator[str | Row]:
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
        tables.repeat_merged_cells(rows, merges, range(body, end), is_label_when_merged)
        heading = " ".join(filter(None, [grid.name, above[-1][:200] if above and bounds[2:] else ""]))
        for at, cells in enumerate(rows[body:end], body):
            if lines and any(cells[width:]):  # A total without that row would be wrong.
                raise DaybreakError(f"line {lines[at]}: {OVERFLOW}")
            if any(cell.strip("-–") for cell in cells) and cells not in rows[top:body]:
                yield make_row(heading, header, cells + [""] * (width - len(cells)))


def _column_kinds(rows: list[Cells]) -> list[Kind]:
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
