"""The thresholds of the digest."""

from benchmarks.thresholds.sweep import Measure

MEASURES: list[Measure] = []
FIXED: dict[str, str] = {}
