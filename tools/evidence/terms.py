"""The words that carry a text's meaning, and the names in it."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

from tools.evidence.stop_words import BY_LANGUAGE, STOP_WORDS
from tools.text import CJK_CHARACTER, words

STEM_LENGTH = 6
_ENDING = re.compile(r"(?<=\w{3})(?:ings?|ed|ies|ied|es|(?<!s)s|e|(?<![aeou])y)$")
_WORD = re.compile(r"\w[\w'’&-]*")
_NAME_JOINERS = frozenset({"of", "the", "de", "del", "la", "von", "van", "am", "upon"})


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """A crude stem. Cutting at a fixed length works about as well in German or Spanish as in English."""
    if not word.isalpha():
        return word
    plain = "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))
    return _ENDING.sub("", plain)[:STEM_LENGTH]


def terms(text: str) -> list[str]:
    """The stems of a text's content words, in order."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


@lru_cache(maxsize=256)
def language(text: str) -> str | None:
    """Told by its commonest words: "en", "de", "es" or "zh". None where nothing tells."""
    found = words(text[:2000])
    counts = {name: sum(word in common for word in found) for name, common in BY_LANGUAGE.items()}
    counts["zh"] = sum(bool(CJK_CHARACTER.match(word)) for word in found)
    first, second, *_ = sorted(counts, key=lambda name: -counts[name])
    return first if counts[first] > counts[second] else None


def rarities(wanted: Iterable[str], texts: Collection[frozenset[str]]) -> dict[str, float]:
    """Inverse document frequency of each wanted term among the texts, scaled to add up to one."""
    vocabulary = frozenset(wanted)
    counts = Counter(term for text in texts for term in text & vocabulary)
    # The padding keeps a handful of texts from passing for a sample of the language.
    weights = {term: math.log((len(texts) + 200) / (counts[term] + 1)) for term in sorted(vocabulary)}
    for term in weights:
        # Most such pairs of characters straddle two words, and mean nothing.
        if CJK_CHARACTER.match(term) and not counts[term]:
            weights[term] /= 4
    total = sum(weights.values())
    return {term: weight / total for term, weight in weights.items()}


def coverage(weights: dict[str, float], present: Collection[str]) -> float:
    """The share of the weight that the present terms carry."""
    return sum(weight for term, weight in weights.items() if term in present)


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
