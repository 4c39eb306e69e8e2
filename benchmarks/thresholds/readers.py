"""The thresholds of the readers."""

from benchmarks.thresholds.sweep import Measure

MEASURES: list[Measure] = []
FIXED: dict[str, str] = {}
