"""A database in memory for queries that a model writes. It is only read, and refuses a result that would mislead."""

import fnmatch
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import cache, lru_cache, partial
from typing import Any, Self

from memory.errors import DaybreakError

LONGEST_QUERY_SECONDS = 5  # of processor time
LARGEST_HEAP_BYTES = 500_000_000  # SQLite has one limit for all connections of a process
LARGEST_VALUE_BYTES = 100_000
MOST_ROWS = 50
MOST_COMPARED_ROWS = 100_000
_FLOAT_NOISE = 5e-9  # what subtraction leaves of amounts up to tens of millions
_FUNCTION_NAMES = """abs avg ceil ceiling char coalesce concat concat_ws count cume_dist date datetime dense_rank exp
    first_value floor format glob group_concat ifnull iif instr julianday lag last_value lead length like ln log log10
    lower ltrim max min mod nth_value ntile nullif percent_rank pow power printf rank replace round row_number rtrim
    sign sqrt strftime string_agg substr substring sum time timediff total trim trunc typeof unixepoch upper"""
_FUNCTIONS = frozenset(_FUNCTION_NAMES.split())
_TOKEN = re.compile(
    r"""(?P<today>['"]now['"](?=\s*[,)]) | \bcurrent_(?:date|timestamp)\b | (?<=\bdate\()(?=\)))
    | (?P<zone>['"]localtime['"]) | "(?P<name>(?:[^"]|"")*)" | '[^']*' | `[^`]*` | \[[^\]]*\] | --[^\n]* | /\*.*?\*/""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_LISTING = re.compile(r"\s*select\s+(?:[\w.`*]+\s*,\s*)*[\w.`*]+\s+from\b(.*)", re.DOTALL | re.IGNORECASE)
_UNNAMED_USE = re.compile(r"\b(?:select|natural)\b|\bby\b.*?(?<=[y,])[\s(]*\d", re.DOTALL | re.IGNORECASE)

Value = str | int | float | None
Columns = Sequence[tuple[str, str]]  # the name and SQL type of each


class QueryError(DaybreakError):
    """A query that failed. The message can be shown to the model that wrote it."""


class Refusal(QueryError):
    """A valid query, whose result the table's cells can't support."""


class Unreadable(str):
    """A cell's text that has no certain value. A query may list it; any other use is refused with its `cause`."""

    cause: str

    def __new__(cls, text: str, cause: str) -> Self:
        cell = super().__new__(cls, text)
        cell.cause = cause
        return cell

    def as_blob(self) -> bytes:
        return f"{self}\0{self.cause}".encode()


@dataclass(frozen=True)
class QueryResult:
    columns: list[str]
    rows: list[tuple[Value, ...]]
    more: bool  # whether rows were left off
    read: set[tuple[str, str]]  # (table, column). The column is empty where rows were only counted.


class Scratch:
    """Tables for read-only queries. Each is a view of its cells, so that an unreadable cell stops the query."""

    def __init__(self, today: date | None = None) -> None:
        self._today = today or date.today()
        self._db = sqlite3.connect(":memory:", isolation_level=None, cached_statements=0)
        self._db.execute("PRAGMA temp_store = MEMORY")
        self._db.execute(f"PRAGMA hard_heap_limit = {LARGEST_HEAP_BYTES}")
        self._columns: dict[str, Columns] = {}
        self._unreadable: set[tuple[str, str]] = set()
        self._unit_columns: dict[tuple[str, str], str] = {}
        self._refusals: list[str] = []
        self._db.create_function("refuse", 1, self._stop_at_unreadable)
        # SQLite's own functions know the letter case of ASCII alone, add in binary, and take any text for 0.
        self._db.create_collation("CASELESS", _compare_caseless)
        self._db.create_function("like", 2, _like_caseless, deterministic=True)
        self._db.create_function("lower", 1, lambda text: text.lower() if isinstance(text, str) else text)
        self._db.create_function("upper", 1, lambda text: text.upper() if isinstance(text, str) else text)
        for name in ("sum", "total", "avg"):
            self._db.create_window_function(name, 1, partial(_ExactSum, name, self._refusals))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def __contains__(self, table: str) -> bool:
        return table in self._columns

    def add(
        self, name: str, columns: Columns, rows: Iterable[Sequence[Value]], unit_columns: dict[str, str] | None = None
    ) -> None:
        """Add a table. `unit_columns` names, for each column of mixed units, the column that has each row's unit."""
        stored = [[cell.as_blob() if isinstance(cell, Unreadable) else cell for cell in row] for row in rows]
        declared = []
        for at, (column, kind) in enumerate(columns):
            cells = [row[at] for row in stored]
            collation = "NOCASE" if all(cell.isascii() for cell in cells if isinstance(cell, str)) else "CASELESS"
            declared.append(f"{_quoted_name(column)} {kind} COLLATE {collation}")
            if any(isinstance(cell, bytes) for cell in cells):
                self._unreadable.add((name, column))
        table = _quoted_name(f"{name} cells")
        self._db.execute(f"CREATE TABLE {table} ({', '.join(declared)})")
        self._db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", stored)
        self._columns[name] = columns
        self._unit_columns |= {(name, column): units for column, units in (unit_columns or {}).items()}
        self._define_view(name, "")

    def query(self, sql: str, most_rows: int = MOST_ROWS) -> QueryResult:
        """The result of one SELECT. Raises QueryError if it fails, and Refusal if the result would mislead."""
        sql = _TOKEN.sub(self._rewritten_token, sql)
        deadline = time.thread_time() + LONGEST_QUERY_SECONDS
        for table in {table for table, _ in self._unreadable}:
            self._define_view(table, sql)
        result = self._run(sql, most_rows, deadline)
        for table, column in sorted(result.read & self._unit_columns.keys()):
            if not _only_lists(sql, column):
                self._check_units(sql, table, column, deadline)
        return result

    def _rewritten_token(self, token: re.Match[str]) -> str:
        """A token of a query as SQLite should get it: 'now' as the run's date, and a quoted name in backticks."""
        if token["today"] is not None:
            return f"'{self._today}'"
        if token["zone"]:  # The tables' times are local already.
            return "'+0 days'"
        # SQLite takes an unknown name in double quotes for a string, but not one in backticks.
        return token[0] if token["name"] is None else _quoted_name(token["name"].replace('""', '"'))

    def _check_units(self, sql: str, table: str, column: str, deadline: float) -> None:
        """Raise Refusal if a query mixes a column's units: if running it for each unit apart gives other rows."""

        def rows_where(condition: str) -> Counter[tuple[Value, ...]]:
            self._define_view(table, sql, condition)
            return Counter(self._run(sql, MOST_COMPARED_ROWS, deadline).rows)

        unit_column = self._unit_columns[table, column]
        quoted = _quoted_name(unit_column)
        listing = f"SELECT DISTINCT {quoted}, quote({quoted}) FROM {_quoted_name(table)}"
        units = dict(self._db.execute(listing).fetchall())
        try:
            of_no_rows = rows_where("0")
            apart = [rows_where(f"{quoted} IS {literal}") - of_no_rows for literal in units.values()]
            is_sound = rows_where("1") - of_no_rows == sum(apart, Counter())
        finally:
            self._define_view(table, sql)
        if not is_sound:
            names = " and ".join(sorted(unit or "amounts with no unit" for unit in units))
            advice = f"Group by {unit_column}, or keep to one."
            raise Refusal(f"{column} in {table} mixes {names}, which can't be added or compared. {advice}")

    def _define_view(self, table: str, sql: str, condition: str = "1") -> None:
        """Make a table's view of the rows that meet the condition, refusing unreadable cells that `sql` uses."""
        shown = []
        for column, kind in self._columns[table]:
            name = _quoted_name(column)
            is_checked = (table, column) in self._unreadable and not _only_lists(sql, column)
            checked = f"CAST(iif(typeof({name}) = 'blob', refuse({name}), {name}) AS {kind}) AS {name}"
            shown.append(checked if is_checked else name)
        select = f"SELECT {', '.join(shown)} FROM {_quoted_name(f'{table} cells')} WHERE {condition}"
        self._db.execute(f"DROP VIEW IF EXISTS {_quoted_name(table)}")
        self._db.execute(f"CREATE VIEW {_quoted_name(table)} AS {select}")

    def _run(self, sql: str, most_rows: int, deadline: float) -> QueryResult:
        """Execute a query with reading rights only, until `deadline` in this thread's processor time."""
        read: set[tuple[str, str]] = set()
        self._refusals.clear()
        self._db.set_authorizer(partial(self._authorize, read))
        self._db.set_progress_handler(lambda: time.thread_time() > deadline, 1000)
        usual_limit = self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LARGEST_VALUE_BYTES)
        try:
            with closing(self._db.execute(sql)) as cursor:
                if not cursor.description:
                    raise QueryError("There is no query. Write one SELECT.")
                columns, rows = [column[0] for column in cursor.description], cursor.fetchmany(most_rows + 1)
        except (sqlite3.Error, ValueError, MemoryError) as error:
            raise Refusal(self._refusals[0]) if self._refusals else _error_for_a_model(str(error)) from None
        finally:
            self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, usual_limit)
            self._db.set_progress_handler(None, 0)
            self._db.set_authorizer(None)
        read -= {(table, "") for table, column in read if column}
        return QueryResult(columns, [tuple(map(_tidied, row)) for row in rows[:most_rows]], len(rows) > most_rows, read)

    def _authorize(self, read: set[tuple[str, str]], action: int, *about: str | None) -> int:
        """Tell SQLite to allow only selecting from our tables, and harmless functions. Notes columns in `read`."""
        table, name, _, view = about
        if view in self._columns:
            read.add((view, ""))
        if action == sqlite3.SQLITE_READ and table in self._columns:
            read.add((table, name or ""))
        is_reading = action == sqlite3.SQLITE_READ and (table in self._columns or view in self._columns or not name)
        is_harmless = action == sqlite3.SQLITE_FUNCTION and (name in _FUNCTIONS or (view and name == "refuse"))
        is_selecting = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE)
        return sqlite3.SQLITE_OK if is_reading or is_harmless or is_selecting else sqlite3.SQLITE_DENY

    def _stop_at_unreadable(self, cell: bytes) -> None:
        self._refusals.append(cell.decode().rpartition("\0")[2])
        raise ValueError


class _ExactSum:
    """SQLite's sum(), total() or avg() in decimal arithmetic. SQLite calls the methods by these names."""

    def __init__(self, function: str, refusals: list[str]) -> None:
        self._function, self._refusals = function, refusals
        self._sum, self._count = Decimal(), 0

    def step(self, value: Value, direction: int = 1) -> None:
        """Add a row's value, or with direction -1 take it out. Text that is no number stops the query."""
        if value is None:
            return
        try:
            self._sum += direction * Decimal(str(value))
        except InvalidOperation:
            self._refusals.append(f"“{str(value)[:60]}” is not a number, so {self._function}() can't take it.")
            raise
        self._count += direction

    def inverse(self, value: Value) -> None:
        self.step(value, -1)

    def value(self) -> Any:
        if not self._count:
            return 0.0 if self._function == "total" else None
        return float(self._sum / self._count if self._function == "avg" else self._sum)

    finalize = value


@cache
def sql_name(text: str) -> str:
    """The text in snake case, as a name that needs no quotes. Empty for a text with no letter or digit."""
    name = "_".join(re.findall(r"[^\W_]+", text.lower()))
    if name[:1].isdigit() or name.startswith("sqlite"):
        return f"_{name}"
    if not name.replace("_", "").isalpha():
        return name
    with closing(sqlite3.connect(":memory:")) as db, suppress(sqlite3.Error):  # SQLite refuses or misreads a keyword.
        if not db.execute(f"SELECT {name} != 7 FROM (SELECT 7 AS {name}) AS {name}").fetchone()[0]:
            return name
    return f"{name}_"


def _quoted_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _only_lists(sql: str, column: str) -> bool:
    """Whether a query at most shows the column's cells, and neither computes, filters nor sorts by them."""
    listing = _LISTING.fullmatch(sql)
    return bool(listing and column.lower() not in listing[1].lower() and not _UNNAMED_USE.search(listing[1]))


def _error_for_a_model(error: str) -> QueryError:
    if error in ("interrupted", ""):
        return QueryError("The query takes too much time or memory. Write a simpler one.")
    is_denied = error in ("not authorized", "authorization denied") or error.startswith("cannot modify")
    return QueryError("not authorized: the tables can only be read, with SELECT." if is_denied else error)


def _tidied(value: Value | bytes) -> Value:
    """A result's value without the noise of binary fractions. A whole number is an int."""
    if not isinstance(value, float):
        return value.decode(errors="replace").partition("\0")[0] if isinstance(value, bytes) else value
    value = round(value, 2) if abs(value - round(value, 2)) < _FLOAT_NOISE else float(f"{value:.15g}")
    return int(value) if value.is_integer() else value


def _compare_caseless(left: str, right: str) -> int:
    left, right = left.casefold(), right.casefold()
    return (left > right) - (left < right)


def _like_caseless(pattern: Value, text: Value) -> bool | None:
    if pattern is None or text is None:
        return None
    return bool(_like_pattern(str(pattern)).match(str(_tidied(text)).casefold()))


@lru_cache(64)
def _like_pattern(pattern: str) -> re.Pattern[str]:
    wildcards = str.maketrans({"%": "*", "_": "?", "*": "[*]", "?": "[?]", "[": "[[]"})
    return re.compile(fnmatch.translate(pattern.casefold().translate(wildcards)))
