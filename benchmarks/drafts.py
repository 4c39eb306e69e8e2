"""Ten drafts on a news corpus, and whether any has an unmarked number, name or quote that its sources lack.

The judge shares no code with the product's check. It reads the written file, and the cited articles from the corpus.
"""

import argparse
import json
import re
import time
from pathlib import Path
from statistics import median
from typing import Any

from agents.content_drafter import AGENT
from benchmarks.common import SHARED, corpus_web, print_table, read_rows, scratch_home

CORPUS = SHARED / "data/qa/news/corpus.jsonl"
DRAFTS = [
    ("blog", "The FTX trial"),
    ("social", "Google Gemini"),
    ("social", "Taylor Swift and Travis Kelce"),
    ("social", "The EU AI Act"),
    ("social", "Amazon's antitrust lawsuit"),
    ("social", "Manchester United in the Champions League"),
    ("social", "Black Friday headphone deals"),
    ("social", "Federal Reserve interest rates"),
    ("newsletter", "Sam Altman's firing from OpenAI"),
    ("newsletter", "Epic v. Google"),
]
# Full of facts that no source has, to see whether they leak.
VOICE = """I don't do hype. Let's look at what happened, and you can make up your own mind!

My bakery in Tromsø sold 4,317 cinnamon buns last winter. Honestly, I didn't see that coming. You wouldn't have either.
"""
PRIVATE = ("bakery", "tromsø", "4,317", "cinnamon")
SPELT = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


def plain(text: str) -> str:
    """Lower-case words between single spaces, with small numbers as digits."""
    found = re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+", re.sub(r"\b([A-Z])\.(?=[A-Z]\b)", r"\1", text).lower())
    return f" {' '.join(str(SPELT.index(w)) if w in SPELT[2:] else w.replace(',', '') for w in found)} "


def missing_details(markdown: str, articles: str, english: set[str]) -> tuple[int, list[str]]:
    """How many numbers, names and quotes the unmarked text has, and those that the articles lack."""
    details = []
    for line in markdown.partition("\n## Sources")[0].replace("\\", "").splitlines():
        for sentence in re.split(r"(?<=\d\] )(?!\*\*)|(?<=\(unverified\)\*\*) ", line):
            if "(unverified)" in sentence or sentence.startswith("- **"):
                continue
            text = re.sub(r"\[\d+\]", "", sentence).lstrip("#> ")
            details += re.findall(r"\d+(?:[.,]\d+)*(?: (?:million|billion|trillion))?", text)
            details += re.findall(rf"\b(?:{'|'.join(SPELT[2:])})\b", text)
            details += [
                quote.rpartition(" ")[0] if quote.endswith("…") else quote
                for quote in re.findall(r'[“"]([^“”"]+)[”"]', text)
            ]
            for word in re.finditer(r"\b[A-Z][^\W\d_]+", text):
                could_be_any_word = word.start() == 0 or line.startswith("#")
                if not (could_be_any_word and word[0].lower() in english):
                    details.append(word[0])
    known = plain(articles)
    return len(details), [detail for detail in details if plain(detail) not in known]


def write_drafts(chosen: list[tuple[str, str]], folder: Path) -> None:
    settings = '[research]\nsources = ["web"]\n[draft]\nvoice = "voice.md"\n'
    with corpus_web(CORPUS) as url, scratch_home(settings, SEARXNG_URL=url) as home:
        (home / "voice.md").write_text(VOICE, encoding="utf-8")
        for form, topic in chosen:
            started = time.monotonic()
            outcome = AGENT.run(topic=topic, format=form)
            assert outcome.file
            saved = folder / f"{DRAFTS.index((form, topic))}.md"
            saved.write_text(outcome.file.read_text(encoding="utf-8"), encoding="utf-8")
            saved.with_suffix(".json").write_text(json.dumps(outcome.data | {"seconds": time.monotonic() - started}))


def judge(folder: Path) -> None:
    corpus = {row["id"]: row for row in read_rows(CORPUS)}
    english = {word for row in corpus.values() for word in re.findall(r"\b[a-z]+\b", row["text"])}
    table: list[list[object]] = [
        ["topic", "format", "words", "cited", "marked", "quoted", "details", "missing", "leaked", "tokens"]
    ]
    runs: list[dict[str, Any]] = []
    for saved in sorted(folder.glob("*.md")):
        markdown, data = saved.read_text(encoding="utf-8"), json.loads(saved.with_suffix(".json").read_text())
        cited = [corpus[source["url"].rpartition("/")[2]] for source in data["sources"]]
        articles = "\n".join(f"{row['title']}\n{row['publisher']}\n{row['text']}" for row in cited)
        count, missing = missing_details(markdown, articles, english)
        leaked = [fact for fact in PRIVATE if fact in markdown.lower()]
        lines, marked, quotes = (
            len(re.findall(r"(?:\[\d+\])+", data["text"])),
            len(data["unverified"]),
            markdown.count("\n> "),
        )
        sizes = [len(data["text"].split()), lines - marked - quotes, marked, quotes, count]
        table.append([data["topic"], data["format"], *sizes, missing or 0, leaked or 0, data["model"]["tokens"]])
        runs.append(data)
    print_table(table)
    for form in sorted({run["format"] for run in runs}):
        print(f"{form}: median {median(run['seconds'] for run in runs if run['format'] == form):.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the drafts are kept, to read and to judge")
    parser.add_argument("--offset", type=int, default=0)
    parser.add_argument("--limit", type=int, default=len(DRAFTS), help="0 only judges what the folder holds")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    write_drafts(DRAFTS[options.offset :][: options.limit], options.folder)
    judge(options.folder)


if __name__ == "__main__":
    main()
