"""The calculator and SQL on the user's tables, as tools. The model arranges the numbers, and code computes."""

import re
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from pydantic import Field

from agents.ask.holdings import BUILT_IN_TABLES
from agents.ask.session import Session, ToolResult
from memory.errors import DaybreakError
from memory.scratch import QueryResult, Refusal, Scratch, Value
from tools.calculator import calculate, written
from tools.evidence.details import figures_in
from tools.evidence.passages import Document, Passage
from tools.model.tokens import estimate_tokens
from tools.personal.documents.sheets import Sheet
from tools.report.blocks import Block, Paragraph, Quote, Table
from tools.text import one_line, plural, shorten

# Numbers that a sum may need though nobody typed them: small ones, and those that convert units.
_UNITS = (
    "52 60 100 180 360 365 1000 1024 3600 86400 1000000 1.609344 1.60934 1.609 2.54 0.3048 0.45359237 0.453592 0.5 0.25"
)
CONSTANTS = {Decimal(number) for number in [*range(13), 24, 30, *_UNITS.split()]}
_NUMBER = re.compile(r"(?<![\w.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")
_SYMBOLS = "^([-0-9.,+*/^() ]|sqrt|abs|round|min|max|exp|log|sin|cos|tan|floor|ceil|pi){1,120}$"
Expression = Annotated[str, Field(json_schema_extra={"pattern": _SYMBOLS})]
MOST_DESCRIBED_TABLES = 5
MOST_LISTED_VALUES = 6
LONGEST_LISTED_VALUE_CHARACTERS = 25
LONGEST_CELL_CHARACTERS = 300
MOST_SHOWN_ROWS = 15
MOST_SHOWN_COLUMNS = 6
NO_ROWS = "No rows."


def calculator(session: Session, expression: Expression) -> ToolResult:
    """a calculation

    "expression": the arithmetic, with numbers as the user or a source gives them. Do not work it out.
    """
    value = written(calculate(expression))
    if re.fullmatch(r"[\d.,() ]*", expression):
        raise DaybreakError(f"“{expression}” is a number, not a calculation.")
    if session.sources and not session.workings and set(_operands(expression)) <= CONSTANTS:
        raise DaybreakError(f"“{expression}” has no number from the sources.")
    quotes = dict.fromkeys(sentences_with_operands(session, expression), "")
    return ToolResult(f"{expression.strip()} = {value}", quotes)


def sentences_with_operands(session: Session, expression: str) -> list[Passage]:
    """The sources' sentences that the expression takes numbers from. Raises for a number from nowhere."""
    said = [session.request, str(session.run.today), *(result.in_full for result in session.workings)]
    said += [f"{turn.request}\n{turn.reply}" for turn in session.conversation.turns]
    known = _numbers_and_factors("\n".join(said)) | CONSTANTS
    read = [sentence for passage in session.sources for sentence in passage.sentences()]
    holders = []
    for number in _operands(expression):
        if number not in known:
            if not (holder := next((line for line in read if number in _numbers_and_factors(line.text)), None)):
                raise DaybreakError(f"{number} is in neither the request nor a source. Look it up first, or give it.")
            holders.append(holder)
    return holders


def _operands(text: str) -> list[Decimal]:
    return [Decimal(number.replace(",", "")) for number in _NUMBER.findall(text)]


def _numbers_and_factors(text: str) -> set[Decimal]:
    """The text's numbers, each also as the factors that it gives as a percentage: 15, 0.15, 1.15 and 0.85."""
    numbers = {*figures_in(text), *_operands(text)}
    return {form for number in numbers for form in (number, number / 100, 1 + number / 100, 1 - number / 100)}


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
    sources = {name: Document(Path(sheet.path).stem, "", sheet.path, page=sheet.page) for name, sheet in sheets.items()}
    quotes = [Passage(text, sources.get(name) or BUILT_IN_TABLES[name][0]) for name in read]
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
    if isinstance(value, float) and value == round(value, 2):
        return f"{value:.2f}"
    return "" if value is None else shorten(one_line(str(value)), LONGEST_CELL_CHARACTERS)
