"""A query's result, stated with the query, so that the user sees what was counted."""

from decimal import Decimal

from agents.ask.result import ToolResult, fitting
from tools.evidence.passages import Passage, word_count
from tools.personal.documents.index import as_passages
from tools.personal.documents.table import Column, DataTable
from tools.personal.documents.table_query import Query, in_place, rows_where, total
from tools.report.blocks import Block, Paragraph, Table
from tools.text import plural, shorten

ROWS_SHOWN, COLUMNS_SHOWN = 30, 10
ROWS_CITED = 3


def result_of_query(table: DataTable, query: Query) -> ToolResult:
    operation, column, rows = query.operation, query.column, rows_where(table, query.conditions)
    where = f" where {' and '.join(map(str, query.conditions))}" if query.conditions else ""
    heading = f"{operation.capitalize()} {column.name}"
    if operation in ("largest", "smallest") and column.kind is not str:
        rows = in_place(column, rows, query.place, largest=operation == "largest")
        heading += f", in place {query.place}" * (query.place > 1)
        labels = fitting([_label(table, row, column) for row in rows], "; ", word_count(heading + where) + 2)
        text = f"{heading}{where}: {column.cells[rows[0]]} ({labels})." if rows else ""
    elif operation in ("sum", "average") and column.kind is Decimal and len(rows) > 1:
        value, unit = total(column, rows, average=operation == "average") or Decimal(), "".join(column.unit(rows))
        figure = f"{unit}{value:,f}" if unit in "$€£¥" else f"{value:,f} {unit}"
        text = f"{operation.capitalize()} of {column.name}{where}: {figure}, from {plural(len(rows), 'row')}."
    elif operation == "count" and (len(rows) > 1 or column.kind is not Decimal or not _names_one(table, query)):
        text = f"{plural(len(rows), 'row')}{where}."
    elif query.conditions and _all_agree(column, rows) and column.name not in (one.column for one in query.conditions):
        text = f"{column.name}: {column.cells[rows[0]]}, in all {len(rows):,} rows{where}."
    else:
        lead = f"{plural(len(rows), 'row')}{where}:" if len(rows) > 1 else ""
        named = [one.column for one in query.conditions if len(rows) == 1]
        if column is next(iter(table.columns.values())):  # "Which room…?" is answered by the row's name and the reason.
            column = next((table.columns[one.column] for one in query.conditions), column)
        told = [_cell(table, row, column, named) for row in rows[: 2 * ROWS_SHOWN]] + [""] * len(rows[2 * ROWS_SHOWN :])
        text = f"{lead} {fitting(told, '; ', word_count(lead))}.".strip()
        if len(rows) > 1:
            return ToolResult(text, _quotes(table, rows, text), _blocks(table, rows, column), brief=lead)
    if not rows:
        return ToolResult(None, brief=f"Not found: “{label_of(table)}” has no row{where}.")
    return ToolResult(text, _quotes(table, rows, text), _blocks(table, rows, column) if len(rows) > 1 else [])


def label_of(table: DataTable) -> str:
    return as_passages(table.rows[:1])[0].label


def _all_agree(column: Column, rows: list[int]) -> bool:
    """Then the figure is the answer, and a list would only repeat it."""
    cells = {column.cells[row] for row in rows}
    return column.kind is Decimal and len(rows) > 1 and len(cells) == 1 and "" not in cells


def _names_one(table: DataTable, query: Query) -> bool:
    """ "How many windows has the kitchen?" counts no rows: the figure is in a cell."""
    return any(one.comparison == "=" and table.columns[one.column].kind is str for one in query.conditions)


def _label(table: DataTable, row: int, asked: Column, named: list[str] | None = None) -> str:
    """Its first cell and, if that is only a number or a day, its first words too."""
    first = next(iter(table.columns.values()))
    worded = [one.name for one in table.columns.values() if one.kind is str][:1]
    others = [
        table.columns[name] for name in dict.fromkeys([first.name, *worded, *(named or [])]) if name != asked.name
    ]
    cells = (f"{one.name} " * (one.kind is Decimal) + shorten(one.cells[row], 60) for one in others if one.cells[row])
    return ", ".join(cells)


def _cell(table: DataTable, row: int, asked: Column, named: list[str]) -> str:
    label = _label(table, row, asked, named)
    return f"{label} – {asked.name}: {asked.cells[row] or 'left empty'}" if label else asked.cells[row]


def _quotes(table: DataTable, rows: list[int], text: str) -> dict[Passage, str]:
    return dict.fromkeys(as_passages([table.rows[row] for row in rows[:ROWS_CITED]]), text)


def _blocks(table: DataTable, rows: list[int], asked: Column) -> list[Block]:
    names = list(dict.fromkeys([*list(table.columns)[: COLUMNS_SHOWN - 1], asked.name]))
    shown = Table(names, [[table.columns[name].cells[row] for name in names] for row in rows[:ROWS_SHOWN]])
    return [shown, *([Paragraph(f"And {plural(len(rows) - ROWS_SHOWN, 'more row')}.")] if rows[ROWS_SHOWN:] else [])]
