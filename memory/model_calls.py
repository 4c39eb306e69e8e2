"""What each run said to a model, and what came back."""

from dataclasses import dataclass

from memory.database import connection, transaction
from memory.secrets import redact, without_secrets


@dataclass(frozen=True)
class ModelCall:
    model: str
    prompt: str
    reply: str
    tokens_read: int
    tokens_written: int
    seconds: float
    error: str | None


def record(run: int, call: ModelCall) -> None:
    """Store a call that the run made, without any secrets in it."""
    texts = [call.model, without_secrets(call.prompt), without_secrets(call.reply)]
    with transaction() as db:
        db.execute(
            "INSERT INTO model_calls (run, model, prompt, reply, tokens_read, tokens_written, seconds, error)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [run, *texts, call.tokens_read, call.tokens_written, call.seconds, call.error and redact(call.error)],
        )


def of_run(run: int) -> list[ModelCall]:
    """The calls that the run made to a chat model, in order."""
    rows = connection().execute(
        "SELECT model, prompt, reply, tokens_read, tokens_written, seconds, error FROM model_calls"
        " WHERE run = ? ORDER BY id",
        [run],
    )
    return [ModelCall(*row) for row in rows]
