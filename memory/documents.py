"""The index of the user's documents. A table in it is the rows of one file that share a heading and a header."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from memory.database import connection, transaction, write

VECTORS_AT_ONCE = 4096
_AMONG = "IN (SELECT value FROM json_each(?))"
_PASSAGES = """SELECT passages.id, path, page, heading, text, table_row
               FROM passages JOIN documents ON documents.id = document"""
_COMPARED_COLUMNS = 12  # with their number and the last one, these tell two headers apart
_PATHS = ", ".join(f"'$[{at}][0]'" for at in [*range(_COMPARED_COLUMNS), "#-1"])
_HEADER = f"json_array_length({{0}}) || json_extract({{0}}, {_PATHS})"


@dataclass(frozen=True)
class IndexedFile:
    id: int
    path: str
    stamp: str  # This and the digest tell whether it changed.
    digest: str
    problem: str  # why it was not all read
    embedder: str | None


@dataclass(frozen=True)
class NewPassage:
    page: int
    heading: str
    text: str
    table_row: str | None  # the JSON of a row's (header, value) pairs; None for prose
    terms: str


@dataclass(frozen=True)
class StoredPassage:
    id: int
    path: str
    page: int
    heading: str
    text: str
    table_row: str | None


def known() -> dict[str, IndexedFile]:
    """Every file in the index, by its path."""
    return {row["path"]: IndexedFile(*row) for row in connection().execute("SELECT * FROM documents")}


def store(path: str, stamp: str, digest: str, problem: str, passages: Iterable[NewPassage]) -> None:
    """Store a file and its passages in place of what was kept for its path. An unchanged passage keeps its vector."""
    with transaction() as db:
        query = """SELECT heading, text, vector, embedder
                   FROM documents JOIN passages ON passages.document = documents.id
                   JOIN passage_vectors ON passage = passages.id WHERE path = ?"""
        old = db.execute(query, [path]).fetchall()
        kept = {(row["heading"], row["text"]): row["vector"] for row in old}
        db.execute("DELETE FROM documents WHERE path = ?", [path])
        file = [path, stamp, digest, problem, old[0]["embedder"] if old else None]
        document = db.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)", file).lastrowid
        for new in passages:
            values = [document, new.page, new.heading, new.text, new.table_row]
            passage = db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", values).lastrowid
            db.execute("INSERT INTO passage_terms (rowid, terms) VALUES (?, ?)", [passage, new.terms])
            if vector := kept.get((new.heading, new.text)):
                db.execute("INSERT INTO passage_vectors VALUES (?, ?, ?)", [passage, document, vector])


def restamp(document: int, stamp: str) -> None:
    write("UPDATE documents SET stamp = ? WHERE id = ?", [stamp, document])


def remove(documents: Collection[int]) -> None:
    if documents:
        write(f"DELETE FROM documents WHERE id {_AMONG}", [_json_list(documents)])


def clear() -> None:
    """Delete the whole index, leaving none of its words in the database."""
    with transaction() as db:
        db.execute("DELETE FROM documents")
        # FTS5 only marks a row's words as deleted.
        db.execute("INSERT INTO passage_terms (passage_terms) VALUES ('rebuild')")


def set_embedder(documents: Collection[int], embedder: str) -> None:
    """Drop these documents' vectors, and note that `embedder` is the model that makes their new ones."""
    if documents:
        with transaction() as db:
            db.execute(f"DELETE FROM passage_vectors WHERE document {_AMONG}", [_json_list(documents)])
            db.execute(f"UPDATE documents SET embedder = ? WHERE id {_AMONG}", [embedder, _json_list(documents)])


def without_vector(documents: Collection[int]) -> list[int]:
    """The ids of these documents' passages that need a vector. A table's rows are found by words alone."""
    query = f"""SELECT id FROM passages WHERE document {_AMONG} AND table_row IS NULL
                EXCEPT SELECT passage FROM passage_vectors WHERE document {_AMONG}"""
    return [row[0] for row in connection().execute(query, [_json_list(documents)] * 2)]


def save_vectors(by_passage_id: Iterable[tuple[int, bytes]]) -> None:
    with transaction() as db:
        query = "INSERT OR REPLACE INTO passage_vectors SELECT id, document, ?2 FROM passages WHERE id = ?1"
        db.executemany(query, by_passage_id)


def vectors(documents: Collection[int]) -> Iterator[tuple[list[int], bytes]]:
    """These documents' vectors in batches: each batch's passage ids, and their vectors' bytes end to end."""
    query = f"SELECT passage, vector FROM passage_vectors WHERE document {_AMONG}"
    cursor = connection().execute(query, [_json_list(documents)])
    while rows := cursor.fetchmany(VECTORS_AT_ONCE):
        yield [row[0] for row in rows], b"".join(row[1] for row in rows)


def matching(terms: Sequence[str], documents: Collection[int], limit: int, *, rows: bool) -> list[int]:
    """The ids of the table rows, or else of the prose passages, that have any of the terms, best first by BM25."""
    if not terms:
        return []
    query = f"""SELECT passages.id FROM passage_terms CROSS JOIN passages ON passages.id = passage_terms.rowid
                WHERE passage_terms MATCH ? AND document {_AMONG} AND (table_row IS NOT NULL) = ?
                ORDER BY rank LIMIT ?"""
    any_term = " OR ".join('"' + term.replace('"', '""') + '"' for term in terms)
    return [row[0] for row in connection().execute(query, [any_term, _json_list(documents), rows, limit])]


def terms_starting_with(letter: str) -> list[str]:
    db = connection()
    db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.known_terms USING fts5vocab(main, passage_terms, row)")
    query = "SELECT term FROM known_terms WHERE term >= ? AND term < ?"
    return [row[0] for row in db.execute(query, [letter, chr(ord(letter) + 1)])]


def passages(ids: Sequence[int]) -> list[StoredPassage]:
    rows = connection().execute(f"{_PASSAGES} WHERE passages.id {_AMONG}", [_json_list(ids)])
    found = {row["id"]: StoredPassage(*row) for row in rows}
    return [found[passage] for passage in ids if passage in found]


def of_file(path: str) -> list[StoredPassage]:
    rows = connection().execute(f"{_PASSAGES} WHERE path = ? ORDER BY passages.id", [path])
    return [StoredPassage(*row) for row in rows]


def first_table_rows(documents: Collection[int]) -> list[tuple[StoredPassage, int]]:
    """Each table's first row and its number of rows, in the order of paths and then of each file."""
    query = f"""SELECT min(passages.id), path, page, heading, text, table_row, count(*)
                FROM passages JOIN documents ON documents.id = document
                WHERE document {_AMONG} AND table_row IS NOT NULL
                GROUP BY document, heading, {_HEADER.format("table_row")} ORDER BY path, 1"""
    return [(StoredPassage(*row[:-1]), row[-1]) for row in connection().execute(query, [_json_list(documents)])]


def table_cells(first: StoredPassage) -> dict[int, list[str]]:
    """The cells of each row, by passage id, of the table that `first` is a row of."""
    query = f"""SELECT passages.id, table_row FROM passages JOIN documents ON documents.id = document
                WHERE path = ?1 AND heading = ?2 AND {_HEADER.format("table_row")} = {_HEADER.format("?3")}
                ORDER BY passages.id"""
    rows = connection().execute(query, [first.path, first.heading, first.table_row])
    return {passage: [value for _, value in json.loads(cells)] for passage, cells in rows}


def _json_list(ids: Collection[int]) -> str:
    return json.dumps(list(ids))
