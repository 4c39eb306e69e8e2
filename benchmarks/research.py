"""Research on a local Wikipedia corpus, beside one plain retrieval prompt with the same model and search engine.

python -m benchmarks.research [--sample 30 30 20] [--baseline 8] [--save FILE] [--minutes M] [--no-model] [--tuning]
"""

import argparse
import json
import random
import re
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from agents.research_report import AGENT
from agents.runner.catalog import load_settings
from benchmarks.common import SHARED, corpus_web, print_table, read_rows, scratch_home
from memory import research_runs
from tools.model.client import Model
from tools.web.search import web_search

WIKI = SHARED / "data" / "qa" / "wiki"
KINDS = ("single-hop", "multi-hop", "unanswerable")
SEED = 7
BASELINE_PROMPT = """Answer the question from the search results, in one sentence.
If they do not contain the answer, say NOT FOUND.

{results}

Question: {question}"""

Row = dict[str, Any]


@dataclass
class Trial:
    system: str
    id: str
    kind: str
    answer: str | None
    right: bool
    short_right: bool
    tokens: int
    seconds: float
    model_seconds: float
    quotes: int = 0
    verbatim: int = 0
    cited: int = 0
    fetched: int = 0


def sample(counts: list[int], *, tuning: bool) -> list[Row]:
    """Weights and thresholds were fitted on the even rows, so the odd rows are the test. Kinds take turns."""
    rows = read_rows(WIKI / "questions.jsonl")[0 if tuning else 1 :: 2]
    random.Random(SEED).shuffle(rows)
    by_kind = [[row for row in rows if row["kind"] == kind][:count] for kind, count in zip(KINDS, counts, strict=True)]
    return [group[at] for at in range(max(counts)) for group in by_kind if at < len(group)]


def is_right(answer: str | None, row: Row) -> bool:
    """Whether it has a gold answer as whole words, or declines a question that has none."""
    if not row["answers"] or answer is None:
        return not row["answers"] and answer is None
    return any(_plain(gold) in _plain(answer) for gold in row["answers"])


def _plain(text: str) -> str:
    kept = [word for word in re.findall(r"\w+", text.casefold()) if word not in ("a", "an", "the")]
    return f" {' '.join(kept)} "


def daybreak(row: Row, texts: dict[str, str], *, no_model: bool) -> Trial:
    started = time.monotonic()
    outcome = AGENT.run(no_model=no_model, question=row["question"], source=["web"])
    seconds, data = time.monotonic() - started, outcome.data
    if outcome.warnings:
        raise SystemExit(f"The run was degraded, so it measures nothing: {outcome.warnings}")
    urls = {source["n"]: source["url"] for source in data["sources"]}
    stages = research_runs.stages(outcome.id)
    read = {
        page["url"] for name in stages if name.startswith("documents") for page in json.loads(stages[name])["pages"]
    }
    citations = [
        *data["findings"],
        *(other for finding in data["findings"] for other in finding["supporting"]),
        *(side for found in data["contradictions"] for side in found["sides"]),
    ]
    quotes = [(cited["quote"], texts[urls[n].rpartition("/")[2]]) for cited in citations for n in cited["sources"]]
    return Trial(
        "Daybreak",
        row["id"],
        row["kind"],
        data["answer"],
        right=is_right(data["answer"], row),
        short_right=is_right(data["short_answer"], row),
        tokens=data["model"]["tokens"],
        seconds=seconds,
        model_seconds=data["model"]["seconds"],
        quotes=len(quotes),
        verbatim=sum(" ".join(quote.split()) in " ".join(text.split()) for quote, text in quotes),
        cited=len(urls),
        fetched=len(read.intersection(urls.values())),
    )


def baseline(row: Row) -> Trial:
    started, model = time.monotonic(), Model("", load_settings(), private=True)
    results = "\n".join(f"{hit.title}: {hit.snippet}" for hit in web_search(row["question"], limit=5))
    reply = model.ask(BASELINE_PROMPT.format(results=results, question=row["question"]), max_tokens=60)
    answer = None if "not found" in reply.lower() else reply
    right, usage = is_right(answer, row), model.usage
    seconds = time.monotonic() - started
    return Trial("One prompt", row["id"], row["kind"], answer, right, right, usage.tokens, seconds, usage.seconds)


def summary(name: str, trials: list[Trial]) -> list[object]:
    def share(kind: str, hit: Callable[[Trial], bool]) -> str:
        hits = [hit(trial) for trial in trials if trial.kind == kind]
        return f"{sum(hits)}/{len(hits)} ({sum(hits) / max(len(hits), 1):.0%})"

    return [
        name,
        *(share(kind, lambda trial: trial.right) for kind in KINDS),
        ", ".join(share(kind, lambda trial: trial.short_right) for kind in KINDS[:2]),
        f"{sum(trial.verbatim for trial in trials)}/{sum(trial.quotes for trial in trials)}",
        f"{sum(trial.fetched for trial in trials)}/{sum(trial.cited for trial in trials)}",
        f"{statistics.median(trial.tokens for trial in trials):.0f}",
        f"{statistics.median(trial.seconds for trial in trials):.1f}",
        f"{statistics.median(trial.seconds - trial.model_seconds for trial in trials):.2f}",
    ]


def run(options: argparse.Namespace, done: set[tuple[str, str]]) -> Iterator[Trial]:
    texts = {row["id"]: row["text"] for row in read_rows(WIKI / "corpus.jsonl")}
    compared = sample([0 if options.no_model else options.baseline] * 3, tuning=options.tuning)
    with corpus_web(WIKI / "corpus.jsonl") as url:
        for row in sample(options.sample, tuning=options.tuning):
            with scratch_home(SEARXNG_URL=url):  # A new home each time, so that no page comes from a cache.
                if ("Daybreak", row["id"]) not in done:
                    yield daybreak(row, texts, no_model=options.no_model)
                if row in compared and ("One prompt", row["id"]) not in done:
                    yield baseline(row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, nargs=3, default=[51, 48, 23], help=f"how many of {', '.join(KINDS)}")
    parser.add_argument("--baseline", type=int, default=8, help="how many of each kind the plain prompt gets too")
    parser.add_argument("--save", type=Path, help="keep each result in this file, and carry on from it")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="stop after this long")
    parser.add_argument("--no-model", action="store_true", help="words alone, and no baseline")
    parser.add_argument("--tuning", action="store_true", help="use the questions that the weights were fitted on")
    options = parser.parse_args()

    trials = [Trial(**row) for row in read_rows(options.save)] if options.save and options.save.exists() else []
    stop = time.monotonic() + 60 * options.minutes
    for trial in run(options, {(trial.system, trial.id) for trial in trials}):
        trials.append(trial)
        if options.save:
            with options.save.open("a", encoding="utf-8") as saved:
                print(json.dumps(asdict(trial)), file=saved)
        if time.monotonic() > stop:
            break

    ours, plain = ([trial for trial in trials if trial.system == name] for name in ("Daybreak", "One prompt"))
    same = [trial for trial in ours if trial.id in {other.id for other in plain}]
    groups = {"Daybreak": ours, "Daybreak, on the baseline's questions": same, "One plain prompt": plain}
    header = ["", "single-hop right", "multi-hop right", "unanswerable declined", "short answer alone"]
    header += ["quotes verbatim", "cited URLs fetched", "median tokens", "median s", "of those outside the model"]
    print_table([header, *(summary(name, group) for name, group in groups.items() if group)])


if __name__ == "__main__":
    main()
