"""Scores each tuned threshold at its value and at others, and fails unless the data sets every one.

python -m benchmarks.thresholds [AREA]... [--only TEXT] [--recording FILE]
"""

import argparse
import importlib
import sys
from collections import Counter
from pathlib import Path

from benchmarks.thresholds import AREAS
from benchmarks.thresholds.replay import replayed_models
from benchmarks.thresholds.sweep import sweeps
from tools.model.small.catalog import cache_folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"{', '.join(AREAS)}; all by default")
    parser.add_argument("--only", default="", metavar="TEXT", help="only thresholds or measures with that in the name")
    recording = cache_folder() / "recorded-replies.db"
    parser.add_argument("--recording", type=Path, default=recording, help="delete it when a model's weights change")
    options = parser.parse_args()
    if unknown := set(options.areas) - set(AREAS):
        parser.error(f"There is no area {unknown.pop()}.")

    verdicts = Counter[str]()
    with replayed_models(options.recording):
        for area in options.areas or AREAS:
            for measure in importlib.import_module(f"benchmarks.thresholds.{area}").MEASURES:
                names = [name for name in measure.candidates if options.only in f"{measure.score.__name__} {name}"]
                if names:
                    print(f"\n{area}, {measure.score.__name__}: {measure.score.__doc__.splitlines()[0]}", flush=True)
                for sweep in sweeps(measure, names) if names else ():
                    others = "; ".join(f"{value}: {score:.4g}" for value, score in sweep.others)
                    print(f"{sweep.verdict:8} {sweep.name} = {sweep.value}: {sweep.score:.4g} ({others})", flush=True)
                    verdicts[sweep.verdict] += 1
    print("\n" + ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()))
    sys.exit(set(verdicts) != {"set"})


if __name__ == "__main__":
    main()
