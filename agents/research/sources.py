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

UNRATED_SCORE = 0.5
SHORT_CHARACTERS = 400
OLD_YEARS = 5
_PUBLISHERS = (
    (r"(?:gov|mil|int|(?:gov|gob|gouv|go|gc)\.[a-z]{2}|europa\.eu|bund\.de|admin\.ch)", 0.25, "a public body"),
    (r"(?:nature\.com|science\.org|thelancet\.com|bmj\.com|nejm\.org|acm\.org|ieee\.org|pnas\.org)", 0.25, "a journal"),
    (r"(?:edu|(?:ac|edu)\.[a-z]{2})", 0.15, "a university"),
    (
        r"(?:reuters\.com|apnews\.com|afp\.com|dpa\.com|efe\.com|bbc\.com|bbc\.co\.uk|npr\.org|dw\.com|tagesschau\.de)",
        0.2,
        "a news agency or public broadcaster",
    ),
    (r"(?:wikipedia\.org|britannica\.com)", 0.15, "an encyclopedia"),
    (r"(?:arxiv\.org|biorxiv\.org|medrxiv\.org|ssrn\.com)", 0.1, "a preprint, perhaps not peer-reviewed"),
    (
        r"(?:reddit\.com|news\.ycombinator\.com|quora\.com|x\.com|twitter\.com|facebook\.com|tiktok\.com|youtube\.com"
        r"|linkedin\.com|medium\.com|substack\.com|blogspot\.com|wordpress\.com|fandom\.com)",
        -0.2,
        "a site where anyone can post",
    ),
    (r"(?:prnewswire\.com|businesswire\.com|globenewswire\.com)", -0.15, "a press release"),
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
LEAST_SHARE_OF_SHINGLES = 0.6  # of the shorter text
OPENING_CHARACTERS = 20_000


@dataclass(frozen=True)
class Reliability:
    score: float
    reasons: list[str]


def reliability(page: Document, today: date, *, agreeing: int = 0, disputed: bool = False) -> Reliability:
    """The page's score, with the reasons. `agreeing` counts the independent sources that say the same as this one."""
    url, text, published = page.url, page.text, page.published
    host = (urlsplit(url).hostname or "").rstrip(".")
    points = [(value, why) for domain, value, why in _PUBLISHERS if re.search(rf"(?:^|\.){domain}$", host)][:1]
    points = points or [(0, "publisher not rated")]
    if not page.in_full:
        points.append((-0.15, "only a search excerpt was read"))
    elif len(text) < SHORT_CHARACTERS:
        points.append((-0.05, "very short"))
    if published is None:
        points.append((-0.05, "undated"))
    elif (years := (today - published).days // 365) >= OLD_YEARS:
        points.append((-0.05, f"{years} years old"))
    else:
        points.append((0.05, "dated"))
    if _PROMOTION.search(text):
        points.append((-0.15, "carries promotion"))
    if _ORDERS.search(text):
        points.append((-0.2, "holds instructions for language models"))
    if agreeing:
        points.append((0.1 * min(agreeing, 2), f"borne out by {plural(agreeing, 'other source')}"))
    if disputed:
        points.append((-0.1, "another source disagrees"))
    score = UNRATED_SCORE + sum(value for value, _ in points)
    return Reliability(round(min(1, max(0, score)), 2), [why for _, why in points])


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
    run = words(text[:OPENING_CHARACTERS])
    return {hash(tuple(run[at : at + SHINGLE_WORDS])) for at in range(max(len(run) - SHINGLE_WORDS + 1, bool(run)))}
