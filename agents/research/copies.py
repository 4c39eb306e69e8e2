"""Finds syndicated and lightly edited copies, so that one report repeated ten times counts once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from tools.text import words

SHINGLE_WORDS = 4
LEAST_SHARE_OF_SHINGLES = 0.6  # of the shorter text
OPENING_CHARACTERS = 20_000


def originals(texts: Sequence[str]) -> list[int]:
    """For each text, the index of the first text that it is a copy of, or else its own."""
    holders: dict[int, list[int]] = defaultdict(list)
    sizes: list[int] = []
    found: list[int] = []
    for index, text in enumerate(texts):
        shingles = _shingles(text)
        sizes.append(len(shingles))
        shared = Counter(holder for shingle in shingles for holder in holders[shingle])
        # A short text inside a long one is a quotation of it, not a copy.
        copied = (
            other
            for other, count in sorted(shared.items())
            if count >= LEAST_SHARE_OF_SHINGLES * min(sizes[other], sizes[index])
            and 4 * count >= max(sizes[other], sizes[index])
        )
        found.append(next(copied, index))
        if found[index] == index:
            for shingle in shingles:
                holders[shingle].append(index)
    return found


@lru_cache(maxsize=64)  # Each round of a search compares with the pages of those before.
def _shingles(text: str) -> set[int]:
    """The hashes of each run of a few words in the text's opening."""
    run = words(text[:OPENING_CHARACTERS])
    return {hash(tuple(run[at : at + SHINGLE_WORDS])) for at in range(max(len(run) - SHINGLE_WORDS + 1, bool(run)))}
