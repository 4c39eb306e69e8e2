"""Reports, drafts and summaries, beside another release's and beside what one plain prompt writes.

    python -m benchmarks.writing FOLDER reports|topics|notes|summaries INPUT [--by plain|CHECKOUT] [--rows FIRST:END]
    python -m benchmarks.writing FOLDER newsletters PERSON
    python -m benchmarks.writing FOLDER blind READING_FOLDER

INPUT is a file like data/qa/news/open_questions.jsonl, a file with a topic a line, a person like data/untidy, or
data/summaries/articles.jsonl. Each text is kept in FOLDER with its sources, and is not written again. `blind` makes a
file for each row with its texts in a shuffled order, for a reader who does not know whose they are.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import requests

from agents.runner.catalog import load_settings
from benchmarks.common import SHARED, corpus_web, print_table, read_rows, scratch_home
from tools.evidence.passages import first_words
from tools.model.client import Model

CORPUS, ASKED_ON = SHARED / "data/qa/news/corpus.jsonl", "2023-12-26"
PLAIN_ARTICLES, PLAIN_WORDS_OF_EACH = 4, 350
PLAIN_TASKS = {
    "reports": ("From these articles, write a report of 250 to 500 words on: {}", 650),
    "topics": ("From these articles, write a blog post of about 350 words on: {}", 600),
    "notes": ("Write a blog post of about 250 words from my notes, in the first person.", 450),
    "summaries": ("Summarise this article in two or three sentences.", 130),
}
Row = dict[str, Any]


def rows_of(kind: str, path: Path) -> list[Row]:
    if kind == "topics":
        return [{"request": line} for line in path.read_text("utf-8").splitlines() if line.strip()]
    if kind == "notes":
        rows = json.loads((path / "expected.json").read_text("utf-8"))["drafts"]
        return [row | {"request": row["file"], "text": (path / row["file"]).read_text("utf-8")} for row in rows]
    return [{"request": "a news article"} | row for row in read_rows(path)]


def run_script(checkout: Path, script: str, *options: object) -> Row:
    command = [sys.executable, str(checkout / "agents" / script), "--json", *map(str, options)]
    ran = subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | {"PYTHONPATH": str(checkout)}, check=False)
    return dict(json.loads(ran.stdout))


def articles_at(linked: list[Row]) -> Iterator[str]:
    corpus = {row["id"]: row for row in read_rows(CORPUS)}
    for one in (corpus[link["url"].rpartition("/")[2]] for link in linked):
        yield f"{one['title']} ({one['publisher']}, {one['time'][:10]})\n{one['text']}"


def by_daybreak(kind: str, row: Row, checkout: Path, given: Path, url: str) -> Row:
    if kind == "summaries":
        data = run_script(checkout, "research_digest.py", "--feed", f"{url}/feed/{row['id']}.xml")
        text = "".join(story["summary"] for story in data["stories"])
    elif kind == "reports":
        data = run_script(checkout, "research_report.py", "--date", ASKED_ON, row["request"])
        shown = Path(data["file"]).read_text("utf-8")
        text = re.split(r"\n## (?:Sources|Evidence|Findings|Quotes)", shown)[0].partition("\n")[2].replace("\\", "")
        text = re.sub(r"\]\(http\S+\)", "]", text).replace("[[", "[").replace("]]", "]")
    else:
        wanted = ["--notes", given / row["file"]] if kind == "notes" else ["--date", ASKED_ON, row["request"]]
        text = (data := run_script(checkout, "content_drafter.py", *wanted))["text"]
    prose = (
        " ".join([data.get("answer") or "", *(one["text"] for one in data["summary"])]) if "answer" in data else text
    )
    sources = [row["text"]] if "text" in row else list(articles_at(data["sources"]))
    return {"text": text.strip(), "prose": prose, "sources": sources, "tokens": data["model"]["tokens"], "data": data}


def by_a_plain_prompt(kind: str, row: Row, url: str) -> Row:
    if "text" in row:
        sources = [row["text"]]
    else:
        hits = requests.get(f"{url}/search", {"q": row["request"], "format": "json"}, timeout=60).json()["results"]
        sources = list(articles_at(hits[:PLAIN_ARTICLES]))
    (task, tokens), model = PLAIN_TASKS[kind], Model("draft", load_settings(), private=True)
    shown = [first_words(source, PLAIN_WORDS_OF_EACH) for source in sources]
    text = model.ask("\n\n".join([*shown, task.format(row["request"])]), max_tokens=tokens)
    return {"text": text, "prose": text, "sources": sources, "tokens": model.usage.tokens}


def write(folder: Path, kind: str, given: Path, by: str, wanted: slice) -> None:
    rows, corpus = rows_of(kind, given), CORPUS
    if kind == "summaries":  # They have no headlines, so their first words stand in.
        served = [row | {"title": first_words(row["text"], 8), "publisher": row["id"]} for row in rows]
        (corpus := folder / "articles.jsonl").write_text("".join(json.dumps(row) + "\n" for row in served), "utf-8")
    settings = '[research]\nsources = ["web"]\n'
    settings += f"[draft]\nvoice = '{(given if kind == 'notes' else SHARED / 'data/untidy') / 'posts'}'\n"
    table: list[list[object]] = [[kind, "points", "stale or asides", "words", "tokens", "seconds"]]
    with ExitStack() as stack:
        url = stack.enter_context(corpus_web(corpus))
        for number, row in list(enumerate(rows))[wanted]:
            if not (saved := folder / f"{kind}{number}-{Path(by).name}.json").exists():
                started = time.monotonic()
                with scratch_home(settings, SEARXNG_URL=url):
                    is_plain = by == "plain"
                    one = (
                        by_a_plain_prompt(kind, row, url) if is_plain else by_daybreak(kind, row, Path(by), given, url)
                    )
                one |= {"request": row["request"], "seconds": round(time.monotonic() - started)}
                saved.write_text(json.dumps(one), "utf-8")
            one = json.loads(saved.read_text("utf-8"))
            points, faults = row.get("points", []), [*row.get("stale", []), *row.get("asides", [])]
            made = [f"{len(matching(patterns, one['prose']))} of {len(patterns)}" for patterns in (points, faults)]
            table.append([number, *made, len(one["prose"].split()), one["tokens"], one["seconds"]])
    print_table(table)


def matching(patterns: list[str], text: str) -> list[str]:
    return [pattern for pattern in patterns if re.search(pattern, text, re.IGNORECASE)]


def newsletters(folder: Path, person: Path, checkout: Path) -> None:
    labels = json.loads((person / "expected.json").read_text("utf-8"))
    settings = f"timezone = '{labels['tz']}'\nme = ['{labels['me']}']\n[mail]\naccounts = ['{person / 'mail'}']\n"
    with scratch_home(f"{settings}[digest]\nsources = []\ntopics = {json.dumps(labels['topics'])}\n"):
        data = run_script(checkout, "research_digest.py", "--date", labels["day"])
        (folder / f"{person.name}.md").write_text(Path(data["file"]).read_text("utf-8"), "utf-8")
    top, further = (" ".join(f"{one['title']} {one['quote']}" for one in data[key]) for key in ("stories", "headlines"))
    items, adverts = labels["newsletter_items"], labels["newsletter_adverts"]
    found = [f"{len(matching(items, top))} of {len(items)}", len(matching(adverts, f"{top} {further}"))]
    counts = [len(data["stories"]), len(data["headlines"]), data["model"]["tokens"]]
    print_table([["items on a topic", "adverts", "stories", "further headlines", "tokens"], [*found, *counts]])


def blind(folder: Path, reading: Path) -> None:
    """The key to the letters stays in `folder`."""
    texts: dict[str, dict[str, Row]] = defaultdict(dict)
    for saved in sorted(folder.glob("*-*.json")):
        name, _, by = saved.stem.partition("-")
        texts[name][by] = json.loads(saved.read_text("utf-8"))
    reading.mkdir(parents=True, exist_ok=True)
    key = {}
    for name, own in texts.items():
        key[name] = order = dict(zip("ABC", random.sample(list(own), len(own)), strict=False))
        sources = dict.fromkeys(source for one in own.values() for source in one["sources"])
        parts = [f"===== TEXT {letter}\n{own[by]['text']}" for letter, by in order.items()]
        (reading / f"{name}.txt").write_text("\n\n".join([own[order["A"]]["request"], *parts]), "utf-8")
        (reading / f"{name}.sources.txt").write_text("\n\n=====\n".join(sources), "utf-8")
    (folder / "key.txt").write_text(json.dumps(key, indent=1), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("kind", choices=[*PLAIN_TASKS, "newsletters", "blind"])
    parser.add_argument("input", type=lambda text: Path(text).resolve())
    parser.add_argument("--by", default=str(Path(__file__).parents[1]))
    parser.add_argument("--rows", default="0:1000")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    if options.kind == "blind":
        blind(options.folder, options.input)
    elif options.kind == "newsletters":
        newsletters(options.folder, options.input, Path(options.by))
    else:
        write(options.folder, options.kind, options.input, options.by, slice(*map(int, options.rows.split(":"))))


if __name__ == "__main__":
    main()
