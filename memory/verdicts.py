"""What a model said to a question, by a hash of both. No text of the question is kept."""

import json
from typing import Any

from memory.database import connection, decoding, transaction, write

MOST_VERDICTS = 50_000


@decoding()
def load(key: bytes) -> Any:
    row = connection().execute("SELECT verdict FROM verdicts WHERE key = ?", [key]).fetchone()
    return json.loads(row[0]) if row else None


def save(key: bytes, verdict: object) -> None:
    with transaction() as db:
        db.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", [key, json.dumps(verdict)])
        db.execute("DELETE FROM verdicts WHERE rowid <= (SELECT max(rowid) FROM verdicts) - ?", [MOST_VERDICTS])


def clear() -> None:
    write("DELETE FROM verdicts")
