"""The index of the user's documents: passages, their words and their vectors."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from memory.database import connection, transaction

VECTORS_AT_ONCE = 4096
_AMONG = "IN (SELECT value FROM json_each(?))"
_LONG = f"SELECT document FROM passages WHERE document {_AMONG} GROUP BY document HAVING count(table_row) > 500"
_PASSAGES = """SELECT passages.id, path, page, heading, text, table_row
               FROM passages JOIN documents ON documents.id = document"""


@dataclass(frozen=True)
class IndexedFile:
    id: int
    path: str
    stamp: str
    digest: str
    problem: str
    embedder: str | None


@dataclass(frozen=True)
class NewPassage:
    page: int
    heading: str
    text: str
    table_row: str | None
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
    return {row["path"]: IndexedFile(*row) for row in connection().execute("SELECT * FROM documents")}


def store(path: str, stamp: str, digest: str, problem: str, passages: Iterable[NewPassage]) -> None:
    """In place of what was kept for this path. A passage that reads as before keeps its vector."""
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
    with transaction() as db:
        db.execute("UPDATE documents SET stamp = ? WHERE id = ?", [stamp, document])


def remove(documents: Collection[int]) -> None:
    if documents:
        with transaction() as db:
            db.execute(f"DELETE FROM documents WHERE id {_AMONG}", [_listed(documents)])


def clear() -> None:
    with transaction() as db:
        db.execute("DELETE FROM documents")
        # FTS5 only marks a row's words as deleted.
        db.execute("INSERT INTO passage_terms (passage_terms) VALUES ('rebuild')")


def set_embedder(documents: Collection[int], embedder: str) -> None:
    """Drop these documents' vectors, to be made again by that model."""
    if documents:
        with transaction() as db:
            db.execute(f"DELETE FROM passage_vectors WHERE document {_AMONG}", [_listed(documents)])
            db.execute(f"UPDATE documents SET embedder = ? WHERE id {_AMONG}", [embedder, _listed(documents)])


def without_vector(documents: Collection[int]) -> list[int]:
    """Prose, and the rows of small tables. Those of a long one are found by their words."""
    query = f"""SELECT id FROM passages WHERE document {_AMONG} AND (table_row IS NULL OR document NOT IN ({_LONG}))
                EXCEPT SELECT passage FROM passage_vectors WHERE document {_AMONG}"""
    return [row[0] for row in connection().execute(query, [_listed(documents)] * 3)]


def save_vectors(vectors: Iterable[tuple[int, bytes]]) -> None:
    with transaction() as db:
        query = "INSERT OR REPLACE INTO passage_vectors SELECT id, document, ?2 FROM passages WHERE id = ?1"
        db.executemany(query, vectors)


def vectors(documents: Collection[int]) -> Iterator[tuple[list[int], bytes]]:
    """Batches of passages, with their vectors end to end."""
    query = f"SELECT passage, vector FROM passage_vectors WHERE document {_AMONG}"
    cursor = connection().execute(query, [_listed(documents)])
    while rows := cursor.fetchmany(VECTORS_AT_ONCE):
        yield [row[0] for row in rows], b"".join(row[1] for row in rows)


def matching(terms: Sequence[str], documents: Collection[int], limit: int, *, rows: bool) -> list[int]:
    """The table rows, or else the prose passages, with any of the terms, best first by BM25."""
    if not terms:
        return []
    query = f"""SELECT passages.id FROM passage_terms CROSS JOIN passages ON passages.id = passage_terms.rowid
                WHERE passage_terms MATCH ? AND document {_AMONG} AND (table_row IS NOT NULL) = ?
                ORDER BY rank LIMIT ?"""
    any_term = " OR ".join('"' + term.replace('"', '""') + '"' for term in terms)
    return [row[0] for row in connection().execute(query, [any_term, _listed(documents), rows, limit])]


def terms_from(letter: str) -> list[str]:
    """Those in the index that begin with it."""
    connection().execute(
        "CREATE VIRTUAL TABLE IF NOT EXISTS temp.known_terms USING fts5vocab(main, passage_terms, row)"
    )
    query = "SELECT term FROM known_terms WHERE term >= ? AND term < ?"
    return [row[0] for row in connection().execute(query, [letter, chr(ord(letter) + 1)])]


def passages(ids: Sequence[int]) -> list[StoredPassage]:
    """In the order asked for."""
    rows = connection().execute(f"{_PASSAGES} WHERE passages.id {_AMONG}", [_listed(ids)])
    found = {row["id"]: StoredPassage(*row) for row in rows}
    return [found[passage] for passage in ids if passage in found]


def of_file(path: str) -> list[StoredPassage]:
    """In the file's order."""
    rows = connection().execute(f"{_PASSAGES} WHERE path = ? ORDER BY passages.id", [path])
    return [StoredPassage(*row) for row in rows]


def _listed(ids: Collection[int]) -> str:
    return json.dumps(list(ids))
