"""The thresholds of the assistant."""

from benchmarks.thresholds.sweep import Measure

MEASURES: list[Measure] = []
FIXED: dict[str, str] = {}
