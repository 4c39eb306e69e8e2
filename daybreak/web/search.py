"""Finds words in the archive: a digest's story by itself, and in any other report the line that has most of them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

from agents.digest.page import stories_in
from agents.runner.page.papers import title_of
from daybreak.web import guests
from memory import archive, interactions
from memory.errors import UsageError
from memory.home import database_path
from memory.interactions import Interaction
from tools.text import CJK_CHARACTER, fold, one_line, shorten

LONGEST_SEARCH = 500
MOST_MATCHES = 100
EXCERPT = 240
_TERM = re.compile(r'["“„«]([^"“”«»]+)["”“»]|\S+')
# A report's text is escaped, so each `<` starts a tag.
_LINE_START = re.compile(r"<(?:h\d|p|li|tr|blockquote|pre)\b")
_TAG = re.compile(r"<[^>]*>")

# The searchable text of each report, so that only those with all the words are read from the log.
_texts: dict[tuple[Path, str, int], str] = {}


class _BareLetters(dict[int, str]):
    """For `str.translate`: no capitals or accents, and a space for any punctuation, such as either apostrophe."""

    def __missing__(self, code: int) -> str:
        self[code] = fold(chr(code)) if unicodedata.category(chr(code))[0] in "LMN" else " "
        return self[code]


_BARE_LETTERS = _BareLetters()


@dataclass(frozen=True)
class Match:
    run: Interaction
    title: str
    excerpt: str
    link: str
    source: str


class Query:
    """Each word must begin a word of the text, and a phrase in quotes must stand there whole."""

    def __init__(self, typed: str) -> None:
        self.typed = one_line(typed)
        if len(self.typed) > LONGEST_SEARCH:
            raise UsageError(f"That is {len(self.typed):,} characters. Search for {LONGEST_SEARCH} at most.")
        terms = (_searchable(term[1]) if term[1] else _searchable(term[0]).rstrip() for term in _TERM.finditer(typed))
        # Chinese and Japanese have no spaces between words.
        self.terms = [term.strip() if CJK_CHARACTER.search(term) else term for term in terms if term.strip()]

    def count_in(self, text: str) -> int:
        searchable = _searchable(text)
        return sum(term in searchable for term in self.terms)

    def is_in(self, text: str) -> bool:
        return self.count_in(text) == len(self.terms)

    def stands_in(self, *texts: str) -> bool:
        """Whether one of the texts has the words side by side."""
        return any(_searchable(self.typed).rstrip() in _searchable(text) for text in texts)

    def excerpt(self, text: str) -> str:
        words, firsts = text.split(), [term.split()[0] for term in self.terms]
        at = next((at for at, word in enumerate(words) if any(first in _searchable(word) for first in firsts)), 0)
        start = max(at - 10, 0) if len(text) > EXCERPT else 0
        return "…" * bool(start) + shorten(" ".join(words[start:]), EXCERPT)


def find(query: Query) -> list[Match]:
    """The newest. First are those that have the words as they were typed, and then those with them in the title."""
    newest = islice(_each_once(query), MOST_MATCHES if query.terms else 0)
    return sorted(
        newest, key=lambda match: (not query.stands_in(match.title, match.excerpt), not query.is_in(match.title))
    )


def with_found_line(document: str, query: Query) -> str:
    """The report, with the id `found` on the line that a search showed."""
    if not (best := _best_line(document, query)):
        return document
    return f'{document[: best[0]]} id="found"{document[best[0] :]}'


def _each_once(query: Query) -> Iterator[Match]:
    """A rerun says most things again."""
    seen = set()
    for run in _candidates(query):
        for match in _stories(run, query) if run.agent == "digest" else _whole(run, query):
            if (said := (run.day, run.agent, run.rehearsal, match.title, match.excerpt)) not in seen:
                seen.add(said)
                yield match


def searchable_reports() -> dict[int, str]:
    """The text of each by its id, newest first."""
    database = database_path()
    keys = [(database, day, number) for day, number in archive.reports()]
    texts = {key: _texts.get(key) or _searchable(_plain(archive.document(key[2]))) for key in keys}
    _texts.clear()  # Of what has been forgotten since.
    _texts.update(texts)
    return {number: text for (_, _, number), text in texts.items()}


def _candidates(query: Query) -> Iterator[Interaction]:
    for number, text in searchable_reports().items():
        if all(term in text for term in query.terms) and not guests.asked(run := interactions.get(number)):
            yield run


def _stories(run: Interaction, query: Query) -> Iterator[Match]:
    # A rehearsal leaves the edition once the digest has really run.
    page = f"/runs/{run.id}" if run.rehearsal else f"/editions/{run.day}"
    for story in stories_in([run]):
        others = [f"{article.title} ({article.outlet})" for article in story.articles[1:]]
        outlet = story.articles[0].outlet
        if query.is_in(" ".join([story.title, story.summary, outlet, *others])):
            told = story.summary if query.is_in(story.title) else max([story.summary, *others], key=query.count_in)
            yield Match(run, story.title, query.excerpt(told), f"{page}#story-{story.key}", outlet)


def _whole(run: Interaction, query: Query) -> Iterator[Match]:
    title, best = title_of(run), _best_line(run.document, query)
    line = str(run.data.get("answer") or "") if not best or best[1] == title else best[1]
    yield Match(run, title, query.excerpt(line), f"/runs/{run.id}?{urlencode({'q': query.typed})}#found", run.agent)


def _best_line(document: str, query: Query) -> tuple[int, str] | None:
    """Where its tag's name ends, and its text."""
    starts = list(_LINE_START.finditer(document))
    ends = [*(start.start() for start in starts[1:]), len(document)]
    best, most = None, 0
    for start, end in zip(starts, ends, strict=False):
        text = _plain(document[start.start() : end])
        if (count := query.count_in(text) + query.stands_in(text)) > most:
            best, most = (start.end(), one_line(text)), count
            if most > len(query.terms):
                break
    return best


def _plain(document: str) -> str:
    return unescape(_TAG.sub("", document.replace("</td>", " ").replace("</li>", " ").replace("</th>", " ")))


def _searchable(text: str) -> str:
    return f" {' '.join(unicodedata.normalize('NFC', text).translate(_BARE_LETTERS).split())} "
