"""A cache of vectors, keyed by a hash of model and text."""

from collections.abc import Iterable

from memory.database import connection, transaction, write

MOST_VECTORS = 15_000  # about 30 MB with MiniLM


def load(keys: Iterable[bytes]) -> dict[bytes, bytes]:
    db = connection()
    return {key: row[0] for key in keys for row in db.execute("SELECT vector FROM embeddings WHERE key = ?", [key])}


def save(vectors: dict[bytes, bytes]) -> None:
    with transaction() as db:
        db.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?)", vectors.items())
        db.execute("DELETE FROM embeddings WHERE rowid <= (SELECT max(rowid) FROM embeddings) - ?", [MOST_VECTORS])


def clear() -> None:
    write("DELETE FROM embeddings")
