"""Picks the sentences that give the best account of a broad subject: central, self-contained and unlike each other."""

import math
import re
from collections import Counter, defaultdict

from tools.evidence.excerpts import word_count
from tools.evidence.passages import Sentence
from tools.evidence.ranking import closeness
from tools.evidence.relevance import Relevance
from tools.evidence.terms import coverage
from tools.model.client import Model

ON_TOPIC = 0.6
SHORTLIST_PER_FINDING = 4
REPEATS = 0.5
_CHATTER = re.compile(
    r"\b(?:I|[Ww]e|[Yy]ou|[Oo]ur|[Yy]our|[Mm]y|me|us|[Ll]et['’]s|[Hh]ere)\b|https?://|\b[Nn]ewsletter|[Ss]ubscribe"
    r"|Image [Cc]redits?|Getty|\b(?:today|yesterday|tomorrow|this week)\b"
)
_WHOLE = re.compile(r"[^\Wa-z].*[.。][\"”’»)]?")


def topical_pages(relevance: Relevance) -> dict[int, float]:
    """The pages that are about the topic rather than mention it, each with how much so, up to 1."""
    shares: dict[int, list[float]] = defaultdict(list)
    titles: dict[int, float] = {}
    for sentence in relevance.sentences:
        if sentence.position == 0:
            shares[sentence.document].append(coverage(relevance.weights, sentence.paragraph.terms))
            titles[sentence.document] = coverage(relevance.weights, sentence.paragraph.subject_terms)
    scores = {
        page: titles[page] / 2 + sum(share**2 for share in found) / (len(found) + 2) + max(found) / 2
        for page, found in shares.items()
        if max(found) >= ON_TOPIC
    }
    best = max(scores.values(), default=1)
    return {page: score / best for page, score in scores.items() if score >= best / 2}


def key_sentences(relevance: Relevance, count: int, model: Model) -> list[Sentence]:
    """Best first. Empty when no page is about the topic."""
    pages = topical_pages(relevance)
    on_topic = [sentence for sentence in relevance.sentences if sentence.document in pages]
    salience = _salience(on_topic, pages)
    fitting = [sentence for sentence in on_topic if _stands_alone(sentence)]
    merit = {sentence: _merit(sentence, relevance) * pages[sentence.document] for sentence in fitting}
    shortlist = _pick(merit, salience, SHORTLIST_PER_FINDING * count)
    meanings = closeness(relevance.question.text, [sentence.text for sentence in shortlist], model)
    for sentence, meaning in zip(shortlist, meanings or [], strict=False):
        merit[sentence] *= 0.3 + meaning
    return _pick({sentence: merit[sentence] for sentence in shortlist}, salience, count)


def _salience(sentences: list[Sentence], pages: dict[int, float]) -> dict[str, float]:
    """A term matters when many of the pages use it, and use it more than once."""
    counts = Counter(term for sentence in sentences for term in sentence.terms)
    spread: dict[str, float] = defaultdict(float)
    for page, term in sorted({(sentence.document, term) for sentence in sentences for term in sentence.terms}):
        spread[term] += pages[page] / sum(pages.values())
    return {term: spread[term] * math.log(1 + min(count, 4 * len(pages))) for term, count in counts.items()}


def _stands_alone(sentence: Sentence) -> bool:
    text = sentence.text
    balanced = text.count("“") == text.count("”") and text.count('"') % 2 == 0 and text.count("(") == text.count(")")
    whole = balanced and _WHOLE.fullmatch(text) and not sentence.points_back
    return bool(whole) and 7 <= word_count(text) <= 60


def _merit(sentence: Sentence, relevance: Relevance) -> float:
    """Writers put what matters first, and facts come with figures."""
    early = 1 + 0.8 / (1 + sentence.paragraph.number / 2 + sentence.position)
    about = (
        0.6 + coverage(relevance.weights, sentence.terms) / 2 + coverage(relevance.weights, sentence.paragraph.terms)
    )
    concrete = 1.15 if re.search(r"\d", sentence.text) else 1
    return early * about * concrete * (0.4 if _CHATTER.search(sentence.text) else 1)


def _pick(merit: dict[Sentence, float], salience: dict[str, float], count: int) -> list[Sentence]:
    """Greedily, with what has been said counting for less each time, and a page that has spoken too."""
    worth, spoken = dict(salience), Counter[int]()

    def value(sentence: Sentence) -> float:
        news = math.fsum(worth[term] for term in sentence.terms) / (len(sentence.terms) + 10) ** 0.7
        return merit[sentence] * news * 0.8 ** spoken[sentence.document]

    pool = sorted(merit, key=value, reverse=True)[: 12 * count]
    picked: list[Sentence] = []
    while pool and len(picked) < count:
        best = max(pool, key=value)
        picked.append(best)
        spoken[best.document] += 1
        for term in best.terms:
            worth[term] *= 0.4
        pool = [s for s in pool if len(s.terms & best.terms) < REPEATS * min(len(s.terms), len(best.terms))]
    return picked
