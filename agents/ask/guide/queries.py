"""A guided model builds a query on one table by a few small choices, and code writes the SQL.

Left to write SQL, or to fill in a whole form, a small model adds conditions of its own.
"""

from collections import Counter
from datetime import date
from decimal import Decimal
from itertools import product
from typing import Any, Literal

from dateutil.relativedelta import relativedelta
from pydantic import create_model

from tools.days import MONTHS, forms_in, span_of
from tools.evidence.details import figures_in
from tools.evidence.terms import stem, terms
from tools.judge.verdicts import chance_of_yes, chances, pick
from tools.model.client import Model
from tools.model.prompts import prompt
from tools.personal.documents.columns import Column
from tools.personal.documents.sheets import Sheet
from tools.text import STOP_WORDS, shorten, words

# What a question may ask of a table, and its query.
QUERIES = {
    "total": ("how much or what was spent, earned or owed", "sum({value}) AS {total} FROM {rows}"),
    "top": ("who got or has the most", "{who}, sum({value}) AS {total} FROM {rows} GROUP BY 1 ORDER BY 2 DESC LIMIT 1"),
    "biggest": ("the biggest single one", "{shown} FROM {rows} ORDER BY {value} DESC LIMIT 1"),
    "smallest": ("the smallest single one", "{shown} FROM {rows} ORDER BY {value} NULLS LAST LIMIT 1"),
    "average": ("how much on average", "round(avg({value}), 2) AS average FROM {rows}"),
    "list": ("which ones they are", "{shown} FROM {rows}"),
    "last_date": ("when something last happened", "{shown} FROM {rows} ORDER BY {newest_first} LIMIT 1"),
    "oldest": ("the oldest or first one", "{shown} FROM {rows} ORDER BY {oldest_first} LIMIT 1"),
    "balance": ("how much is in an account now", "{numbers} FROM {rows} ORDER BY {newest_first} LIMIT 1"),
    "count": ("how many there are", "count(*) AS number FROM {rows}"),
}
# A note seldom has these, or has them stale.
KINDS_ONLY_FROM_TABLES = ("top", "biggest", "smallest", "average", "balance")
MOST_VALUES_OF_A_CATEGORY = 5
MOST_OFFERED_QUERIES = 500
LEAST_CHANCE_OF_EXCLUSION = 0.7
SHORTEST_PREFIX_LETTERS = 5  # "ortho" finds "orthodontist", and "pay" does not find "payment"


def kind_of_query(model: Model, question: str) -> str | None:
    """The key of `QUERIES` for what the question asks, or None if it asks for something else."""
    kinds = {kind: description for kind, (description, _) in QUERIES.items()}
    return pick(model, f"Question: {question}", "which of these the question asks for", kinds)


def write_query(model: Model, question: str, respelt: str, kind: str, sheet: Sheet, today: date) -> str:
    """The SQL of that kind for the question, on that table. Empty if no such query suits.

    `respelt` is the question with the files' spellings of its words added.
    """

    def picked_column(what: str, options: dict[str, str]) -> str:
        if len(options) < 2:
            return next(iter(options), "")
        return pick(model, f"Question: {question}", f"the column that {what}", options) or ""

    template, texts = QUERIES[kind][1], [c for c in _filled_columns(sheet, "text") if c.distinct[1:]]
    dates, figures = _filled_columns(sheet, "date"), _amount_choices(sheet)
    if kind == "count" and any(set(terms(c.label)) & set(terms(question)) for c in _filled_columns(sheet, "number")):
        return ""  # "How many" may mean that column's figure, and a count of rows would pass for it.
    conditions = [] if kind in ("top", "balance") else _conditions_for_named_rows(model, sheet, question, respelt)
    if conditions is None:
        return ""
    conditions += _picked_conditions(model, question, sheet, conditions)
    if dates and (days := list(forms_in(question, today).items())) and kind != "balance":
        dated = picked_column(f"must fit “{days[0][0]}”", {column.name: _example_cells(column) for column in dates})
        if days[1:] or not dated:  # One query can't set two periods side by side.
            return ""
        conditions += [_period_condition(column, question, *days[0], today) for column in dates if column.name == dated]
    total = value = who = sheet.columns[0].name
    if "{value}" in template:
        described = {name: description for name, (description, _, _) in figures.items()}
        if not (name := picked_column("has the amounts that it asks about", described)):
            return ""
        _, value, sign = figures[name]
        unit = next(column.unit for column in sheet.columns if column.name == value.lstrip("-"))
        total = f"`total in {unit.replace('`', '')}`" if unit else f"total_{name}"
        conditions += [sign] if sign else []
    if "{who}" in template and texts:
        labelled = [column for column in texts if set(terms(column.label)) & set(terms(question))]
        who = max(labelled or texts, key=lambda column: _chance_that_column_has_names(model, column)).name
    where = " AND ".join(conditions)
    telling = [sheet.columns[0], *sorted(texts, key=_distinct_word_count)[-1:], *dates]
    used = {*where.split(), value.lstrip("-"), *(column.name for column in telling if column.distinct[1:])}
    return "SELECT " + template.format(
        rows=f"{sheet.name} WHERE {where}" if where else sheet.name,
        value=value,
        total=total,
        who=who,
        shown=", ".join(column.name for column in sheet.columns if column.name in used) or "*",
        numbers=", ".join(column.name for column in dates[:1] + _filled_columns(sheet, "number")) or "*",
        newest_first=_newest_first(dates),
        oldest_first=f"{dates[0].name} NULLS LAST" if dates else "row_number() OVER ()",
    )


def _amount_choices(sheet: Sheet) -> dict[str, tuple[str, str, str]]:
    """The amounts that a query may use, by name: a description, the SQL and a condition. Signed columns give two."""
    choices = {}
    net = [column for column in sheet.columns if column.kind == "number" and not any(column.written)]
    for column in net or _filled_columns(sheet, "number"):  # Credits less debits stand for both.
        name, prefix = column.name, "" if net else f"{column.name}_"
        if net or len({value < 0 for value in column.values if isinstance(value, Decimal) and value}) == 2:
            choices[f"{prefix}paid_out"] = ("money paid out", f"-{name}", f"{name} < 0")
            choices[f"{prefix}received"] = ("money received", name, f"{name} > 0")
        else:
            choices[name] = (_example_cells(column), name, "")
    return choices


def _period_condition(column: Column, question: str, written: str, form: str, today: date) -> str:
    """The SQL condition for the days that the question has as `written`, whose plain form is `form`.

    A month without a year is the nearest one that the column reaches.
    """
    days, steps = column.distinct, (0, -6, 6) if form in MONTHS else (0,)
    spans = [span_of(form, today + relativedelta(months=step)) for step in steps]
    span = next((span for span in spans if str(span.first) <= days[-1] and str(span.last) >= days[0]), spans[0])
    before = "".join(words(question.partition(written)[0])[-1:])
    open_ends = {"before": f"< '{span.first}'", "after": f"> '{span.last}'", "since": f">= '{span.first}'"}
    open_ends |= dict.fromkeys(("by", "until"), f"<= '{span.last}'")
    return f"{column.name} " + open_ends.get(before, f"BETWEEN '{span.first}' AND '{span.last}'")


def _picked_conditions(model: Model, question: str, sheet: Sheet, settled: list[str]) -> list[str]:
    """The SQL condition that the model picks, if any: a bound on a number, a category's value, or both."""
    said, numbers = set(terms(question)), sorted(figures_in(question))
    for written in forms_in(question, date.today()):
        numbers = [number for number in numbers if number not in figures_in(written)]
    figures = _filled_columns(sheet, "number") if numbers else []
    tests, described = [""], [column.name for column in figures]
    for column in _category_columns(sheet):
        values = column.distinct
        meant = [value for value in values if said & set(terms(value))]
        if (numbers or said & set(terms(column.label)) or meant) and column.name not in " ".join(settled).split():
            signs = ["IS", "IS NOT"] if meant else ["="]
            tests += [f"{column.name} {sign} {_sql_literal(value)}" for value in meant or values for sign in signs]
            described.append(f"{column.name} IN ({', '.join(map(_sql_literal, values))})")
    bounds = ["", *(f"{c.name} {sign} {number}" for c in figures for number in numbers for sign in "<=>")]
    pairs = [pair for test, bound in product(tests, bounds) for pair in ((test, bound), (bound, test))]
    wheres = list(dict.fromkeys(" AND ".join(filter(None, pair)) for pair in pairs))
    if not wheres[1:]:
        return []
    queries = {f"SELECT * FROM {sheet.name}" + (f" WHERE {where}" if where else ""): where for where in wheres}
    choices: Any = Literal[*sorted(queries, key=len)[:MOST_OFFERED_QUERIES]]
    asked = prompt(__file__, "query", table=sheet.name, columns=described, question=question)
    reply = model.ask(asked, create_model("Query", sql=(choices, ...)), max_tokens=100, temperature=0)
    return list(filter(None, [queries[dict(reply)["sql"]]]))


def _conditions_for_named_rows(model: Model, sheet: Sheet, question: str, respelt: str) -> list[str] | None:
    """SQL conditions that keep, or leave out, the rows that have the question's words.

    None if it names some rows to keep and some to leave out. Words of the header don't count.
    """
    of_table = set(terms(" ".join([sheet.name, sheet.heading, *sheet.labels]).replace("_", " ")))
    asked = [word for word in dict.fromkeys(words(respelt)) if word not in STOP_WORDS and word[2:]]
    wanted = [word for word in asked if stem(word) not in of_table and not forms_in(word, date.today())]
    found: list[list[tuple[str, str]]] = [[] for _ in sheet.rows]
    categories = [column.name for column in _category_columns(sheet)]
    for column in _filled_columns(sheet, "text"):
        for at, cell in enumerate(column.written if column.distinct[1:] else []):
            in_cell = words(cell)
            found[at] += [(column.name, word) for word in wanted if any(_is_same_word(word, w) for w in in_cell)]
    best = max(found, key=lambda pairs: sum(name not in categories for name, _ in pairs), default=[])
    named = [(name, word) for name, word in best if name not in categories]
    if named and is_excluded(model, question, named[0][1]):
        named = list(dict.fromkeys(pair for pairs in found for pair in pairs if pair[0] not in categories))
        if not all(is_excluded(model, question, word) for _, word in named):
            return None
        return [f"ifnull({name}, '') NOT LIKE {_like_pattern(word)}" for name, word in named]
    return [f"{name} LIKE {_like_pattern(word)}" for name, word in named]


def is_excluded(model: Model, question: str, word: str) -> bool:
    asked = f"Question: {question}\n\nWhat is to be done with “{word}”?"
    return chances(model, asked, {"include": "", "exclude": ""})["exclude"] >= LEAST_CHANCE_OF_EXCLUSION


def _like_pattern(word: str) -> str:
    return f"'%{word[: len(stem(word))].rstrip('i')}%'"


def _distinct_word_count(column: Column) -> int:
    return sum(map(str.isalpha, set(words(" ".join(column.written)))))


def _chance_that_column_has_names(model: Model, column: Column) -> float:
    commonest = [shorten(cell, 30) for cell, _ in Counter(filter(None, column.written)).most_common(4)]
    return chance_of_yes(model, f"{'; '.join(commonest)}\n\nAre these the names of people or companies?")


def _is_same_word(asked: str, in_cell: str) -> bool:
    return stem(asked) == stem(in_cell) or (len(asked) >= SHORTEST_PREFIX_LETTERS and in_cell.startswith(asked))


def _newest_first(dates: list[Column]) -> str:
    """The SQL order that puts the latest row first. Within a day, that depends on which way the file runs."""
    days = [str(day) for column in dates[:1] for day in column.values if day]
    place = "row_number() OVER ()" + ("" if days and days[0] > days[-1] else " DESC")
    return f"{dates[0].name} DESC, {place}" if dates else place


def _filled_columns(sheet: Sheet, kind: str) -> list[Column]:
    return [column for column in sheet.columns if column.kind == kind and any(column.written) and column.distinct]


def _category_columns(sheet: Sheet) -> list[Column]:
    """The text columns with a few values that repeat, such as a status."""
    most = min(MOST_VALUES_OF_A_CATEGORY, sheet.row_count // 2)
    return [column for column in _filled_columns(sheet, "text") if 1 < len(column.distinct) <= most]


def _example_cells(column: Column) -> str:
    return "such as " + " or ".join(shorten(cell, 24) for cell in list(dict.fromkeys(filter(None, column.written)))[:2])


def _sql_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
