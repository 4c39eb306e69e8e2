"""Scores a measure with one threshold after another at other values."""

import importlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from benchmarks.common import SHARED

SOURCE_PACKAGES = ("agents.", "tools.", "memory.", "daybreak.")


@dataclass(frozen=True)
class Measure:
    """A score on labelled rows, where more is better, and the thresholds that it sets."""

    score: Callable[[], float]
    candidates: Mapping[str, Sequence[object]]
    """By a threshold's dotted name, the other values to try. The outermost should be far enough to do harm."""
    noise: float = 0
    """The lead that another value needs to count as better, such as the worth of one row."""


@dataclass(frozen=True)
class Sweep:
    """One threshold's score at the value in use, and at each other value."""

    name: str
    value: object
    score: float
    others: list[tuple[object, float]]
    noise: float

    @property
    def verdict(self) -> str:
        """Whether the value is beaten by another, set since some do worse and none better, or untested."""
        scores = [score for _, score in self.others]
        if max(scores) > self.score + self.noise:
            return "beaten"
        return "set" if min(scores) < self.score else "untested"


def sweeps(measure: Measure, names: Sequence[str]) -> Iterator[Sweep]:
    score = measure.score()
    for name in names:
        others = []
        for value in measure.candidates[name]:
            with threshold_at(name, value):
                others.append((value, measure.score()))
        yield Sweep(name, value_of(name), score, others, measure.noise)


def value_of(name: str) -> object:
    module, _, constant = name.rpartition(".")
    return getattr(importlib.import_module(module), constant)


@contextmanager
def threshold_at(name: str, value: object) -> Iterator[None]:
    """Gives the constant that value, also in the modules that have imported it by name."""
    usual, constant = value_of(name), name.rpartition(".")[2]
    with ExitStack() as stack:
        for module_name, module in list(sys.modules.items()):
            if module_name.startswith(SOURCE_PACKAGES) and vars(module).get(constant, stack) is usual:
                stack.enter_context(mock.patch.object(module, constant, value))
        yield


def people() -> list[Path]:
    """The folders of the labelled people: the two shared ones, and any that MORE_PEOPLE lists like a PATH."""
    more = filter(None, os.environ.get("MORE_PEOPLE", "").split(os.pathsep))
    return [SHARED / "data/everyday", SHARED / "data/untidy", *map(Path, more)]
