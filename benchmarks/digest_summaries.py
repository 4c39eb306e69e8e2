"""The digest's summaries against those of freelance writers, and what they cost.

python -m benchmarks.digest_summaries [--rows FIRST:END] [--show]

--show prints each summary above its passage, for reading against the article.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.common import SHARED, corpus_web, print_table, read_rows, run_in_process, scratch_home
from tools.evidence.passages import first_words, word_count
from tools.text import sentences, words

TITLE_WORDS = 8


def rouge_1(summary: str, references: list[str]) -> float:
    """F1 of single words, unstemmed, averaged over the references."""
    ours = Counter(words(summary))
    theirs = (Counter(words(reference)) for reference in references)
    return mean(2 * (ours & counts).total() / (ours.total() + counts.total()) for counts in theirs)


def digests(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The JSON of a digest run for each article. The articles have no headlines, so their first words stand in."""
    served = [row | {"title": first_words(row["text"], TITLE_WORDS), "publisher": row["id"]} for row in rows]
    found = []
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "corpus.jsonl"
        corpus.write_text("".join(json.dumps(row) + "\n" for row in served), encoding="utf-8")
        with corpus_web(corpus) as url:
            for row in rows:
                with scratch_home():
                    found.append(run_in_process("digest", "--feed", f"{url}/feed/{row['id']}.xml"))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", default="30:69", help="the first 30 are for development")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    rows = read_rows(SHARED / "data/summaries/articles.jsonl")[slice(*map(int, options.rows.split(":")))]
    runs = digests(rows)
    ours = ["".join(story["summary"] for story in run["stories"]) for run in runs]
    for row, run in zip(rows, runs, strict=True) if options.show else []:
        for story in run["stories"]:
            passage = " … ".join([story["quote"], *(quote["text"] for quote in story["further_quotes"])])
            print(f"{row['id']}: {story['summary']}\n    > {passage}\n")
    references = [row["references"] for row in rows]
    writers = [rouge_1(first, others) for first, *others in references if others]
    usage = [run["model"] for run in runs]
    print_table(
        [
            ["measure", f"{len(rows)} articles"],
            ["ROUGE-1, the digest", f"{mean(map(rouge_1, ours, references)):.3f}"],
            ["the first 50 words", f"{mean(rouge_1(first_words(r['text'], 50), r['references']) for r in rows):.3f}"],
            ["one writer against the others", f"{mean(writers):.3f}"],
            ["words, sentences", f"{mean(map(word_count, ours)):.0f}, {mean(len(sentences(s)) for s in ours):.1f}"],
            ["written sentences kept, failed", f"{sum(u['kept'] for u in usage)}, {sum(u['replaced'] for u in usage)}"],
            ["chat tokens: mean, most", f"{mean(u['tokens'] for u in usage):.0f}, {max(u['tokens'] for u in usage)}"],
        ]
    )


if __name__ == "__main__":
    main()
