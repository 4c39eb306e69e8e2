"""Two or three checked sentences for each top story, from its articles."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import pairwise

from agents.digest.passages import DEBRIS, Sentence, runs_of
from agents.digest.pool import Candidate
from agents.digest.reading import Articles, Excerpt
from agents.digest.report import Quotation
from tools.evidence.claims import backing_quotes
from tools.evidence.language import is_english
from tools.evidence.passages import Document, Passage, word_count
from tools.evidence.retelling import whole_sentences
from tools.evidence.terms import names, terms
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.small.catalog import RANKER
from tools.run import Run
from tools.text import one_line, sentences

SHORT_ENOUGH = 170  # characters; a passage this short is its own summary
MOST_SENTENCES, ENOUGH_WORDS, MOST_WORDS = 3, 40, 75
REPLY_TOKENS = 90
TOKENS_SHARE = 0.8  # of the evidence for one answer: all that a story may cost, its checks included
NEW_TERMS = 3  # a sentence says at least this much that the headline and the others do not
REPEATS = 0.5  # the share of a quote's words that, said already, makes it a repeat
_LIST_MARKS = re.compile(r"\*\*|^\s*(?:[-*•]|\d[.)]|\w+:)\s+", re.MULTILINE)
_FINISHED = re.compile(r"[.!。][\"”’)]?$")


@dataclass(frozen=True)
class Summary:
    text: str = ""
    quotes: list[Quotation] = field(default_factory=list)


def summarise(run: Run, articles: Articles, candidates: list[Candidate]) -> list[Summary]:
    """Later articles are fetched while the model works on the first."""
    summaries, unread = [], []
    with ThreadPoolExecutor(8) as pool:
        readings = run.track(pool.map(articles.read, candidates), "Summarising", len(candidates))
        for reading, candidate in zip(readings, candidates, strict=True):
            quotes = [
                Quotation(text=text, url=one.item.link) for one in reading.excerpts for text in runs_of(one.sentences)
            ]
            text = summary_of(run.model, candidate.lead.title, reading.excerpts) if quotes else ""
            summaries.append(Summary(text, quotes))
            unread += [reading.unread] if reading.unread else []
    if unread:
        run.hint(f"Articles from {', '.join(dict.fromkeys(unread))} could not be read, so the feed's words stand in.")
    return summaries


def summary_of(model: Model, title: str, excerpts: list[Excerpt]) -> str:
    source = "\n\n".join(excerpt.text for excerpt in excerpts)
    # Without the small models, or in another language, hardly any rewording could pass the check.
    if len(source) <= SHORT_ENOUGH or not (model.small(RANKER) and is_english(source)):
        return _own_words(excerpts[0])
    last_token = model.usage.tokens + TOKENS_SHARE * model.budget.evidence
    try:
        reply = model.ask(prompt(__file__, "summary", title=title, text=source), max_tokens=REPLY_TOKENS)
    except ModelError:
        return _own_words(excerpts[0])
    written = _telling([one_line(one) for one in sentences(_LIST_MARKS.sub("", reply))], title)
    passed = _checked(written, excerpts, model, last_token)
    for sentence in written:
        model.count(sentence in passed)
    return _mended(written, passed, title, excerpts[0]) if passed else _own_words(excerpts[0])


def _telling(written: list[str], title: str) -> list[str]:
    """The first few whole sentences that each add something."""
    kept: list[str] = []
    for sentence in filter(_FINISHED.search, written):
        is_news = len(set(terms(sentence)) - set(terms(" ".join([title, *kept])))) >= NEW_TERMS
        if is_news and (len(kept) < 2 or word_count(" ".join([*kept, sentence])) <= MOST_WORDS):
            kept.append(sentence)
    return kept[:MOST_SENTENCES]


def _checked(written: list[str], excerpts: list[Excerpt], model: Model, last_token: float) -> set[str]:
    """Those that pass. The tokens may not last for the chat model's opinion of each, so doubtful ones have it first."""
    passages = [
        # With the sentence before it, which says who "she" is.
        Passage(" ".join(sentence.text for sentence in pair if sentence), Document(excerpt.item.title, excerpt.text))
        for excerpt in excerpts
        for pair in pairwise([None, *excerpt.sentences])
    ]
    doubtful_first = sorted(written, key=lambda one: bool(backing_quotes(one, passages, model, spare_tokens=0)))
    return {one for one in doubtful_first if backing_quotes(one, passages, model, last_token - model.usage.tokens)}


def _mended(written: list[str], passed: set[str], title: str, excerpt: Excerpt) -> str:
    """A sentence that failed gives way to the article's own, in quotation marks, unless the others tell enough."""
    told = {place: sentence for place, sentence in enumerate(written) if sentence in passed}
    for place, sentence in enumerate(written):
        so_far = " ".join(told.values())
        is_needed = place == 0 or len(told) < 2 or word_count(so_far) < ENOUGH_WORDS
        if place not in told and is_needed and (quote := _stand_in(sentence, excerpt, title, so_far)):
            told[place] = f"“{quote}”"
    text = " ".join(told[place] for place in sorted(told))
    # Without its opening, the rest may not say whom it is about.
    return text if 0 in told or (len(told) > 1 and text.startswith(tuple(names(text)))) else _own_words(excerpt)


def _stand_in(failed: str, excerpt: Excerpt, title: str, told: str) -> str:
    """The article's best sentence on what the failed one was about, among those that say something new."""
    meant, said, is_short_of_two = set(terms(failed)), set(terms(told)), len(sentences(told)) < 2

    def fits(sentence: Sentence) -> bool:
        own = set(terms(sentence.text))
        is_whole = whole_sentences(Passage(sentence.text, Document("", ""))) and sentence.text[0] not in "\"“'‘"
        is_new = len(own & said) < REPEATS * len(own) and len(own - said - set(terms(title))) >= NEW_TERMS
        is_short = word_count(f"{told} {sentence.text}") <= MOST_WORDS
        is_apt = len(own & meant) >= NEW_TERMS or (is_short_of_two and sentence.worth >= 2 * DEBRIS)
        return bool(is_whole) and is_new and is_short and is_apt and sentence.worth >= DEBRIS

    def merit(sentence: Sentence) -> float:
        return sentence.worth + len(meant.intersection(terms(sentence.text))) / len(meant)

    best = max(filter(fits, excerpt.sentences), key=merit, default=None)
    return best.text if best else ""


def _own_words(excerpt: Excerpt) -> str:
    """The passage's opening, as far as it runs on without a gap."""
    opening = excerpt.sentences[:1]
    for sentence in excerpt.sentences[1:MOST_SENTENCES]:
        so_far = word_count(runs_of(opening)[0])
        if sentence.worth < DEBRIS or so_far >= ENOUGH_WORDS or so_far + word_count(sentence.text) > MOST_WORDS:
            break
        opening.append(sentence)
    return runs_of(opening)[0]
