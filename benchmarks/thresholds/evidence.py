"""The thresholds of the evidence."""

from benchmarks.thresholds.sweep import Measure

MEASURES: list[Measure] = []
FIXED: dict[str, str] = {}
