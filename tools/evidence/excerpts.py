"""Fits a quote into a number of words."""

import re
from collections.abc import Mapping

from tools.evidence.terms import terms
from tools.text import CJK

ANSWER_WORDS = 60
# Chinese and Japanese words average two characters.
_WORD = re.compile(rf"[{CJK}]{{1,2}}|[^\s{CJK}]+")


def word_count(text: str) -> int:
    return len(_WORD.findall(text))


def excerpt(text: str, weights: Mapping[str, float], most_words: int) -> str:
    """The run of words that has most of the weighted terms, from the start if it can. An ellipsis marks each cut."""
    found = list(_WORD.finditer(text))
    if len(found) <= most_words:
        return text
    stems = [weights.keys() & terms(word[0]) for word in found]
    starts = range(len(found) - most_words + 1)
    worth = [sum(weights[term] for term in sorted(set().union(*stems[at : at + most_words]))) for at in starts]
    best = [at for at in starts if worth[at] == max(worth)]
    # A sentence's opening names its subject, which is worth a little loss.
    start = 0 if worth[0] >= 0.8 * max(worth) else best[len(best) // 2]
    first, last = found[start], found[start + most_words - 1]
    before, after = "…" * (start > 0), "…" * (last is not found[-1])
    return before + text[first.start() : last.end()].rstrip(",;:") + after
