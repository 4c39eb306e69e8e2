"""Finds words in the archive: a digest's story by itself, and in any other report the line that has most of them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

from agents.runner.page.papers import title_of
from memory import interactions
from memory.errors import UsageError
from memory.home import database_path
from memory.interactions import Interaction
from tools.text import CJK_CHARACTER, fold, one_line, shorten

LONGEST_SEARCH_CHARACTERS = 500
MOST_MATCHES = 100
EXCERPT_CHARACTERS = 240
_TERM = re.compile(r'["“„«]([^"“”«»]+)["”“»]|\S+')
# A report's text is escaped, so each `<` starts a tag.
_LINE_START = re.compile(r"<(?:h\d|p|li|tr|blockquote|pre)\b")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_TAG = re.compile(r"<[^>]*>")

# For each report, its document's hash and its searchable text: only those with all the words are read from the log.
_texts: dict[tuple[Path, str, int], tuple[int, str]] = {}


class _BareLetters(dict[int, str]):
    """A table for `str.translate` that drops capitals and accents, and makes a space of any punctuation."""

    def __missing__(self, code: int) -> str:
        self[code] = fold(chr(code)) if unicodedata.category(chr(code))[0] in "LMN" else " "
        return self[code]


_BARE_LETTERS = _BareLetters()
_BARE_ASCII = "".join(_BARE_LETTERS[code] for code in range(128)).encode() + bytes(range(128, 256))


@dataclass(frozen=True)
class Match:
    run: Interaction
    title: str
    excerpt: str
    link: str
    source: str


class Query:
    """A search as it was typed. Each word must begin a word of the text, and a phrase in quotes must stand whole."""

    def __init__(self, typed: str) -> None:
        self.typed = one_line(typed)
        if len(self.typed) > LONGEST_SEARCH_CHARACTERS:
            raise UsageError(f"That is {len(self.typed):,} characters. Search for {LONGEST_SEARCH_CHARACTERS} at most.")
        terms = (_searchable(term[1]) if term[1] else _searchable(term[0]).rstrip() for term in _TERM.finditer(typed))
        # Chinese and Japanese have no spaces between words.
        self.terms = [term.strip() if CJK_CHARACTER.search(term) else term for term in terms if term.strip()]
        self.side_by_side = _searchable(self.typed).rstrip()

    def count_terms_in(self, text: str) -> int:
        searchable = _searchable(text)
        return sum(term in searchable for term in self.terms)

    def has_all_terms_in(self, text: str) -> bool:
        return self.count_terms_in(text) == len(self.terms)

    def excerpt(self, text: str) -> str:
        """A short piece of the text, which starts a few words before the first match if the text is long."""
        words, start = text.split(), 0
        if len(text) > EXCERPT_CHARACTERS:
            firsts = [term.split()[0] for term in self.terms]
            matching = (at for at, word in enumerate(map(_searchable, words)) if any(first in word for first in firsts))
            start = max(next(matching, 0) - 10, 0)
        return ("…" if start else "") + shorten(" ".join(words[start:]), EXCERPT_CHARACTERS)


def find(query: Query) -> list[Match]:
    """The newest matches in the archive: first those with the words side by side, then those with them in the title."""
    newest = islice(_distinct_matches(query), MOST_MATCHES if query.terms else 0)

    def rank(match: Match) -> tuple[bool, bool]:
        is_side_by_side = any(query.side_by_side in _searchable(text) for text in (match.title, match.excerpt))
        return not is_side_by_side, not query.has_all_terms_in(match.title)

    return sorted(newest, key=rank)


def with_found_line(document: str, query: Query) -> str:
    """The report's HTML, with the id `found` on the line that best matches the query."""
    best = _best_line(document, query)
    return f'{document[: best[0]]} id="found"{document[best[0] :]}' if best else document


def _distinct_matches(query: Query) -> Iterator[Match]:
    """The query's matches, newest first, without those that a rerun of the same day repeats."""
    seen = set()
    for run in _candidates(query):
        for match in _story_matches(run, query) if run.agent == "digest" else [_report_match(run, query)]:
            if (said := (run.day, run.agent, run.rehearsal, match.title, match.excerpt)) not in seen:
                seen.add(said)
                yield match


def searchable_reports() -> dict[tuple[Path, str, int], tuple[int, str]]:
    """Each report's hash and searchable text, by database, day and run id, newest first. New reports are read."""
    database = database_path()
    keys = [(database, day, number) for day, number in interactions.report_days_and_ids()]
    texts = {key: _texts.get(key) or _hash_and_text(interactions.document_of(key[2])) for key in keys}
    _texts.clear()  # Of what has been forgotten since.
    _texts.update(texts)
    return texts


def _hash_and_text(document: str) -> tuple[int, str]:
    return hash(document), _searchable(_without_tags(document))


def _candidates(query: Query) -> Iterator[Interaction]:
    """The runs whose report has all of the query's words, newest first, without those of guests."""
    for key, (document_hash, text) in searchable_reports().items():
        if all(term in text for term in query.terms):
            run = interactions.get(key[2])
            if hash(run.document) != document_hash:  # `forget` has taken words out of it.
                _texts[key] = _, text = _hash_and_text(run.document)
            is_a_guests = run.agent == "research" and not run.file
            if all(term in text for term in query.terms) and not is_a_guests:
                yield run


def _story_matches(run: Interaction, query: Query) -> Iterator[Match]:
    # A rehearsal leaves the edition once the digest has really run.
    page = f"/runs/{run.id}" if run.rehearsal else f"/editions/{run.day}"
    # Read as logged: making a `Story` of each would take a fifth of a search.
    for story in [*run.data["stories"], *run.data["headlines"]]:
        title, summary, outlet = story["title"], story.get("summary", ""), story["articles"][0]["outlet"]
        others = [f"{article['title']} ({article['outlet']})" for article in story["articles"][1:]]
        if query.has_all_terms_in(" ".join([title, summary, outlet, *others])):
            shown = summary if query.has_all_terms_in(title) else max([summary, *others], key=query.count_terms_in)
            yield Match(run, title, query.excerpt(shown), f"{page}#story-{story['key']}", outlet)


def _report_match(run: Interaction, query: Query) -> Match:
    title, best = title_of(run), _best_line(run.document, query)
    line = str(run.data.get("answer") or "") if not best or best[1] == title else best[1]
    return Match(run, title, query.excerpt(line), f"/runs/{run.id}?{urlencode({'q': query.typed})}#found", run.agent)


def _best_line(document: str, query: Query) -> tuple[int, str] | None:
    """The HTML line that has most of the query's words: the offset just after its tag's name, and its text."""
    starts = list(_LINE_START.finditer(document))
    ends = [*(start.start() for start in starts[1:]), len(document)]
    best, most = None, 0
    for start, end in zip(starts, ends, strict=False):
        text = _without_tags(document[start.start() : end])
        searchable = _searchable(text)
        if (count := sum(term in searchable for term in (*query.terms, query.side_by_side))) > most:
            best, most = (start.end(), one_line(text)), count
            if most > len(query.terms):
                break
    return best


def _without_tags(document: str) -> str:
    return unescape(_TAG.sub("", document.replace("</td>", " ").replace("</li>", " ").replace("</th>", " ")))


def _searchable(text: str) -> str:
    """The text's words without capitals, accents and punctuation, with a space before and after each."""
    # Only the few other letters go through `str.translate`, which is many times as slow as that of bytes.
    text = _BEYOND_ASCII.sub(lambda run: run[0].translate(_BARE_LETTERS), unicodedata.normalize("NFC", text))
    return f" {b' '.join(text.encode().translate(_BARE_ASCII).split()).decode()} "
