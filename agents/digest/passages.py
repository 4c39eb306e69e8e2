"""Find the sentences of an article that tell its news."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from agents.digest.items import Item
from tools.evidence.language import is_english
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.small.catalog import EMBEDDER, RANKER
from tools.model.tokens import estimate_tokens
from tools.text import CJK_CHARACTER, sentences

SENTENCES_READ = 30
SHORTEST_SENTENCE_CHARS, LONGEST_SENTENCE_CHARS = 30, 420
LEAST_SHARE_OF_NEW_TERMS = 0.3  # in a text that is news to a reader of earlier digests
WORTH_PER_LOG_ODDS, COUNTED_LOG_ODDS = 0.015, (-10, 3)  # Beyond that the ranker prefers teasers that echo the headline.
LEAST_WORTH = 0.12  # A sentence that is worth less is the site's own, such as a plea to subscribe.
OPENING_WEIGHTS = (0.5, 0.3, 0.2)  # how much each of a passage's first sentences counts
WORTH_LOST_BY_A_LATER_START, WORTH_LOST_PER_SKIPPED_SENTENCE = 0.08, 0.02
_WHOLE = re.compile(r"(?<!\.\.)[.!。！؟۔।][\"'”’»)\]」]*$")
_NOT_PROSE = re.compile(r"https?://|[|©]")


@dataclass(frozen=True)
class Sentence:
    text: str
    place: int  # among all of the article's sentences
    line: int  # the number of its paragraph
    worth: float = 0.0  # how much it bears on the story: about 0 for not at all, and seldom over 1


def best_passage(text: str, item: Item, model: Model, tokens: float, told: str = "") -> list[Sentence]:
    """An article's sentences from where its news starts, up to about that many tokens.

    The site's own lines are left out, and so is what the reader was `told` before.
    """
    in_order = news_sentences(text, item.title, told)
    weighed = in_order and (_weigh_by_meaning(in_order, item, model) or _weigh_by_words(in_order, item))
    kept = [sentence for sentence in weighed if sentence.worth >= LEAST_WORTH]
    if not kept:
        return []
    # A paragraph is kept whole, or its "he" would point to someone else.
    start, kept_lines = weighed.index(kept[_index_where_the_news_starts(kept)]), {sentence.line for sentence in kept}
    passage: list[Sentence] = []
    for sentence in (sentence for sentence in weighed[start:] if sentence.line in kept_lines):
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


def _index_where_the_news_starts(kept: list[Sentence]) -> int:
    # A feature begins with a scene, and comes to its point in a later paragraph.
    def opening_worth(at: int) -> float:
        worths = [sentence.worth for sentence in kept[at : at + len(OPENING_WEIGHTS)]]
        worth = float(np.average(worths, weights=OPENING_WEIGHTS[: len(worths)]))
        return worth - WORTH_LOST_BY_A_LATER_START - WORTH_LOST_PER_SKIPPED_SENTENCE * at if at else worth

    is_one_paragraph = len({sentence.line for sentence in kept}) == 1
    openings = [at for at in range(len(kept)) if not at or is_one_paragraph or kept[at - 1].line != kept[at].line]
    # The last sentences can't fill a passage.
    return max((at for at in openings if at <= max(0, len(kept) - len(OPENING_WEIGHTS))), key=opening_worth, default=0)


def _weigh_by_meaning(found: list[Sentence], item: Item, model: Model) -> list[Sentence]:
    """The sentences' worth by the ranker and by likeness to headline and article. Empty if no model can read them."""
    ranker, embedder = model.small(RANKER), model.small(EMBEDDER)
    if not (ranker and embedder and is_english(" ".join(sentence.text for sentence in found))):
        return []
    vectors = embedder.embed([item.title, *(sentence.text for sentence in found)])
    headline, rows = vectors[0], vectors[1:]
    subjects = headline / 2 + (rows.sum(axis=0) - rows) / max(len(rows) - 1, 1)
    likeness = (rows * subjects).sum(axis=1) / np.linalg.norm(subjects, axis=1)
    relevance = ranker.logits([(item.title, sentence.text) for sentence in found])[:, 0]
    worths = likeness + WORTH_PER_LOG_ODDS * np.clip(relevance, *COUNTED_LOG_ODDS)
    return [replace(sentence, worth=worth) for sentence, worth in zip(found, worths.tolist(), strict=True)]


def _weigh_by_words(found: list[Sentence], item: Item) -> list[Sentence]:
    """The sentences that shared words tie to the story, each with a worth of 1."""
    # One word in common may be chance, so the story starts with two. What shares a word with it then carries it on.
    headline, subject, story = set(terms(item.title)), set(terms(item.gist)), set[str]()
    starts = next((early for early in found[:4] if len(headline.intersection(terms(early.text))) > 1), None)
    weighed: list[Sentence] = []
    for sentence in found[found.index(starts) if starts else 0 :]:
        said = set(terms(sentence.text))
        if said & (story or subject) or (weighed and weighed[-1].line == sentence.line):
            weighed.append(replace(sentence, worth=1.0))
            story |= said | headline
    return weighed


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
