"""Tables as a tool. The model sees a table's columns and names a query; code reads the cells and computes."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import BaseModel, create_model

from agents.ask.look import look
from agents.ask.menu import picked
from agents.ask.result import NOT_IN_FILES, ToolResult
from agents.ask.session import Session
from agents.ask.toolbox.days import YEAR
from agents.ask.toolbox.table_filters import (
    by_values,
    explained_row,
    in_time,
    is_spelt_out,
    named_rows,
    named_values,
    nearest_values,
    one_of,
    with_polarity,
)
from agents.ask.toolbox.table_wording import label_of, result_of_query
from tools.evidence.classifier import classify
from tools.evidence.terms import terms
from tools.model.prompts import prompt
from tools.model.small.catalog import EMBEDDER
from tools.personal.documents.table import Column, DataTable
from tools.personal.documents.table_query import Operation, Query, rows_where
from tools.text import shorten

EXAMPLES = Path(__file__).with_name("table_operations.txt")
VALUES_SHOWN = 6
LAST_PLACE = 10
CLOSE = 0.1  # With a larger lead, the classifier is right as often as the chat model.
OPERATIONS: dict[Operation, str] = {
    "show": "one named entry, or a list of entries",
    "sum": "a total of several amounts",
    "count": "to count how many there are",
    "average": "an average",
    "largest": "the highest, biggest or latest one",
    "smallest": "the lowest, smallest or earliest one",
}


def query_table(session: Session) -> ToolResult:
    """a fact from one of the user's tables"""
    if not (table := _table_meant(session)):
        return NOT_IN_FILES
    question = session.question
    columns = {name: _described(column, question) for name, column in table.columns.items()}

    # Asked for all of a query at once, a small model leaves out the conditions or gets the rest wrong.
    def asking(part: str, schema: type[BaseModel]) -> dict[str, Any]:
        text = prompt(__file__, "table", title=label_of(table), columns=columns, question=question, part=part)
        return dict(session.run.model.ask(text, schema, max_tokens=150, temperature=0))

    named = named_rows(table, question)
    operation = "show" if len(named) == 1 else _operation(session)
    numeric = [name for name, column in table.columns.items() if column.kind is not str]
    fields = {
        "column": one_of(columns if operation in ("show", "count") else numeric or columns),
        "place": one_of(range(1, LAST_PLACE + 1)),
    }
    given = asking("column", create_model("Query", **fields))
    query = Query(operation, table.columns[given["column"]], [], given["place"])
    is_extreme = operation in ("largest", "smallest")
    if named and _is_of_another_year(table, question):
        return NOT_IN_FILES
    if named:
        return result_of_query(table, replace(query, conditions=named))
    timed, when = in_time(table, session)
    asked = set(terms(question)) - set(terms(when))
    guessed = by_values(table, question, asking)
    sure = [*(one for one in guessed if is_spelt_out(one, table, asked)), *timed]
    sure += [] if is_extreme else named_values(table, asked, sure)
    sure = [with_polarity(one, table, session) for one in sure]
    if operation == "show" and not sure:
        if asked.isdisjoint(terms(f"{label_of(table)} {query.column.name}")):
            return NOT_IN_FILES
        sure = explained_row(table, session) or guessed
    result = result_of_query(table, replace(query, conditions=sure))
    # "Still owed" may or may not mean a status that the model has added. Both figures are true, so both are given.
    doubtful = [
        one for one in guessed if not is_spelt_out(one, table, asked) and not set(terms(when)) & set(terms(one.value))
    ]
    if (
        result.answer
        and operation in ("sum", "count")
        and rows_where(table, sure + doubtful) != rows_where(table, sure)
    ):
        narrower = result_of_query(table, replace(query, conditions=[*sure, *doubtful]))
        return replace(result, answer=f"{result.answer} {narrower.answer or ''}".strip())
    return result


def _operation(session: Session) -> Operation:
    """As for the tool itself, the classifier makes a shortlist and the model picks from it."""
    scores = classify(session.in_english, EXAMPLES, session.run.model, by=EMBEDDER)
    likely = [name for name in OPERATIONS if not scores or scores[name] > max(scores.values()) - CLOSE]
    likely.sort(key=lambda name: -scores.get(name, 0))
    return likely[picked(session, "What do they want from the table?", [OPERATIONS[name] for name in likely]) or 0]


def _is_of_another_year(table: DataTable, question: str) -> bool:
    """As its title says, where no cell or column has the year that was asked for."""
    asked, titled = (set(re.findall(rf"\b({YEAR})\b", text)) for text in (question, label_of(table)))
    return bool(asked and titled and not asked & titled) and not any(
        year[0] in row.text for year in asked for row in table.rows
    )


def is_mentioned(table: DataTable, question: str) -> bool:
    """By a word of its name, its columns or its cells. A number may be in any table."""
    asked = {term for term in terms(question) if not term.isdecimal()}
    return any(asked.intersection(terms(text)) for text in [label_of(table), *(row.text for row in table.rows)])


def _table_meant(session: Session) -> DataTable | None:
    """The best that has a word of the request. If none has, the model says which could answer, if any."""
    tables = look(session).tables
    for table in tables:
        if is_mentioned(table, session.question):
            return table
    options = [f"the table “{label_of(table)}”: {shorten(', '.join(table.columns), 150)}" for table in tables]
    choice = picked(session, "Where is the answer?", [*options, "somewhere else"]) if tables else None
    return next(iter(tables[choice:]), None) if choice is not None else None


def _described(column: Column, question: str) -> str:
    if column.kind is not str:
        return {date: "dates", Decimal: "numbers"}[column.kind]
    values = nearest_values(column, question)
    return " | ".join(shorten(value, 40) for value in values[:VALUES_SHOWN]) + " | …" * (len(values) > VALUES_SHOWN)
