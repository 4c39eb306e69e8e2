"""How well, and how fast, article text is told from the rest of a page.

python -m benchmarks.pages
"""

import gzip
import json
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable
from statistics import mean

from bs4 import BeautifulSoup

from benchmarks.common import SHARED, corpus_web, print_table, read_rows, scratch_home
from tools.web.pages import article, fetch_page

FOLDER = SHARED / "data" / "pages"
EXTRACTORS: dict[str, Callable[[bytes, str], str]] = {
    "Daybreak": lambda html, url: article(html, url).text,
    "all text of the page": lambda html, url: BeautifulSoup(html, "lxml").get_text(" "),
}


def shingles(text: str) -> Counter[tuple[str, ...]]:
    """How often each run of four words occurs in the text."""
    tokens = re.findall(r"\w+", text)
    return Counter(tuple(tokens[at : at + 4]) for at in range(max(1, len(tokens) - 3)))


def article_scores() -> None:
    """Print each extractor's speed, and its precision and recall on 4-word shingles, averaged over pages.

    That is the measure of the article-extraction-benchmark.
    """
    expected = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
    pages = [(gzip.decompress((FOLDER / name).read_bytes()), row) for name, row in expected.items()]
    table = [["extractor", "F1", "precision", "recall", "CPU ms a page"]]
    for name, extract in EXTRACTORS.items():
        started = time.process_time()
        texts = [extract(html, row["url"]) for html, row in pages]
        milliseconds = (time.process_time() - started) * 1000 / len(pages)
        pairs = [(shingles(text), shingles(row["articleBody"])) for text, (_, row) in zip(texts, pages, strict=True)]
        precision = mean((found & true).total() / found.total() for found, true in pairs)
        recall = mean((found & true).total() / true.total() for found, true in pairs)
        scores = (2 * precision * recall / (precision + recall), precision, recall)
        table.append([name, *(f"{score:.3f}" for score in scores), f"{milliseconds:.0f}"])
    print_table(table)


def only_letters(text: str) -> str:
    return re.sub(r"\W", "", unicodedata.normalize("NFC", text))


def whole_texts(limit: int = 200) -> None:
    """Print how many short and non-English pages come through the fetcher with every word, and no other."""
    table = [["corpus", "pages", "every word, and no other"]]
    for corpus in sorted((SHARED / "data" / "qa").rglob("corpus*.jsonl")):
        rows = read_rows(corpus)[:limit]
        with scratch_home(), corpus_web(corpus) as url:
            texts = [fetch_page(f"{url}/page/{row['id']}", origin=url).text for row in rows]
        same = sum(only_letters(text) == only_letters(row["text"]) for text, row in zip(texts, rows, strict=True))
        table.append([str(corpus.relative_to(SHARED / "data")), str(len(rows)), str(same)])
    print_table(table)


if __name__ == "__main__":
    article_scores()
    print()
    whole_texts()
