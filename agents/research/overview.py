"""Picks the sentences that give the best account of a broad subject: central, self-contained and unlike each other."""

import math
import re
from collections import Counter, defaultdict
from datetime import date, timedelta

from tools.evidence.excerpts import word_count
from tools.evidence.meaning import closeness
from tools.evidence.passages import Paragraph, Sentence
from tools.evidence.relevance import Relevance
from tools.evidence.terms import coverage, language
from tools.model.client import Model

ON_TOPIC = 0.45
NEAR_THE_BEST = 0.4
SHORTLIST_PER_FINDING = 4
CORE_TERMS = 6
REPEATS = 0.5
OVERTAKEN_AFTER = timedelta(days=7)
_CHATTER = re.compile(
    r"\b(?:(?<![a-z] )I|I['’]\w+|[Ww]e|[Yy]our?|[Oo]ur|[Mm]y|us|[Ll]et['’]s|Here)\b|https?://|\b[Nn]ewsletter|[Ss]ubscribe"
    r"|Image [Cc]redits?|Getty|\bin this (?:\w+ )?(?:photo|picture|illustration|sketch)"
    r"|\b(?:today|yesterday|tomorrow|this week|[Oo]f course)\b"
)
_OUTCOME = re.compile(
    r"\b(?:(?:found|was|were|been) (?:not guilty|guilty|convicted|acquitted|sentenced|elected|approved|rejected)"
    r"|ruled|won|reached (?:a|an) (?:deal|agreement|verdict)|resulted in|ended (?:in|with)|concluded that)\b"
)
_LOOKS_AHEAD = re.compile(
    r"\b(?:will|(?:is|are) (?:set|due|expected|likely|scheduled|going) to|(?:is|are) (?:entering|about to|on trial)"
    r"|to determine whether|starts|begins|resumes?|kicks off|upcoming|ahead of|next (?:week|month))\b"
)
# Their subject is whatever the page was speaking of.
_VAGUE_OPENING = re.compile(r"Because\b|The (?:case|company|move|pair|two|\d+-year-old)\b(?! of\b)")
_WHOLE = re.compile(r"[^\Wa-z].*[.。][\"”’»)]?")


def topical_pages(relevance: Relevance) -> dict[int, float]:
    """The pages that are about the topic rather than mention it, each with how much so, up to 1."""
    question, shares = relevance.question, defaultdict[int, list[float]](list)
    openings: dict[int, Paragraph] = {}
    for paragraph in dict.fromkeys(sentence.paragraph for sentence in relevance.sentences):
        openings.setdefault(paragraph.document, paragraph)
        shares[paragraph.document].append(_share(paragraph, relevance))
    scores = {
        page: coverage(relevance.weights, openings[page].subject_terms) / 2
        + sum(s**2 for s in found) / (len(found) + 2)
        for page, found in shares.items()
        if max(found) >= ON_TOPIC
    }
    # Whoever asks in German wants to read German, if there is any.
    asked_in = language(question.text)
    scores = {page: score for page, score in scores.items() if language(openings[page].text) == asked_in} or scores
    best = max(scores.values(), default=1)
    return {page: score / best for page, score in scores.items() if score >= NEAR_THE_BEST * best}


def _share(paragraph: Paragraph, relevance: Relevance) -> float:
    """How much of the topic it has. Words count for more side by side, as in the question: "AI Act"."""
    pairs = relevance.question.pairs
    together = len(pairs & frozenset().union(*(sentence.pairs for sentence in paragraph.sentences)))
    return coverage(relevance.weights, paragraph.terms) * (
        0.7 + 0.3 * min(1, 2 * together / len(pairs)) if pairs else 1
    )


def key_sentences(relevance: Relevance, dates: dict[int, date], count: int, model: Model) -> list[Sentence]:
    """Best first. Empty when no page is about the topic."""
    pages = topical_pages(relevance)
    on_topic = [sentence for sentence in relevance.sentences if sentence.document in pages]
    salience = _salience(on_topic, pages)
    fitting = [sentence for sentence in on_topic if _stands_alone(sentence)]
    # Later pages know how things turned out.
    days = sorted({dates[page] for page in pages if page in dates})
    lateness = {page: days.index(dates[page]) / len(days) if page in dates else 0.5 for page in pages}
    standing = {page: math.sqrt(pages[page]) * (1 + lateness[page] / 2) for page in pages}
    merit = {sentence: _merit(sentence, relevance) * standing[sentence.document] for sentence in fitting}
    for sentence in fitting:
        # What a page only expected, one that is much later knows.
        is_overtaken = sentence.document in dates and days[-1] - dates[sentence.document] > OVERTAKEN_AFTER
        if is_overtaken and _LOOKS_AHEAD.search(sentence.text):
            merit[sentence] *= 0.2
    shortlist = _pick(merit, salience, SHORTLIST_PER_FINDING * count)
    meanings = closeness(relevance.question.text, [sentence.text for sentence in shortlist], model)
    for sentence, meaning in zip(shortlist, meanings or [], strict=False):
        merit[sentence] *= 0.7 + meaning
    picked = _pick({sentence: merit[sentence] for sentence in shortlist}, salience, count)
    if last_word := _last_word(relevance, dates, picked, salience):
        return [last_word, *picked][:count]
    return picked


def _last_word(
    relevance: Relevance, dates: dict[int, date], picked: list[Sentence], salience: dict[str, float]
) -> Sentence | None:
    """How it ended is often told only in passing, by a later page on something else."""
    if not (known := [dates[sentence.document] for sentence in picked if sentence.document in dates]):
        return None

    core = {term: salience[term] for term in sorted(salience, key=lambda term: (-salience[term], term))[:CORE_TERMS]}
    later = [
        sentence
        for sentence in relevance.sentences
        if dates.get(sentence.document, date.min) >= max(known)
        and sentence not in picked
        and coverage(core, sentence.terms) >= sum(core.values()) / 2
        and _OUTCOME.search(sentence.text)
        and _stands_alone(sentence)
    ]
    return max(later, key=lambda sentence: _worth(sentence, salience), default=None)


def _worth(sentence: Sentence, salience: dict[str, float]) -> float:
    return math.fsum(salience.get(term, 0) for term in sentence.terms) / math.pow(len(sentence.terms) + 10, 0.7)


def _salience(sentences: list[Sentence], pages: dict[int, float]) -> dict[str, float]:
    """A term matters when many of the pages use it, and use it more than once."""
    counts = Counter(term for sentence in sentences for term in sentence.terms)
    spread: dict[str, float] = defaultdict(float)
    for page, term in sorted({(sentence.document, term) for sentence in sentences for term in sentence.terms}):
        spread[term] += pages[page] / sum(pages.values())
    return {term: spread[term] * math.log(1 + count) for term, count in counts.items()}


def _stands_alone(sentence: Sentence) -> bool:
    text = sentence.text
    balanced = text.count("“") == text.count("”") and text.count('"') % 2 == 0 and text.count("(") == text.count(")")
    whole = balanced and _WHOLE.fullmatch(text) and not sentence.points_back
    glued_to_headline = sentence.paragraph.number == sentence.position == 0 and ": " in text[:40]
    return bool(whole) and not glued_to_headline and not _CHATTER.search(text) and 7 <= word_count(text) <= 60


def _merit(sentence: Sentence, relevance: Relevance) -> float:
    """Writers put what matters first, and facts come with figures."""
    early = 1 + 0.8 / (1 + sentence.paragraph.number / 2 + sentence.position)
    about = 0.3 + coverage(relevance.weights, sentence.terms) / 2 + _share(sentence.paragraph, relevance)
    concrete = 1.15 if re.search(r"\d", sentence.text) else 1
    clear = 0.6 if _VAGUE_OPENING.match(sentence.text) else 1
    return early * about * concrete * clear * (1.4 if _OUTCOME.search(sentence.text) else 1)


def _pick(merit: dict[Sentence, float], salience: dict[str, float], count: int) -> list[Sentence]:
    """Greedily, with what has been said counting for less each time, and a page that has spoken too."""
    worth, spoken = dict(salience), Counter[int]()

    def value(sentence: Sentence) -> float:
        return merit[sentence] * _worth(sentence, worth) * 0.8 ** spoken[sentence.document]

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
