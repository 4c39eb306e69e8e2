"""Research on local corpora. Each question is a process of its own, in an empty home.

    python -m benchmarks.research everyday|wiki|passages|languages [--sample N] [--reserved] [--checkout DIR]

Only totals are printed. With --save, a second run goes on where the first stopped.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Any

from agents.runner.catalog import load_settings
from benchmarks.common import SHARED, corpus_web, print_table, read_rows, scratch_home
from tools.evidence.passages import Document, passages_of
from tools.model.client import Model
from tools.writer.answering import answer_question

DATA = SHARED / "data"
CORPORA = {"everyday": "news", "wiki": "wiki", "passages": "wiki", "languages": "multilingual"}
ASKED_ON = "2023-12-26"
SEED = 7

Row = dict[str, Any]


def questions(name: str, sample: int, *, reserved: bool, own: Path | None = None) -> list[Row]:
    """A seeded sample of each group. Thresholds were chosen on even rows, so only odd or reserved ones are taken."""
    if name == "everyday":
        rows = read_rows(own or DATA / "everyday/questions.jsonl")
        return [row | {"id": row["request"], "question": row["request"], "group": "all"} for row in rows]
    if name == "languages":
        rows = [row | {"group": row["lang"]} for row in read_rows(DATA / "qa/multilingual/questions.jsonl")[1::2]]
        rows = [row for row in rows if row["lang"] != "en"]
    elif name == "passages":
        rows = read_rows(DATA / "qa/wiki/passage_questions.jsonl")[1::2]
        rows = [row | {"group": "answerable" if row["answers"] else "near miss"} for row in rows]
    else:
        rows = (
            read_rows(DATA / "reserved/qa/wiki/questions.jsonl")
            if reserved
            else read_rows(DATA / "qa/wiki/questions.jsonl")[1::2]
        )
        rows = [row | {"group": row["kind"]} for row in rows]
    random.Random(SEED).shuffle(rows)
    groups = [[row for row in rows if row["group"] == group][:sample] for group in sorted({r["group"] for r in rows})]
    return [group[at] for at in range(sample) for group in groups if at < len(group)]


def is_right(answer: str | None, row: Row) -> bool:
    gold = row.get("right", row.get("answers"))
    if not gold or answer is None:
        return not gold and answer is None
    if "right" in row:
        text = " ".join(answer.split()[:60])
        return all(re.search(p, text, re.I) for p in gold) and not any(re.search(p, text, re.I) for p in row["wrong"])
    return any(_plain(one) in _plain(answer) for one in gold)


def _plain(text: str) -> str:
    kept = [
        word
        for word in re.findall(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+", text.casefold())
        if word not in ("a", "an", "the")
    ]
    return f" {' '.join(kept)} "


def research(row: Row, checkout: Path, texts: dict[str, str]) -> Row:
    command = [sys.executable, str(checkout / "agents/research_report.py"), "--source", "web", "--json"]
    command += ["--date", ASKED_ON, "--", row["question"]]
    started, env = time.monotonic(), os.environ | {"PYTHONPATH": str(checkout)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as process:
        assert process.stdout
        data = json.loads(process.stdout.read())
        megabytes = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
    pages = {source["n"]: texts.get(source["url"].rpartition("/")[2], "") for source in data["sources"]}
    cited = [*data["findings"], *data.get("related", []), *(o for one in data["findings"] for o in one["supporting"])]
    return {
        "answer": data["answer"],
        "own": data["short_answer"],
        "tokens": data["model"]["tokens"],
        "seconds": time.monotonic() - started,
        "megabytes": megabytes,
        "degraded": bool(data["warnings"]),
        "quotes": len(cited),
        "verbatim": sum(" ".join(one["quote"].split()) in " ".join(pages[one["sources"][0]].split()) for one in cited),
    }


def read_passage(row: Row) -> Row:
    """These are asked of their paragraph alone, since the rest of the article answers some of the near misses."""
    started, model = time.monotonic(), Model("", load_settings(), private=True)
    answer = answer_question(row["question"], passages_of(Document("", row["context"])), model)
    said = {"answer": answer and answer.text, "own": answer and answer.short, "degraded": bool(model.failures)}
    return said | {"tokens": model.usage.tokens, "seconds": time.monotonic() - started}


def summary(group: str, results: list[Row]) -> list[object]:
    total = Counter[str]()
    for result in results:
        total.update(
            {name: result.get(name, 0) for name in ("right", "own_right", "wrong", "quotes", "verbatim", "degraded")}
        )
    return [
        group,
        len(results),
        *(total[name] for name in ("right", "own_right", "wrong")),
        f"{total['verbatim']}/{total['quotes']}",
        *(f"{median(result[name] for result in results):,.0f}" for name in ("tokens", "seconds")),
        f"{max(result.get('megabytes', 0) for result in results):,.0f}",
        total["degraded"],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=CORPORA)
    parser.add_argument("--sample", type=int, default=20, help="how many of each group")
    parser.add_argument("--reserved", action="store_true", help="take wiki's questions from the reserved rows")
    parser.add_argument("--checkout", type=Path, default=Path(__file__).parents[1], help="another Daybreak to measure")
    parser.add_argument("--questions", type=Path, help="other questions like everyday's, on the same corpus")
    parser.add_argument("--save", type=Path, help="keep each result in this file")
    options = parser.parse_args()

    corpus = DATA / "qa" / CORPORA[options.set] / "corpus.jsonl"
    texts = {row["id"]: row["text"] for row in read_rows(corpus)}
    results = {row["id"]: row for row in read_rows(options.save)} if options.save and options.save.exists() else {}
    with corpus_web(corpus) as url:
        for row in questions(options.set, options.sample, reserved=options.reserved, own=options.questions):
            if row["id"] in results:
                continue
            with scratch_home(SEARXNG_URL=url):
                result = read_passage(row) if options.set == "passages" else research(row, options.checkout, texts)
            right = is_right(result["answer"], row)
            result |= {"id": row["id"], "group": row["group"], "right": right}
            result |= {"wrong": not right and result["answer"] is not None}
            result |= {"own_right": right and is_right(result["own"], row)}
            results[row["id"]] = result
            if options.save:
                with options.save.open("a", encoding="utf-8") as saved:
                    print(json.dumps(result), file=saved)
    header = ["", "asked", "right", "right without the quote", "wrong", "quotes verbatim", "median tokens", "median s"]
    groups = sorted({result["group"] for result in results.values()})
    rows = [summary(group, [result for result in results.values() if result["group"] == group]) for group in groups]
    print_table([[*header, "most MB", "degraded runs"], *rows])


if __name__ == "__main__":
    main()
