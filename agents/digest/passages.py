"""Find the sentences of an article that tell its news."""

import re
from dataclasses import dataclass, replace

import numpy as np

from agents.digest.items import Item
from tools.evidence.language import is_english
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.small.catalog import EMBEDDER, RANKER
from tools.model.tokens import estimate_tokens
from tools.text import CJK_CHARACTER, sentences

SENTENCES_READ = 30
SHORTEST, LONGEST = 30, 420
ALREADY_TOLD = 0.7
RANKER_SHARE, RANKER_RANGE = 0.015, (-10, 3)  # Beyond that it prefers teasers that repeat the headline.
DEBRIS = 0.12  # A sentence that is worth less is the site's own, such as a plea to subscribe.
OPENING = (0.5, 0.3, 0.2)  # how much each of a passage's first sentences counts
NOT_FIRST, FURTHER_DOWN = 0.08, 0.02  # what a later start costs, and each sentence that it skips
_WHOLE = re.compile(r"(?<!\.\.)[.!。！؟۔।][\"'”’»)\]」]*$")
_NOT_PROSE = re.compile(r"https?://|[|©]")


@dataclass(frozen=True)
class Sentence:
    text: str
    place: int
    """Among all of the article's sentences."""
    line: int
    worth: float = 0.0
    """How much it bears on the story: about 0 for not at all, and seldom over 1."""


def best_passage(text: str, item: Item, model: Model, tokens: float, told: str = "") -> list[Sentence]:
    """The sentences from where the news starts, less what is not the article's or what the reader was `told` before."""
    in_order = news_sentences(text, item.title, told)
    weighed = in_order and (_by_meaning(in_order, item, model) or _by_words(in_order, item))
    kept = [sentence for sentence in weighed if sentence.worth >= DEBRIS]
    if not kept:
        return []
    # A paragraph is kept whole, or its "he" would point to someone else.
    start, own_lines = weighed.index(kept[_start(kept)]), {sentence.line for sentence in kept}
    passage: list[Sentence] = []
    for sentence in (sentence for sentence in weighed[start:] if sentence.line in own_lines):
        tokens -= estimate_tokens(sentence.text)
        if passage and tokens < 0:
            break
        passage.append(sentence)
    return passage


def news_sentences(text: str, title: str, told: str = "") -> list[Sentence]:
    """The article's first whole sentences that say something new, each once."""
    lines = text[: SENTENCES_READ * LONGEST].splitlines()
    found = [(sentence, number) for number, line in enumerate(lines) for sentence in sentences(line)]
    known = set(terms(told))
    usable: dict[str, Sentence] = {}
    for place, (sentence, line) in enumerate(found):
        if _is_news(sentence, title, known):
            usable.setdefault(sentence, Sentence(sentence, place, line))
    return list(usable.values())[:SENTENCES_READ]


def runs_of(passage: list[Sentence]) -> list[str]:
    """The passage as stretches that stand in the article word for word."""
    runs: list[str] = []
    for before, sentence in zip([None, *passage], passage, strict=False):
        follows = before and before.place + 1 == sentence.place
        runs.append(f"{runs.pop()} {sentence.text}" if follows else sentence.text)
    return runs


def _start(kept: list[Sentence]) -> int:
    """The paragraph whose opening is worth most: a feature begins with a scene, and comes to its point later."""

    def promise(at: int) -> float:
        worths = [sentence.worth for sentence in kept[at : at + len(OPENING)]]
        return float(np.average(worths, weights=OPENING[: len(worths)])) - NOT_FIRST * bool(at) - FURTHER_DOWN * at

    is_one_paragraph = len({sentence.line for sentence in kept}) == 1
    openings = [at for at, one in enumerate(kept) if not at or is_one_paragraph or kept[at - 1].line != one.line]
    # The last sentences can't fill a passage.
    return max((at for at in openings if at <= max(0, len(kept) - len(OPENING))), key=promise, default=0)


def _by_meaning(found: list[Sentence], item: Item, model: Model) -> list[Sentence]:
    """Its likeness to the headline and to the rest of the article, and the ranker's view of it."""
    ranker, embedder = model.small(RANKER), model.small(EMBEDDER)
    if not (ranker and embedder and is_english(" ".join(sentence.text for sentence in found))):
        return []
    vectors = embedder.embed([item.title, *(sentence.text for sentence in found)])
    headline, each = vectors[0], vectors[1:]
    subjects = headline / 2 + (each.sum(axis=0) - each) / max(len(each) - 1, 1)
    likeness = (each * subjects).sum(axis=1) / np.linalg.norm(subjects, axis=1)
    bears = ranker.logits([(item.title, sentence.text) for sentence in found])[:, 0]
    worths = likeness + RANKER_SHARE * np.clip(bears, *RANKER_RANGE)
    return [replace(sentence, worth=worth) for sentence, worth in zip(found, worths.tolist(), strict=True)]


def _by_words(found: list[Sentence], item: Item) -> list[Sentence]:
    """One word in common may be chance, so the story starts with two. What shares a word with it then carries it on."""
    headline, subject, story = set(terms(item.title)), set(terms(item.gist)), set[str]()
    starts = next((one for one in found[:4] if len(headline.intersection(terms(one.text))) > 1), None)
    weighed: list[Sentence] = []
    for sentence in found[found.index(starts) if starts else 0 :]:
        said = set(terms(sentence.text))
        if said & (story or subject) or (weighed and weighed[-1].line == sentence.line):
            weighed.append(replace(sentence, worth=1.0))
            story |= said | headline
    return weighed


def _is_news(sentence: str, title: str, known: set[str]) -> bool:
    """Whether it is a whole sentence that says more than the headline and than what is known."""
    said = set(terms(sentence))
    # A Chinese or Japanese character says about as much as three letters.
    is_sized = len(sentence) + 2 * len(CJK_CHARACTER.findall(sentence)) >= SHORTEST and len(sentence) <= LONGEST
    cites_headline = sentence.find(title) > 0  # as a feed's footer does
    is_prose = is_sized and _WHOLE.search(sentence) and not _NOT_PROSE.search(sentence) and not cites_headline
    return bool(is_prose and said.difference(terms(title))) and len(said & known) < ALREADY_TOLD * len(said)
