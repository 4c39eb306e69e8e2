"""A table's row, with its header beside it."""

import re
from dataclasses import dataclass
from itertools import pairwise

from tools.cells import kind_of
from tools.html_text import HtmlCell
from tools.text import one_line

MOST_COLUMNS = 60
_FIGURE = re.compile(r"[-+−–(~<>≈]?\s?[$€£¥]?\s?\.?\d[\d.,:/ ]*[%)*†KkMB]?(?:\s?[±(].*)?")


@dataclass(frozen=True)
class Row:
    title: str
    cells: list[tuple[str, str]]
    """(header, value)"""

    @property
    def printed(self) -> str:
        return " ".join(value for _, value in self.cells if value)

    @property
    def labelled(self) -> str:
        return "; ".join(f"{header}: {value}" if header else value for header, value in self.cells if value)


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def is_label_when_merged(cells: list[str], at: int) -> bool:
    """Whether a cell that is merged down holds for each of its rows, as a name or year does. An amount counts once."""
    if kind_of("", [cells[at]]) != "number":
        return True
    leads_amounts = cells[at].isdecimal() and any(kind_of("", [cell]) == "number" for cell in cells[at + 1 :])
    return leads_amounts and (not any(cells[:at]) or bool(re.fullmatch(r"19\d\d|20[0-4]\d", cells[at])))


def make_row(title: str, header: list[str], values: list[str]) -> Row:
    return Row(title, list(zip(header, values, strict=False)))


def html_rows(title: str, table: list[list[HtmlCell]]) -> list[Row]:
    """No rows for a table without a header, such as one of names and values, or one that lays out a page."""
    grid = _unmerged(table)
    if len(grid) > 2 and len(table[0]) == 1:  # a title across the table
        title, grid = _text(grid[0][0])[:200] or title, grid[1:]
    top = grid[0] if grid else []
    if len(top) < 2 or (len(top) == 2 and not top[1].is_header):
        return []
    # A header has further tiers where its cells reach down, or where it groups columns that the next row names.
    is_grouped = len(grid) > 2 and any(cell.columns > 1 for cell in top) and all(c.is_header for c in grid[1][1:])
    tiers = min(max(1 + is_grouped, *(cell.rows for cell in top)), 3)
    header = [" ".join(dict.fromkeys(filter(None, map(_text, cells)))) for cells in zip(*grid[:tiers], strict=False)]
    body = (_values(line, above) for above, line in pairwise(grid[tiers - 1 :]))
    return [make_row(title, header, values) for values in body if any(values)]


def _values(line: list[HtmlCell], above: list[HtmlCell]) -> list[str]:
    """A row's texts, without a label such as "Total" in the columns that it runs across, or an amount from above."""
    texts = list(map(_text, line))
    merged_down = (at for at, (cell, upper) in enumerate(zip(line, above, strict=False)) if cell is upper)
    counted = {at for at in merged_down if not is_label_when_merged(texts, at)}
    return ["" if at in counted or (at and line[at] is line[0]) else text for at, text in enumerate(texts)]


def _unmerged(table: list[list[HtmlCell]]) -> list[list[HtmlCell]]:
    """A merged cell stands in each place that it covers."""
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


def _text(cell: HtmlCell) -> str:
    return "".join(cell.parts)
