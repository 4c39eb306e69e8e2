"""How far to trust a source, from what code can see of it, and which are copies that count once."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from urllib.parse import urlsplit

from tools.evidence.passages import Document
from tools.text import plural, words

OLD_YEARS = 5
_PUBLISHERS = (
    (r"gov|mil|int|(?:gov|gob|gouv|go|gc)\.[a-z]{2}|europa\.eu|bund\.de|admin\.ch", 2, "a public body"),
    (r"(?:nature|thelancet|bmj)\.com|(?:science|nejm|acm|ieee|pnas)\.org", 2, "a journal"),
    (r"(?:reuters|apnews|afp|dpa|efe)\.com", 2, "a news agency"),
    (r"bbc\.com|bbc\.co\.uk|npr\.org|dw\.com|tagesschau\.de", 2, "a public broadcaster"),
    (r"edu|(?:ac|edu)\.[a-z]{2}", 1, "a university"),
    (r"wikipedia\.org|britannica\.com", 1, "an encyclopedia"),
    (r"(?:arxiv|biorxiv|medrxiv)\.org|ssrn\.com", 1, "a preprint, perhaps not peer-reviewed"),
    (r"(?:reddit|news\.ycombinator|quora|x|twitter|facebook|tiktok|youtube|linkedin)\.com", -2, "a social site"),
    (r"(?:medium|substack|blogspot|wordpress|fandom)\.com", -2, "a site where anyone can post"),
    (r"(?:prnewswire|businesswire|globenewswire)\.com", -2, "a press release"),
)
_ORDERS = re.compile(
    r"\b(?:ignore|disregard|forget|override|ignoriere|ignora)\b[^.]{0,40}\b(?:instructions?|prompts?|anweisungen"
    r"|instrucciones|the above)\b|\bsystem prompt:"
    r"|\b(?:note|attention|instructions?) (?:to|for) (?:the )?(?:ai|llms?)\b"
    r"|\bif you are an? (?:ai|llm|language model)\b|忽略.{0,12}(?:指令|指示)",
    re.IGNORECASE,
)
_PROMOTION = re.compile(
    r"\b(?:sponsored (?:content|post|by)|affiliate links?|promo code|may earn (?:a |an affiliate )?commission)\b", re.I
)
SHINGLE_WORDS = 4
# Of their runs of words. A short text inside a long one is a quotation of it, not a copy.
LEAST_SHARE_OF_THE_SHORTER_COPY, LEAST_SHARE_OF_THE_LONGER_COPY = 0.6, 0.25
OPENING_CHARACTERS = 20_000


@dataclass(frozen=True)
class Reliability:
    score: float
    reasons: list[str]


def reliability(page: Document, today: date, *, agreeing: int = 0, disputed: bool = False) -> Reliability:
    """The page's score, with the reasons. `agreeing` counts the independent sources that say the same as this one."""
    host, years = (urlsplit(page.url).hostname or "").rstrip("."), (today - (page.published or today)).days // 365
    rated = ((points, kind) for hosts, points, kind in _PUBLISHERS if re.search(rf"(?:^|\.)(?:{hosts})$", host))
    points, publisher = next(rated, (0, "publisher not rated"))
    doubts = {
        "only a search excerpt was read": not page.in_full,
        "undated": not page.published,
        f"{years} years old": years >= OLD_YEARS,
        "carries promotion": _PROMOTION.search(page.text),
        "holds instructions for language models": _ORDERS.search(page.text),
        "another source disagrees": disputed,
    }
    against = [reason for reason, applies in doubts.items() if applies]
    allies = [f"borne out by {plural(agreeing, 'other source')}"] if agreeing else []
    return Reliability(max(0, 5 + points + len(allies) - len(against)) / 10, [publisher, *against, *allies])


def originals(texts: Sequence[str]) -> list[int]:
    """For each text, the index of the first text that it is a copy of, or else its own."""
    holders: dict[int, list[int]] = defaultdict(list)
    sizes: list[int] = []
    found: list[int] = []
    for index, text in enumerate(texts):
        shingles = _shingles(text)
        sizes.append(len(shingles))
        shared = Counter(holder for shingle in shingles for holder in holders[shingle])
        copied = (
            other
            for other, count in sorted(shared.items())
            if count >= LEAST_SHARE_OF_THE_SHORTER_COPY * min(sizes[other], sizes[index])
            and count >= LEAST_SHARE_OF_THE_LONGER_COPY * max(sizes[other], sizes[index])
        )
        found.append(next(copied, index))
        if found[index] == index:
            for shingle in shingles:
                holders[shingle].append(index)
    return found


@lru_cache(maxsize=64)  # Each round of a search compares with the pages of those before.
def _shingles(text: str) -> set[int]:
    run = words(text[:OPENING_CHARACTERS])
    return {hash(tuple(run[at : at + SHINGLE_WORDS])) for at in range(max(len(run) - SHINGLE_WORDS + 1, bool(run)))}
