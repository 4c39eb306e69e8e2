"""Words as a search by words counts them, and the names in a text."""

import re
import threading
from functools import lru_cache

import snowballstemmer

from tools.text import STOP_WORDS, fold, words

_WORD = re.compile(r"\w[\w'’&-]*")
_ABBREVIATION = re.compile(r"\b[A-Z]{2,3}\b")  # "WHO" and "IT" are no stop words
_NAME_JOINERS = frozenset({"of", "the", "de", "del", "la", "von", "van", "am", "upon"})
_STEMMER, _ONE_AT_A_TIME = snowballstemmer.stemmer("english"), threading.Lock()


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    with _ONE_AT_A_TIME:
        return str(_STEMMER.stemWord(fold(word)))


def terms(text: str) -> list[str]:
    """The stems of a text's content words, in order."""
    abbreviations = {word.lower() for word in _ABBREVIATION.findall(text)} if not text.isupper() else set()
    return [stem(word) for word in words(text) if word not in STOP_WORDS or word in abbreviations]


def share_in(text: str, other: str) -> float:
    """The share of a text's terms that the other text has too. It is 1 for a text with no terms."""
    stems = set(terms(text))
    return len(stems.intersection(terms(other))) / len(stems) if stems else 1.0


def names(text: str) -> list[str]:
    """Runs of capitalised words, such as "Bank of England", as they are written."""
    spans: list[tuple[int, int]] = []
    joined_until = -2
    for match in _WORD.finditer(text):
        word, adjacent = match.group(), text[joined_until : match.start()] == " " if joined_until >= 0 else False
        if word[0].isupper() and (adjacent or word.casefold() not in STOP_WORDS):
            spans.append((spans.pop()[0] if adjacent else match.start(), match.end()))
            joined_until = match.end() + (len(word) == 1 and text.startswith(".", match.end()))
        else:
            joined_until = match.end() if adjacent and word in _NAME_JOINERS else -2
    return list(dict.fromkeys(re.sub(r"['’]s$", "", text[start:end]) for start, end in spans))
