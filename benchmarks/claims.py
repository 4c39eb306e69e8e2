"""How well `is_supported` tells supported claims from unsupported ones.

python -m benchmarks.claims everyday|ragtruth|summedits|wice|expertqa [--split dev|test|reserved] [--sample N]
"""

import argparse
import random
import time
from statistics import mean

from agents.runner.catalog import load_settings
from benchmarks.common import SHARED, print_table, read_rows, scratch_home
from tools.evidence.claims import is_supported
from tools.model.client import Model

SEED = 7


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["everyday", "ragtruth", "summedits", "wice", "expertqa"])
    parser.add_argument("--split", choices=["dev", "test", "reserved"], default="test")
    parser.add_argument("--sample", type=int, help="how many rows; all by default")
    options = parser.parse_args()

    if options.set == "everyday":
        rows = read_rows(SHARED / "data/everyday/claims.jsonl")
    elif options.split == "reserved":
        rows = read_rows(SHARED / "data/reserved/faithfulness/claims.jsonl")
    else:
        rows = [row for row in read_rows(SHARED / "data/faithfulness/claims.jsonl") if row["split"] == options.split]
    rows = [row for row in rows if row.get("origin", "everyday").startswith(options.set)]
    random.Random(SEED).shuffle(rows)
    rows = rows[: options.sample]
    with scratch_home():
        started, model = time.monotonic(), Model("", load_settings(), private=True)
        verdicts = [(row["supported"], is_supported(row["claim"], row["source"], model)) for row in rows]
    false, true = ([verdict for label, verdict in verdicts if label == wanted] for wanted in (False, True))
    print_table(
        [
            ["set", "false rejected", "true kept", "tokens a claim", "seconds a claim", "failed calls"],
            [
                options.set,
                f"{false.count(False)}/{len(false)} ({1 - mean(false):.0%})",
                f"{sum(true)}/{len(true)} ({mean(true):.0%})",
                model.usage.tokens // len(rows),
                f"{(time.monotonic() - started) / len(rows):.1f}",
                len(model.failures),
            ],
        ]
    )


if __name__ == "__main__":
    main()
