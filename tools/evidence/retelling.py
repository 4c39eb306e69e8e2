"""Passages retold as a paragraph of checked sentences."""

import re
from dataclasses import dataclass

from tools.evidence.claims import backing_quotes
from tools.evidence.passages import Passage, as_source, by_source, word_count
from tools.evidence.ranking import closest_sentences
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.small.catalog import RANKER
from tools.text import STOP_WORDS, one_line, sentences, words

_WHOLE = re.compile(r"[^\Wa-z].*[.。][\"”’»)]?")
_LEANING = STOP_WORDS - {"the", "a", "an", "on", "in", "at", "by", "after", "during"}
_PRONOUNS, PRONOUN_WITHIN = {"he", "she", "they", "his", "her", "their", "it", "its"}, 3


@dataclass(frozen=True)
class Told:
    """A sentence of the account."""

    text: str
    quotes: list[Passage]


def retell(question: str, part: list[Passage], model: Model, count: int, *, is_old: bool = False) -> list[Told]:
    """The model's sentences that pass the check. One that fails gives way to the quote behind it."""
    sources = map(as_source, by_source(part))
    asked = prompt(__file__, "paragraph", sources=sources, question=question, count=count, is_old=is_old)
    try:
        reply = model.ask(asked, max_tokens=2 * model.budget.reply) if model.small(RANKER) else ""
    except ModelError:
        return []
    told = []
    for sentence in filter(_WHOLE.fullmatch, sentences(one_line(reply))):
        quotes = backing_quotes(sentence, part, model)
        model.count(kept=bool(quotes))
        if quotes:
            told.append(Told(sentence, quotes))
        else:
            told += [as_quote(quote) for quote in closest_sentences(sentence, part, 1) if whole_sentences(quote)]
    return told


def as_quote(sentence: Passage) -> Told:
    return Told(f"“{sentence.text}”", [sentence])


def leans_back(text: str) -> bool:
    """Whether it opens with a small word that needs the sentence before it, as "He" or "But" does."""
    first = words(text)[:PRONOUN_WITHIN]
    return bool(_LEANING.intersection(first[:1]) or _PRONOUNS.intersection(first))


def whole_sentences(passage: Passage) -> list[Passage]:
    """Without headings, captions and halves of quotations."""

    def is_whole(text: str) -> bool:
        paired = text.count("“") == text.count("”") and text.count('"') % 2 == 0 and text.count("(") == text.count(")")
        return paired and bool(_WHOLE.fullmatch(text)) and 7 <= word_count(text) <= 60

    return [sentence for sentence in passage.sentences() if is_whole(sentence.text)]
