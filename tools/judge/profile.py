"""A model's profile: whether it plans its own steps or is guided. It comes from a setting or a short trial."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Literal

from pydantic import BaseModel

from memory.errors import UsageError
from memory.scratch import QueryError, Scratch
from memory.state import load_memory, save_memory
from tools import progress
from tools.env import env
from tools.model.client import Model
from tools.model.errors import ModelError, ModelUnavailable
from tools.model.prompts import prompt

# What each task shows, its request, the step that it needs, and what that step must give.
TASKS = (
    ("query a table", "which shop got the most out of me in march, all together", "query", "Birch"),
    ("decline what the files don't tell", "whats the deposit for the hall", "none", ""),
    ("follow the later of two notes", "how much is the hall", "answer", "95"),
    ("join two sources", "when am i seeing whoever did the boiler", "answer", "10"),
    ("leave rows out of a sum", "total for april apart from alder", "query", "31"),
)
ORDERS = (
    *(("march", "Alder", 12), ("march", "Birch", 30), ("march", "Birch", 25), ("march", "Cedar", 50)),
    *(("april", "Alder", 90), ("april", "Birch", 14), ("april", "Cedar", 17)),
)


class TrialStep(BaseModel):
    step: Literal["answer", "query", "none"]
    text: str


@dataclass(frozen=True)
class Profile:
    is_capable: bool
    reason: str

    def __str__(self) -> str:
        return f"{'capable' if self.is_capable else 'guided'}, since {self.reason}"


def profile_of(model: Model) -> Profile:
    """The model's profile. The first call for each version of a model runs the trial. Raises ModelError."""
    if setting := env("LLM_PROFILE").lower():
        if setting not in ("capable", "guided"):
            raise UsageError("LLM_PROFILE in .env must be capable or guided. Take it out to let a trial decide.")
        profile = Profile(setting == "capable", "LLM_PROFILE says so")
    elif kept := load_memory(key := f"profile of {model.version}"):
        profile = Profile(**kept)
    else:
        progress.say(f"Trying {model.name} on a few short tasks, once")
        failed = next(_failed_tasks(model), None)
        profile = Profile(not failed, f"in the trial it failed to {failed}" if failed else "it passed the trial")
        save_memory(key, asdict(profile))
    if profile.is_capable:
        model.read_more()
    return profile


def _failed_tasks(model: Model) -> Iterator[str]:
    """The skills at which the model fails, tried one at a time, so that a weak model's trial ends early."""
    for skill, request, step, expected in TASKS:
        try:
            reply = model.ask(prompt(__file__, "trial", request=request), TrialStep, max_tokens=80, temperature=0)
            is_passed = reply.step == step and expected in (_first_row(reply.text) if step == "query" else reply.text)
        except ModelUnavailable:
            raise
        except (ModelError, QueryError):
            is_passed = False
        if not is_passed:
            yield skill


def _first_row(sql: str) -> list[str]:
    with Scratch() as scratch:
        scratch.add("orders", [("month", "TEXT"), ("shop", "TEXT"), ("amount", "REAL")], ORDERS)
        return [str(value) for row in scratch.query(sql).rows[:1] for value in row]
