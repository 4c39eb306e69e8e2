"""SQL on the user's tables, calendar, tasks and mail, as a tool. Code loads and computes; the query is shown."""

import re
from pathlib import Path

from agents.ask.holdings import BUILT_IN_TABLES
from agents.ask.result import ToolResult
from agents.ask.session import Session
from agents.ask.toolbox.arithmetic import sentences_with_operands
from memory.scratch import QueryResult, Refusal, Scratch, Value
from tools.evidence.passages import Document, Passage
from tools.model.tokens import estimate_tokens
from tools.personal.documents.sheets import Sheet
from tools.report.blocks import Block, Paragraph, Quote, Table
from tools.text import one_line, plural, shorten

MOST_DESCRIBED_TABLES = 5
MOST_LISTED_VALUES = 6
LONGEST_LISTED_VALUE_CHARACTERS = 25
LONGEST_CELL_CHARACTERS = 300
MOST_SHOWN_ROWS = 15
MOST_SHOWN_COLUMNS = 6
NO_ROWS = "No rows."


def query_table(session: Session, sql: str) -> ToolResult:
    """a SQLite query on the tables

    Use it for every total, count, list, largest or latest of a table: a search shows only a few rows. "sql": one
    SELECT. Dates are YYYY-MM-DD, text compares in any letter case, rows are in their file's order, and rows of totals
    are left out. Match names with LIKE, as the rows spell them.
    """
    holdings, named = session.holdings, set(re.findall(r"\w+", sql.lower()))
    sheets = {sheet.name: sheet for sheet in holdings.sheets if sheet.name in named}
    with Scratch(session.run.today) as scratch:
        for sheet in sheets.values():
            sheet.add_to(scratch)
        for name in named.intersection(holdings.built_in_tables):
            scratch.add(name, [(column, "TEXT") for column in BUILT_IN_TABLES[name][1].split()], holdings.rows(name))
        try:
            result = scratch.query(sql)
        except Refusal as refusal:  # The user must hear of the cell, whatever the model makes of it.
            files = " and ".join(Path(sheet.path).name for sheet in sheets.values())
            session.run.hint(f"A query on {files} was refused: {refusal}")
            raise
    read, text = sorted({table for table, _ in result.read}), _result_text(result, session.run.model.budget.evidence)
    quotes = [
        Passage(text, _source_of_table(sheets[name]) if name in sheets else BUILT_IN_TABLES[name][0]) for name in read
    ]
    left_out = [row for name in read if name in sheets for row in sheets[name].left_out]
    blocks: list[Block] = [Quote(one_line(sql))]
    if result.rows[1:] and len(result.columns) <= MOST_SHOWN_COLUMNS:
        blocks.append(Table(result.columns, [list(map(_cell_text, row)) for row in result.rows[:MOST_SHOWN_ROWS]]))
        blocks += [Paragraph("There are more rows.")] if result.rows[MOST_SHOWN_ROWS:] else []
    blocks += [Paragraph(shorten(f"Left out: {'; '.join(left_out)}.", 400))] if left_out else []
    quotes = quotes or sentences_with_operands(session, sql) or [Passage(text, Document("A calculation", ""))]
    return ToolResult(None, dict.fromkeys(quotes, ""), blocks, data=text)


def schemas(session: Session) -> list[str]:
    """A line on each table, for the model that writes a query. The longest and those already found are in full."""
    holdings, lines = session.holdings, []
    for name in holdings.built_in_tables:
        _, columns, note = BUILT_IN_TABLES[name]
        lines.append(f"{name}({', '.join(columns.split())}): {note}")
    longest = sorted(holdings.sheets, key=lambda sheet: -sheet.row_count)
    met = list(dict.fromkeys(session.sheets.values()))
    room = session.run.model.budget.evidence
    for at, sheet in enumerate(dict.fromkeys([*met[:2], *longest[:2], *met, *longest])):
        if room < 0:
            return [*lines, "A search finds further tables."]
        in_short = f"{sheet.name}: {plural(sheet.row_count, 'row')} of {shorten(', '.join(sheet.labels), 80)}"
        lines.append(_describe_table(sheet) if at < MOST_DESCRIBED_TABLES else in_short)
        room -= estimate_tokens(lines[-1])
    return lines


def _describe_table(sheet: Sheet) -> str:
    """The table's name, columns and first row, with the span of its dates and the values of columns that have few."""
    columns = []
    for column in sheet.columns:
        values = column.distinct
        notes = [column.unit, column.note]
        if column.kind == "date" and values:
            notes.append(f"{values[0]} to {values[-1]}")
        elif column.kind == "text" and len(values) <= min(MOST_LISTED_VALUES, len(sheet.rows) // 2):
            notes.append(" or ".join(f"'{shorten(value, LONGEST_LISTED_VALUE_CHARACTERS)}'" for value in values))
        columns.append(" ".join([column.name, column.kind, *(f"[{note}]" for note in notes if note)]))
    first = "".join(f", first {shorten(' | '.join(map(_cell_text, row)), 160)}" for row in sheet.rows[:1])
    return f"{sheet.name}({', '.join(columns)}): {plural(len(sheet.rows), 'row')}{first}"


def _result_text(result: QueryResult, most_tokens: int) -> str:
    """A query's result as text: the columns' names, the rows that fit, and whether there are more."""
    if all(value is None for row in result.rows for value in row):
        return NO_ROWS
    lines: list[str] = []
    for row in result.rows:
        if most_tokens >= 0:
            lines.append(" | ".join(map(_cell_text, row)))
            most_tokens -= estimate_tokens(lines[-1])
    if result.more or len(lines) < len(result.rows):
        return "\n".join([" | ".join(result.columns), *lines, "There are more rows. Narrow the query to see them."])
    return "\n".join([" | ".join(result.columns), *lines, *([f"({len(lines)} rows)"] if lines[1:] else [])])


def _cell_text(value: Value) -> str:
    """A value as a table shows it: NULL is empty, an amount has two decimals, and long text is cut."""
    if isinstance(value, float) and value == round(value, 2):
        return f"{value:.2f}"
    return "" if value is None else shorten(one_line(str(value)), LONGEST_CELL_CHARACTERS)


def _source_of_table(sheet: Sheet) -> Document:
    """The file and page that hold the table, as a source to cite."""
    return Document(Path(sheet.path).stem, "", sheet.path, page=sheet.page)
