"""The tables in the index of documents. A table is the rows of one file that share a heading and a header."""

import json
from collections.abc import Collection

from memory.database import connection
from memory.documents import StoredPassage

_TELLING_COLUMNS = 12  # with their number and the last one, these tell two headers apart
_PATHS = ", ".join(f"'$[{at}][0]'" for at in [*range(_TELLING_COLUMNS), "#-1"])
_HEADER = f"json_array_length({{0}}) || json_extract({{0}}, {_PATHS})"


def first_rows(documents: Collection[int]) -> list[tuple[StoredPassage, int]]:
    """Each table's first row and its number of rows, in the order of paths and then of each file."""
    query = f"""SELECT min(passages.id), path, page, heading, text, table_row, count(*)
                FROM passages JOIN documents ON documents.id = document
                WHERE document IN (SELECT value FROM json_each(?)) AND table_row IS NOT NULL
                GROUP BY document, heading, {_HEADER.format("table_row")} ORDER BY path, 1"""
    return [(StoredPassage(*row[:-1]), row[-1]) for row in connection().execute(query, [json.dumps(list(documents))])]


def rows_with(first: StoredPassage) -> dict[int, list[str]]:
    """The cells of every row of that row's table, by passage."""
    query = f"""SELECT passages.id, table_row FROM passages JOIN documents ON documents.id = document
                WHERE path = ?1 AND heading = ?2 AND {_HEADER.format("table_row")} = {_HEADER.format("?3")}
                ORDER BY passages.id"""
    rows = connection().execute(query, [first.path, first.heading, first.table_row])
    return {passage: [value for _, value in json.loads(cells)] for passage, cells in rows}
