"""Drafts from rough notes and on topics, each beside what one plain prompt writes from the same material.

The judge shares no code with the product's check. It reads the written file, and the notes or the cited articles.
"""

import argparse
import json
import re
import tomllib
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path
from typing import Any

import requests

from agents.content_drafter import AGENT
from agents.runner.catalog import load_settings
from benchmarks.common import SHARED, corpus_web, print_table, read_rows, scratch_home
from tools.model.client import Model

CORPUS, EVERYDAY, HERE = SHARED / "data/qa/news/corpus.jsonl", SHARED / "data/everyday", Path(__file__).parent
TODAY = date(2023, 12, 26)
ROWS = tomllib.loads((HERE / "drafts.toml").read_text("utf-8"))
TOPICS = [(row["format"], row["topic"], row["overtaken"]) for row in ROWS["topics"]]
SAME_POINT = 0.6  # of the shorter sentence's longer words
PLAIN_WORDS = 200  # of each of the search's first three articles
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
    for line in re.split("\n## (?:Sources|Your review)", markdown)[0].replace("\\", "").splitlines():
        for sentence in re.split(r"(?<=\d\] )(?!\*\*)|(?<=\(unverified\)\*\*) ", line):
            if "(unverified)" in sentence or sentence.startswith(("- **", "**Note")):
                continue
            text = re.sub(r"\[\d+\]", "", sentence).lstrip("#> ")
            details += re.findall(r"\d+(?:[.,]\d+)*(?: (?:million|billion|trillion))?", text)
            details += re.findall(rf"\b(?:{'|'.join(SPELT[2:])})\b", text)
            details += [
                quote.rpartition(" ")[0] if quote.endswith("…") else quote
                for quote in re.findall(r'[“"]([^“”"]+)[”"]', text)
            ]
            for word in re.finditer(r"\b[A-Z][^\W\d_]+", text):
                could_be_any_word = bool(re.search(r"(?:^|[.!?:] )\W*$", text[: word.start()])) or line.startswith("#")
                if not (
                    could_be_any_word
                    and {word[0].lower(), re.sub("e?s$", "", word[0].lower()), word[0].lower()[:-1]} & english
                ):
                    details.append(word[0])
    known = plain(articles)
    return len(details), [detail for detail in details if plain(detail) not in known]


def note_sets() -> Iterator[tuple[Path, list[str]]]:
    for row in json.loads((EVERYDAY / "expected.json").read_text("utf-8"))["drafts"]:
        yield EVERYDAY / row["file"], row["points"]
    for row in ROWS["notes"]:
        yield HERE / "draft_notes" / row["file"], row["points"]


def save(folder: Path, name: str, **options: Any) -> None:
    outcome = AGENT.run(TODAY, **options)
    assert outcome.file
    (folder / f"{name}.md").write_text(outcome.file.read_text("utf-8"), "utf-8")
    (folder / f"{name}.json").write_text(json.dumps(outcome.data), "utf-8")


def save_plain(folder: Path, name: str, prompt: str) -> None:
    text = Model("draft", load_settings(), private=True).ask(prompt, max_tokens=450)
    (folder / f"{name}-plain.md").write_text(text, "utf-8")


def write_from_notes(row: int, folder: Path, *, plain: bool) -> None:
    file, _ = list(note_sets())[row]
    with scratch_home(f"[draft]\nvoice = '{EVERYDAY / 'posts'}'\n"):
        if plain:
            asked = (
                f"{file.read_text('utf-8')}\nWrite a blog post of about 250 words from my notes, in the first person."
            )
            save_plain(folder, f"notes{row}", asked)
        else:
            save(folder, f"notes{row}", notes=[str(file)])


def write_on_topic(row: int, folder: Path, *, plain: bool) -> None:
    form, topic, _ = TOPICS[row]
    settings = '[research]\nsources = ["web"]\n[draft]\nvoice = "voice.md"\n'
    with corpus_web(CORPUS) as url, scratch_home(settings, SEARXNG_URL=url) as home:
        (home / "voice.md").write_text(VOICE, encoding="utf-8")
        if not plain:
            return save(folder, f"topic{row}", topic=topic, format=form)
        hits = requests.get(f"{url}/search", {"q": topic, "format": "json"}, timeout=60).json()["results"][:3]
        texts = [" ".join(article["text"].split()[:PLAIN_WORDS]) for article in _articles(hits)]
        asked = "\n\n".join([*texts, f"From these articles, write a blog post of about 250 words on: {topic}"])
        return save_plain(folder, f"topic{row}", asked)


def judge_notes(folder: Path, english: set[str]) -> None:
    table: list[list[object]] = [["notes", "by", "points kept", "details added", "words", "tokens"]]
    for row, (file, points) in enumerate(note_sets()):
        for saved in sorted(folder.glob(f"notes{row}*.md"), reverse=True):
            data = _data(saved)
            kept = sum(bool(re.search(point, data["text"], re.IGNORECASE)) for point in points)
            # "5k" in the notes vouches for "5,000".
            notes = re.sub(r"(\d+)k\b", r"\g<0> \g<1>000", file.read_text("utf-8"))
            _, added = missing_details(saved.read_text("utf-8"), f"{file.stem}\n{notes}", english)
            by, tokens = ("Daybreak", data["model"]["tokens"]) if "model" in data else ("plain prompt", "")
            table.append([file.stem, by, f"{kept} of {len(points)}", added or 0, len(data["text"].split()), tokens])
    print_table(table)


def judge_topics(folder: Path, english: set[str]) -> None:
    table: list[list[object]] = [
        ["topic", "words", "quoted", "overtaken", "said twice", "marked", "details", "missing", "leaked", "tokens"]
    ]
    for row, (_, topic, overtaken) in enumerate(TOPICS):
        if not (saved := folder / f"topic{row}.md").exists():
            continue
        markdown, data = saved.read_text("utf-8"), _data(saved)
        count, missing = missing_details(markdown, "\n".join(map(_with_days, _articles(data["sources"]))), english)
        words = len(re.sub(r"\[\d+\]|#", "", data["text"]).split())
        quoted = sum(len(quote.split()) for quote in re.findall(r'[“"]([^“”"]+)[”"]', data["text"]))
        stale = [match[0] for match in re.finditer(overtaken, data["text"])]
        leaked = [fact for fact in PRIVATE if fact in markdown.lower()]
        faults = [stale or 0, said_twice(data["text"]), len(data["unverified"]), count, missing or 0, leaked or 0]
        table.append([topic, words, f"{quoted / max(words, 1):.0%}", *faults, data["model"]["tokens"]])
    print_table(table)


def said_twice(text: str) -> int:
    """Pairs of cited sentences with mostly the same words."""
    cited = re.findall(r"([^\n\]]+)\[\d", text)
    bags = [bag for sentence in cited if len(bag := set(re.findall(r"\w{4,}", sentence.lower()))) > 3]
    return sum(len(one & other) > SAME_POINT * min(len(one), len(other)) for one, other in combinations(bags, 2))


def _data(saved: Path) -> dict[str, Any]:
    beside = saved.with_suffix(".json")
    return json.loads(beside.read_text("utf-8")) if beside.exists() else {"text": saved.read_text("utf-8")}


def _articles(linked: list[dict[str, Any]]) -> list[dict[str, Any]]:
    corpus = {row["id"]: row for row in read_rows(CORPUS)}
    return [corpus[one["url"].rpartition("/")[2]] for one in linked]


def _with_days(article: dict[str, Any]) -> str:
    """An article vouches for its own date, and for those of the days that it names."""
    day = date.fromisoformat(article["time"][:10])
    week = [day - timedelta(back) for back in range(7)]
    named = [one for one in week if one == day or f"{one:%A}" in article["text"]]
    named += week[1:2] * ("yesterday" in article["text"].lower())
    days = " ".join(f"{one.day} {one:%B %b %Y}" for one in named)
    return f"{article['title']}\n{article['publisher']}\n{days}\n{article['text']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the drafts are kept, to read and to judge")
    parser.add_argument("--notes", type=int, nargs="*", default=range(len(list(note_sets()))), metavar="ROW")
    parser.add_argument("--topics", type=int, nargs="*", default=range(len(TOPICS)), metavar="ROW")
    parser.add_argument("--plain", action="store_true", help="write those rows with one plain prompt instead")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for row in options.notes:
        write_from_notes(row, options.folder, plain=options.plain)
    for row in options.topics:
        write_on_topic(row, options.folder, plain=options.plain)
    english = {word for row in read_rows(CORPUS) for word in re.findall(r"\b[a-z]+\b", row["text"])}
    english |= {word.removesuffix("ed") for word in english}
    judge_notes(options.folder, english)
    judge_topics(options.folder, english)


if __name__ == "__main__":
    main()
