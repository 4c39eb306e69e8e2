"""Which rows of a table a request is about.

The model can name only the table's own columns and words, the request's numbers, and days by their names.
"""

import operator
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import reduce
from types import GenericAlias
from typing import Any, Literal

from dateutil.relativedelta import relativedelta
from pydantic import BaseModel, Field, create_model
from rapidfuzz import fuzz

from agents.ask.menu import picked, stands_by
from agents.ask.session import Session
from agents.ask.toolbox.days import When, named_time, span_of
from tools.evidence.details import figures_in
from tools.evidence.terms import terms
from tools.model.prompts import prompt
from tools.personal.documents.index import as_passages
from tools.personal.documents.table import Column, DataTable
from tools.personal.documents.table_query import Condition
from tools.text import fold

VALUES_OFFERED, MOST_CONDITIONS = 30, 3
APART = 0.9  # of a column's cells are different, where it names the rows
_WORDS: dict[str, Any] = {"is": "=", "is not": "!="}
_NUMBERS: dict[str, Any] = _WORDS | {"more than": ">", "at least": ">=", "less than": "<", "at most": "<="}

Asking = Callable[[str, type[BaseModel]], dict[str, Any]]
"""Puts a part of the table's prompt to the model."""


def named_rows(table: DataTable, question: str) -> list[Condition]:
    """Where a column's words tell its rows apart, and the request has most of one row's, no model is needed."""
    asked, shares = set(terms(question)), {}
    for column in _naming(table):
        for cell in column.cells:
            if (own := set(terms(cell))) and 2 * len(own & asked) > len(own):
                shares[Condition(column.name, "=", cell)] = own & asked, len(own - asked)

    def is_outdone(found: set[str], rest: int) -> bool:
        """ "North" by "North East" if that was asked for, and the other way round if not."""
        return any(found < more or (found == more and rest > less) for more, less in shares.values())

    best = [condition for condition, share in shares.items() if not is_outdone(*share)]
    best = [condition for condition in best if condition.column == best[0].column]
    return [one for one in best if not table.totals >= {table.columns[one.column].cells.index(one.value)}] or best


def explained_row(table: DataTable, session: Session) -> list[Condition]:
    """A row such as "Portable equipment" is explained by the text beside its table, which may fit "my laptop"."""
    names = [Condition(column.name, "=", cell) for column in _naming(table)[:1] for cell in column.cells if terms(cell)]
    asked = set(terms(" ".join(table.columns)))
    question = " ".join(word for word in session.question.split() if asked.isdisjoint(terms(word)))
    beside = [one for one in session.library.by_meaning(question) if one.path == table.rows[0].path]
    for passage in as_passages(beside[:1]):
        if len(named := [name for name in names if set(terms(name.value)) <= set(passage.terms)]) == 1:
            return named
    return []


def in_time(table: DataTable, session: Session) -> tuple[list[Condition], str]:
    """The conditions on a column of dates, and the request's words for them."""
    dated = [name for name, column in table.columns.items() if column.kind is date]
    if not dated:
        return [], ""
    tests = one_of(["in", "since", "after", "before", "until"])
    schema = create_model("Time", words=str, when=When, test=tests, column=one_of(dated))
    asked = prompt(__file__, "table_time", question=session.question, columns=dated)
    given = dict(session.run.model.ask(asked, schema, max_tokens=80, temperature=0))
    if not (when := named_time(given["words"], given["when"], session.in_english, session.run.today)):
        return [], ""
    span = span_of(when, session.run.today)
    latest = max(value for value in table.columns[given["column"]].values if isinstance(value, date))
    # Asked of a record of what has been, "june" is the last one.
    back = relativedelta(years=int(span.first > max(latest, session.run.today) and when.isalpha()))
    first, last = str(span.first - back), str(span.last - back)
    limits: dict[str, list[Any]] = {
        "in": [(">=", first), ("<=", last)],
        "since": [(">=", first)],
        "after": [(">", last)],
        "before": [("<", first)],
        "until": [("<=", last)],
    }
    return [Condition(given["column"], *limit) for limit in limits[given["test"]]], when


def by_values(table: DataTable, question: str, asking: Asking) -> list[Condition]:
    numbers = [f"{number:f}" for number in sorted(figures_in(question))]
    forms: list[Any] = []
    for at, column in enumerate(table.columns.values()):
        values = numbers if column.kind is Decimal else nearest_values(column, question)[:VALUES_OFFERED]
        if values and column.kind is not date:
            tests = _NUMBERS if column.kind is Decimal else _WORDS
            forms.append(
                create_model(f"Where{at}", column=one_of([column.name]), test=one_of(tests), value=one_of(values))
            )
    if not forms:
        return []
    where: Any = GenericAlias(list, (reduce(operator.or_, forms),))
    given = asking("where", create_model("Filter", where=(where, Field(max_length=MOST_CONDITIONS))))["where"]
    return list(dict.fromkeys(Condition(one.column, _NUMBERS[one.test], one.value) for one in given))


def is_spelt_out(condition: Condition, table: DataTable, asked: set[str]) -> bool:
    """Whether the request has a word of its value, as "unpaid" has, or names a column of yes and no."""
    column = table.columns[condition.column]
    names = terms(condition.value) + (terms(column.name) if len(set(column.cells)) < 3 else [])
    return column.kind is not str or any(
        own == term or (len(own) > 3 and own in term) for own in names for term in asked
    )


def named_values(table: DataTable, asked: set[str], known: list[Condition]) -> list[Condition]:
    """The values that the request has whole, in the columns on which the model set nothing."""
    columns = [one for one in table.columns.values() if one.kind is str and one.name not in {c.column for c in known}]
    cells = ((column.name, cell) for column in columns for cell in dict.fromkeys(column.cells))
    return [Condition(name, "=", cell) for name, cell in cells if terms(cell) and set(terms(cell)) <= asked]


def with_polarity(condition: Condition, table: DataTable, session: Session) -> Condition:
    """Under a schema, a small model overlooks a "not". Asked about just that, it sees it."""
    if table.columns[condition.column].kind is not str or condition.comparison != "=":
        return condition
    options = [f'those whose {condition.column} {test} "{condition.value}"' for test in _WORDS]
    question = "Which rows do they mean?"
    is_negated = picked(session, question, options) == 1 and stands_by(session, question, options, 1)
    return replace(condition, comparison="!=") if is_negated else condition


def nearest_values(column: Column, question: str) -> list[str]:
    """Its different values, first those that the question comes closest to naming."""
    asked = fold(question)
    return sorted(filter(None, dict.fromkeys(column.cells)), key=lambda value: -fuzz.partial_ratio(fold(value), asked))


def one_of(values: Iterable[object]) -> Any:
    literal: Any = Literal
    return literal[tuple(values)]


def _naming(table: DataTable) -> list[Column]:
    columns = table.columns.values()
    return [
        one for one in columns if one.kind is str and len(set(one.cells) - {""}) >= APART * sum(map(bool, one.cells))
    ]
