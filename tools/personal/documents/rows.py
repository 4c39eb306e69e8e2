"""A table's row, with its header beside it."""

import re
from dataclasses import dataclass

_RULE = re.compile(r"[\s|:-]+")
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


def make_row(title: str, header: list[str], values: list[str]) -> Row:
    return Row(title, list(zip(header, values, strict=False)))


def pipe_tables(text: str, heading: str) -> tuple[str, list[Row]]:
    """Markdown without its tables, and their rows."""
    prose: list[str] = []
    rows: list[Row] = []
    header: list[str] = []
    title = ""
    for line in text.splitlines():
        if "|" in line and "-" in line and _RULE.fullmatch(line) and not header and prose and "|" in prose[-1]:
            header = _cells(prose.pop())
            title = heading or next((above.strip("* ") for above in reversed(prose[-3:]) if above.strip()), "")[:200]
        elif header and "|" in line:
            rows.append(make_row(title, header, _cells(line)))
        else:
            header = []
            prose.append(line)
    return "\n".join(prose), [row for row in rows if row.printed]


def _cells(line: str) -> list[str]:
    inner = line.strip().removeprefix("|").removesuffix("|")
    return [cell.replace("\\|", "|").strip(" *`") for cell in re.split(r"(?<!\\)\|", inner)]
