"""The typed state that each stage of a research run leaves, and the journal that saves and restores it."""

import hashlib
from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel

from memory import research_runs
from memory.database import transaction
from tools.run import Run


class Request(BaseModel):
    question: str
    sources: list[str]
    depth: int
    max_results: int


class Plan(BaseModel):
    queries: list[str]


class Result(BaseModel):
    title: str
    url: str
    snippet: str
    source: str
    origin: str
    published: datetime | None
    text: str
    publisher: str


class Results(BaseModel):
    queries: list[str]
    hits: list[Result]
    states: dict[str, str]
    """For each source: found, empty, blocked or failed."""
    warnings: list[str]


class Fetched(BaseModel):
    url: str
    title: str
    site: str
    published: datetime | None
    text: str
    in_full: bool
    """False where only the search engine's excerpt could be had."""


class Documents(BaseModel):
    pages: list[Fetched]
    unread: dict[str, str]
    """Why each of these addresses could not be read."""


State = TypeVar("State", bound=BaseModel)


class Journal:
    """Runs each stage once. After an interruption, the same request picks up the stages that were finished."""

    def __init__(self, run: Run, request: Request) -> None:
        self._run = run
        self._key = hashlib.sha256(f"{run.agent} {run.model.off} {request.model_dump_json()}".encode()).hexdigest()
        earlier = research_runs.unfinished(self._key)
        self._saved = research_runs.stages(earlier) if earlier not in (None, run.id) and earlier else {}
        if self._saved:
            run.hint(f"Resumed run {earlier}, which was cut short after its stage “{list(self._saved)[-1]}”.")
        with transaction():
            for name, state in self._saved.items():
                research_runs.save(run.id, self._key, name, state)

    def stage(self, name: str, kind: type[State], work: Callable[[], State]) -> State:
        if name in self._saved:
            return kind.model_validate_json(self._saved[name])
        state = work()
        research_runs.save(self._run.id, self._key, name, state.model_dump_json())
        return state
