"""Fits the classifier that shortlists the assistant's tools, or scores it. No chat model is used.

python -m benchmarks.assistant_shortlist fit
python -m benchmarks.assistant_shortlist score REQUESTS.jsonl
"""

import argparse
import zlib
from pathlib import Path
from statistics import fmean

import numpy as np

from agents.ask.guide.choosing import OPENING_TOKENS
from agents.ask.guide.classifier import WEIGHTS, examples_by_kind, features, likely_calls
from benchmarks.common import print_table, read_rows
from tools.model.client import Model
from tools.model.small.catalog import READER
from tools.model.small.encoder import load
from tools.model.tokens import clip
from tools.settings import read_settings

RIDGE_PENALTY = 30.0


def checksum_of_examples() -> int:
    return zlib.crc32(repr(examples_by_kind()).encode())


def fit() -> None:
    """Write a ridge regression's weights, with what a test needs to see that they still suit the examples."""
    examples = examples_by_kind()
    rows = features([request for requests in examples.values() for request in requests], load(READER.folder))
    labels = np.repeat(np.eye(len(examples)), list(map(len, examples.values())), axis=0)
    centred = rows - rows.mean(axis=0)
    penalised = centred @ centred.T + RIDGE_PENALTY * np.eye(len(rows))
    slopes = centred.T @ np.linalg.solve(penalised, labels - labels.mean(axis=0))
    biases = labels.mean(axis=0) - rows.mean(axis=0) @ slopes
    np.savez_compressed(
        WEIGHTS,
        kinds=list(examples),
        slopes=slopes.astype(np.float32),
        biases=biases.astype(np.float32),
        checksum_of_examples=checksum_of_examples(),
        scores_of_first_examples=(rows @ slopes + biases)[labels.argmax(axis=0)],
    )
    print(f"Fitted {len(rows)} examples of {len(examples)} kinds. Written to {WEIGHTS}")


def score(requests: Path) -> None:
    """Print totals alone, so that the requests stay unseen."""
    model, rows = Model("", read_settings(), private=True), read_rows(requests)
    tools = {kind.partition(" ")[0] for kind in examples_by_kind()}
    offered = [[call.name for call in likely_calls(clip(row["request"], OPENING_TOKENS), tools, model)] for row in rows]
    first = sum(row["tool"] == names[0] for row, names in zip(rows, offered, strict=True))
    listed = sum(row["tool"] in names for row, names in zip(rows, offered, strict=True))
    print_table(
        [
            ["requests", "right tool first", "right tool on the shortlist", "the shortlist's mean length"],
            [len(rows), first, listed, f"{fmean(map(len, offered)):.2f}"],
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("fit")
    commands.add_parser("score").add_argument("requests", type=Path, help='JSON lines with "request" and "tool"')
    options = parser.parse_args()
    if not READER.is_fetched:
        parser.error("The small models are missing. Run `daybreak start`.")
    if options.command == "fit":
        fit()
    else:
        score(options.requests)


if __name__ == "__main__":
    main()
