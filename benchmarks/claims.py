"""How well `is_supported` tells supported claims from unsupported ones, on publicly labelled rows. Needs no model."""

import argparse
import time
from collections.abc import Sequence
from statistics import mean

from benchmarks.common import SHARED, print_table, read_rows
from tools.evidence.claims import ENOUGH_GROUNDING, is_supported, support

TARGETS = {"ragtruth": "rejects ≥ 90%, keeps ≥ 55%", "summedits": "balanced ≥ 60%", "wice": "", "expertqa": ""}


def rates(labels: Sequence[bool], verdicts: Sequence[bool]) -> list[str]:
    """Unsupported claims rejected, supported claims kept, and the mean of the two."""
    rejected = mean(not verdict for label, verdict in zip(labels, verdicts, strict=True) if not label)
    kept = mean(verdict for label, verdict in zip(labels, verdicts, strict=True) if label)
    return [f"{share:.1%}" for share in (rejected, kept, (rejected + kept) / 2)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--sweep", action="store_true", help="show other thresholds than the product's too")
    options = parser.parse_args()

    rows = [row for row in read_rows(SHARED / "data/faithfulness/claims.jsonl") if row["split"] == options.split]
    table: list[list[object]] = [["set", "rows", "threshold", "rejected", "kept", "balanced", "target"]]
    started = time.perf_counter()
    for name, target in TARGETS.items():
        chosen = [row for row in rows if row["origin"].startswith(name)]
        labels = [row["supported"] for row in chosen]
        verdicts = [is_supported(row["claim"], row["source"]) for row in chosen]
        table.append([name, len(chosen), ENOUGH_GROUNDING, *rates(labels, verdicts), target])
        if options.sweep and target:
            scores = [support(row["claim"], row["source"]) for row in chosen]
            for threshold in (percent / 100 for percent in range(60, 71)):
                table.append(["", "", threshold, *rates(labels, [score >= threshold for score in scores]), ""])
    print_table(table)
    if not options.sweep:
        print(f"\n{1000 * (time.perf_counter() - started) / len(rows):.1f} ms a claim, reading its source included")


if __name__ == "__main__":
    main()
