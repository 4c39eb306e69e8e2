"""Find the sentences of an article that tell its news."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

from agents.digest.items import Item
from tools.evidence.language import is_english
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.small.catalog import EMBEDDER
from tools.model.tokens import estimate_tokens
from tools.model.vectors import unit_rows
from tools.text import CJK_CHARACTER, sentences

SENTENCES_READ = 30
SHORTEST_SENTENCE_CHARS, LONGEST_SENTENCE_CHARS = 30, 420
LEAST_SHARE_OF_NEW_TERMS = 0.5  # in a text that is news to a reader of earlier digests
LEAST_COSINE_WITH_THE_STORY = 0.25  # A sentence with less is the site's own, such as a plea to subscribe.
OPENING_SENTENCES = 4
_WHOLE = re.compile(r"(?<!\.\.)[.!。！؟۔।][\"'”’»)\]」]*$")
_NOT_PROSE = re.compile(r"https?://|[|©]")


@dataclass(frozen=True)
class Sentence:
    text: str
    place: int  # among all of the article's sentences
    line: int  # the number of its paragraph


def best_passage(text: str, item: Item, model: Model, tokens: float, told: str = "") -> list[Sentence]:
    """An article's sentences from where its news starts, up to about that many tokens.

    The site's own lines are left out, and so is what the reader was `told` before.
    """
    in_order = news_sentences(text, item.title, told)
    kept = _on_the_story_by_meaning(in_order, item, model) if in_order else []
    # A paragraph is kept whole, or its "he" would point to someone else.
    kept_lines = {sentence.line for sentence in kept}
    passage: list[Sentence] = []
    for sentence in (later for later in in_order if later.line in kept_lines and later.place >= kept[0].place):
        tokens -= estimate_tokens(sentence.text)
        if passage and tokens < 0:
            break
        passage.append(sentence)
    return passage


def news_sentences(text: str, title: str, told: str = "") -> list[Sentence]:
    """The article's first whole sentences that say something new, each once."""
    lines = text[: SENTENCES_READ * LONGEST_SENTENCE_CHARS].splitlines()
    found = [(sentence, number) for number, line in enumerate(lines) for sentence in sentences(line)]
    usable: dict[str, Sentence] = {}
    for place, (sentence, line) in enumerate(found):
        if _is_news(sentence, title, told):
            usable.setdefault(sentence, Sentence(sentence, place, line))
    return list(usable.values())[:SENTENCES_READ]


def unbroken_stretches(passage: list[Sentence]) -> list[str]:
    """The passage as stretches that stand in the article word for word."""
    runs: list[str] = []
    for before, sentence in zip([None, *passage], passage, strict=False):
        follows = before and before.place + 1 == sentence.place
        runs.append(f"{runs.pop()} {sentence.text}" if follows else sentence.text)
    return runs


def _on_the_story_by_meaning(found: list[Sentence], item: Item, model: Model) -> list[Sentence]:
    """The sentences that are like the headline and the rest of the article. Words decide where no model can."""
    if not ((embedder := model.small(EMBEDDER)) and is_english(" ".join(sentence.text for sentence in found))):
        return _on_the_story_by_words(found, item)
    vectors = embedder.embed([item.title, *(sentence.text for sentence in found)])
    headline, rows = vectors[0], vectors[1:]
    subjects = unit_rows(headline / 2 + (rows.sum(axis=0) - rows) / max(len(rows) - 1, 1))
    return list(compress(found, (rows * subjects).sum(axis=1) >= LEAST_COSINE_WITH_THE_STORY))


def _on_the_story_by_words(found: list[Sentence], item: Item) -> list[Sentence]:
    # One word in common may be chance, so the story starts with two. What shares a word with it then carries it on.
    headline, subject, story = set(terms(item.title)), set(terms(item.gist)), set[str]()
    shared = [len(headline.intersection(terms(early.text))) for early in found[:OPENING_SENTENCES]]
    kept: list[Sentence] = []
    for sentence in found[next((at for at, count in enumerate(shared) if count > 1), 0) :]:
        said = set(terms(sentence.text))
        if said & (story or subject) or (kept and kept[-1].line == sentence.line):
            kept.append(sentence)
            story |= said | headline
    return kept


def _is_news(sentence: str, title: str, told: str) -> bool:
    """Whether it is a whole sentence that says more than the headline and than what the reader was told."""
    # A Chinese or Japanese character says about as much as three letters.
    letters = len(sentence) + 2 * len(CJK_CHARACTER.findall(sentence))
    is_sized = letters >= SHORTEST_SENTENCE_CHARS and len(sentence) <= LONGEST_SENTENCE_CHARS
    cites_headline = sentence.find(title) > 0  # as a feed's footer does
    is_prose = is_sized and _WHOLE.search(sentence) and not _NOT_PROSE.search(sentence) and not cites_headline
    return bool(is_prose) and says_more(sentence, title) and says_more(sentence, told, LEAST_SHARE_OF_NEW_TERMS)


def says_more(text: str, told: str, least_share: float = 0, least_terms: int = 1) -> bool:
    """Whether at least that share and that number of a text's terms are missing from what was `told`."""
    said = _term_set(text)
    return len(said - _term_set(told)) >= max(least_share * len(said), least_terms)


@lru_cache(maxsize=64)  # Many texts in a row are compared with one.
def _term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))
