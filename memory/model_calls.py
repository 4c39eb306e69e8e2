"""What each run said to a model, and what came back."""

from dataclasses import dataclass

from memory.database import connection, write
from memory.secrets import redact, without_secrets

_COLUMNS = "model, prompt, reply, tokens_read, tokens_written, seconds, error"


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
    texts = [call.model, without_secrets(call.prompt), without_secrets(call.reply)]
    row = [run, *texts, call.tokens_read, call.tokens_written, call.seconds, call.error and redact(call.error)]
    write(f"INSERT INTO model_calls (run, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)


def of_run(run: int) -> list[ModelCall]:
    rows = connection().execute(f"SELECT {_COLUMNS} FROM model_calls WHERE run = ? ORDER BY id", [run])
    return [ModelCall(*row) for row in rows]
