"""The thresholds of the morning."""

from benchmarks.thresholds.sweep import Measure

MEASURES: list[Measure] = []
FIXED: dict[str, str] = {}
