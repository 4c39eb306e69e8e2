"""Keeps what the models said, so that a sweep pays only for the questions that a new value brings."""

import hashlib
import pickle
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from tools.model.ollama import Ollama
from tools.model.provider import Reply, Request
from tools.model.small.encoder import Encoder


class Recording:
    """Results by their question, in an SQLite file that several processes may share."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._lock = db, threading.Lock()
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = OFF")
        db.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, result BLOB)")

    def results(self, asker: str, questions: Sequence[Any], compute: Callable[[list[Any]], Any]) -> list[Any]:
        """Each question's result. Only those that are not yet kept go to `compute`."""
        keys = [hashlib.blake2b(repr((asker, question)).encode(), digest_size=16).digest() for question in questions]
        with self._lock:
            rows = [self._db.execute("SELECT * FROM results WHERE key = ?", [key]).fetchone() for key in keys]
        kept = dict(filter(None, rows))
        if new := {key: question for key, question in zip(keys, questions, strict=True) if key not in kept}:
            computed = dict(zip(new, map(pickle.dumps, compute(list(new.values()))), strict=True))
            with self._lock, self._db:
                self._db.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", computed.items())
            kept |= computed
        return [pickle.loads(kept[key]) for key in keys]


@contextmanager
def replayed_models(file: Path) -> Iterator[None]:
    """Answers from that file whatever the chat model or a small model was asked before, in this process."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file, timeout=60, check_same_thread=False)) as db, ExitStack() as stack:
        recording, really_complete, really_open = Recording(db), Ollama.complete, Encoder.__init__

        def complete(chat: Ollama, request: Request) -> Reply:
            silent = replace(request, on_text=None)
            [reply] = recording.results(chat.name, [silent], lambda _: [really_complete(chat, silent)])
            streamed: Reply = replace(reply, text="")
            streamed.add(reply.text, request)
            return streamed

        def open_encoder(encoder: Encoder, folder: Path) -> None:
            really_open(encoder, folder)
            for method, joined in (("logits", np.array), ("features", np.array), ("embed", np.array), ("spans", list)):
                setattr(encoder, method, replaying(f"{folder.name} {method}", getattr(encoder, method), joined))

        def replaying(asker: str, compute: Callable[[Any], Any], joined: Callable[[Any], Any]) -> Callable[[Any], Any]:
            return lambda texts: joined(recording.results(asker, texts, compute)) if len(texts) else compute(texts)

        stack.enter_context(mock.patch.object(Ollama, "complete", complete))
        stack.enter_context(mock.patch.object(Encoder, "__init__", open_encoder))
        yield
