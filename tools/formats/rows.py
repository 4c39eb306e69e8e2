"""A table's row with its header beside it, and the rows of an HTML table."""

import re
from dataclasses import dataclass
from itertools import pairwise

from tools.cells import kind_of
from tools.html_text import HtmlCell
from tools.text import one_line

MOST_COLUMNS = 60


@dataclass(frozen=True)
class Row:
    """One row of a table, with the table's title and each value's header."""

    title: str
    cells: list[tuple[str, str]]
    """(header, value)"""

    @property
    def printed(self) -> str:
        """The values alone, as they stand on the page."""
        return " ".join(value for _, value in self.cells if value)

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
    """A row that pairs each value with the header cell above it."""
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
