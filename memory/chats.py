"""Chats, a turn a run, and the facts that the user asked to have remembered."""

from dataclasses import dataclass

from memory.database import connection, transaction, write


@dataclass(frozen=True)
class Chat:
    id: int
    turns: int
    last_used: str
    first_turn: str


def add_turn(chat: int, run: int, data: str) -> None:
    write("INSERT INTO chat_turns VALUES (?, ?, ?)", [run, chat, data])


def last_turns(chat: int, limit: int) -> list[str]:
    """The JSON of a chat's latest turns, oldest first."""
    rows = connection().execute("SELECT data FROM chat_turns WHERE chat = ? ORDER BY run DESC LIMIT ?", [chat, limit])
    return [row["data"] for row in rows][::-1]


def recent(limit: int) -> list[Chat]:
    """The chats that were used most recently, the latest first."""
    rows = connection().execute(
        """SELECT span.chat, turns, timestamp, first.data
           FROM (SELECT chat, count(*) turns, min(run) oldest, max(run) newest FROM chat_turns GROUP BY chat) span
           JOIN chat_turns first ON first.run = oldest JOIN interactions ON interactions.id = newest
           ORDER BY newest DESC LIMIT ?""",
        [limit],
    )
    return [Chat(*row) for row in rows]


def facts() -> list[str]:
    return [row["text"] for row in connection().execute("SELECT text FROM facts ORDER BY id DESC")]


def add_fact(text: str) -> None:
    write("INSERT OR REPLACE INTO facts (text) VALUES (?)", [text])


def remove_facts(texts: list[str]) -> None:
    with transaction() as db:
        db.executemany("DELETE FROM facts WHERE text = ?", [[text] for text in texts])


def runs_of(chat: int) -> list[int]:
    """The ids of a chat's runs, one a turn, oldest first."""
    return [row[0] for row in connection().execute("SELECT run FROM chat_turns WHERE chat = ? ORDER BY run", [chat])]
