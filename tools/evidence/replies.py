"""What can stand of the chat model's reply to a question: its sentence, its key words with a quote, or nothing."""

import math
import re
from decimal import Decimal
from itertools import permutations

from tools.evidence.answers import READER_IS_SURE, Answer, quoted
from tools.evidence.claims import backing_quotes, entailment, is_supported, log_odds
from tools.evidence.details import tokens_of, unsupported_details
from tools.evidence.language import is_english
from tools.evidence.passages import ANSWER_WORDS, Passage, first_words, with_labels, word_count
from tools.evidence.questions import Wanted
from tools.evidence.ranking import closest_sentences, rank
from tools.evidence.selection import read_closely
from tools.evidence.terms import names, terms
from tools.model.client import Model
from tools.model.prompts import prompt
from tools.text import fold, one_line, sentences

# In log odds that a reply is to the point: enough for a sentence that passed the check, and for its key words alone.
TO_THE_POINT, CLEARLY_TO_THE_POINT = -1.5, 1.0
READER_SHARE = 1 / 3
# A yes or no takes an inference that the entailment model is seldom sure of. Below this, it sees none.
PLAUSIBLE = -2.0
SHORTEST_SENTENCE = 4
DECIDING = 5  # sentences that are tried as the deciding one
_VERDICT = re.compile(r"(?i)(?!no\. ?\d)(yes|no)(?:[,.:;!]\s*|$)")


def check_reply(question: str, wanted: Wanted, reply: str, shown: list[Passage], model: Model) -> Answer | None:
    if wanted is Wanted.VERDICT or _VERDICT.match(reply):
        answer = _verdict(question, reply, shown, model)
    else:
        answer = _statement(question, reply, shown, model)
    # A few words are no instructions.
    return None if answer and wanted is Wanted.STEPS and answer.standing != "checked" else answer


def _statement(question: str, reply: str, shown: list[Passage], model: Model) -> Answer | None:
    # A few bare words follow from any text that has them, so they can only point to a quote.
    is_bare = word_count(reply) < SHORTEST_SENTENCE
    backing = {text: backing_quotes(text, shown, model) for text in ([] if is_bare else sentences(reply))}
    if passed := " ".join(text for text, quotes in backing.items() if quotes):
        quotes = list(dict.fromkeys(quote for found in backing.values() for quote in found))
        needed = TO_THE_POINT if all(backing.values()) else CLEARLY_TO_THE_POINT
        if _to_the_point(question, passed, quotes, shown, model) >= needed:
            return Answer(first_words(passed), quotes, "checked", first_words(passed))
    return _both_sides(reply, shown) or _in_source_words(question, reply, shown, model)


def _both_sides(reply: str, shown: list[Passage]) -> Answer | None:
    """A difference that the model worked out is in no source. Code finds the two figures that give it."""
    lacking = unsupported_details(reply, with_labels(shown))
    gaps = [Decimal(token.key) for token in tokens_of(reply) if token.kind == "figure" and token.text in lacking]
    # Small whole numbers give any difference by chance.
    if len(gaps) != 1 or not (gaps[0] % 1 or gaps[0] > 100):
        return None
    named = [set(terms(name)) for name in names(reply)]
    figures = [
        (Decimal(token.key), token.unit, sentence)
        for passage in shown
        for sentence in passage.sentences()
        if word_count(sentence.text) < ANSWER_WORDS // 2 - 3
        and any(name <= set(terms(sentence.text)) for name in named)
        for token in tokens_of(sentence.text)
        if token.kind == "figure"
    ]
    for (more, unit, one), (less, other_unit, other) in permutations(figures, 2):
        if more - less == gaps[0] and unit == other_unit:
            quotes = list(dict.fromkeys([one, other]))
            text = " ".join(f"“{one_line(quote.text)}”" for quote in quotes)
            return Answer(f"{text} The difference is {gaps[0].normalize():,f}.", quotes, "quoted")
    return None


def _in_source_words(question: str, reply: str, shown: list[Passage], model: Model) -> Answer | None:
    """The sentence gives way to the source's, if a second opinion finds the same answer there."""
    quotes = closest_sentences(reply, shown)
    if quotes and is_english(quotes[0].text):
        is_bare = word_count(reply) < SHORTEST_SENTENCE
        short = reply if is_bare else read_closely(question, [reply], model)[0][0]
        own = set(terms(short)) - set(terms(question))
        texts = [with_labels(quotes), with_labels(holding(quotes, shown)), *(passage.titled for passage in shown)]
        spans = sorted(read_closely(question, texts, model), key=lambda span: -span[1])
        agreed = [words for words, _ in spans if own and own <= set(terms(words))]
        every = [*quotes, *(sentence for passage in shown for sentence in passage.sentences())]
        holders = [sentence for words in agreed for sentence in every if words in sentence.text]
        # The reader can't join two sources or choose between two sides, and the entailment model can.
        if (
            not holders
            and not is_bare
            and max(entailment([(text, reply) for text in texts[:2]], model) or [(0, 0)])[0] > 0
        ):
            holders = [quote for quote in quotes if terms(short) and set(terms(short)) <= set(terms(quote.text))]
    else:
        short = _news(reply, question) or reply
        own = set(terms(reply)) - set(terms(question))
        shared = {quote: len(own.intersection(terms(quote.text))) for quote in quotes}
        holders = sorted((quote for quote in quotes if 3 * shared[quote] >= len(own) > 0), key=lambda q: -shared[q])
    quotes = list(dict.fromkeys([*holders[:1], *quotes]))
    if not holders or unsupported_details(short, with_labels(quotes)):
        return None
    if _to_the_point(question, short, quotes, shown, model, by_quotes=True) < CLEARLY_TO_THE_POINT:
        return None
    return quoted(quotes, short if fold(short) in fold(holders[0].text) else None)


def holding(quotes: list[Passage], shown: list[Passage]) -> list[Passage]:
    return [passage for passage in shown if any(quote.text in passage.text for quote in quotes)]


def _news(reply: str, question: str) -> str:
    """The reply's words that are not the question's, for a language that the reader does not know."""
    asked = set(terms(question))
    return " ".join(word for word in re.findall(r"\d+|[^\W\d]+", reply) if asked.isdisjoint(terms(word)))


def _to_the_point(
    question: str, reply: str, quotes: list[Passage], shown: list[Passage], model: Model, by_quotes: bool = False
) -> float:
    """A true sentence can still be about something else. Both the reader and the chat model are asked.

    The latter sees the quotes too where the reply has not been checked against them.
    """
    texts = [with_labels(quotes), *(passage.titled for passage in holding(quotes, shown))]
    found = max(odds for _, odds in read_closely(question, texts, model)) if is_english(" ".join(texts)) else 0.0
    if found <= -READER_IS_SURE or (found >= READER_IS_SURE and not by_quotes):
        return math.copysign(math.inf, found)
    asked = prompt(__file__, "answers", question=question, reply=reply, quotes=texts[0] if by_quotes else "")
    return READER_SHARE * min(found, READER_IS_SURE) + log_odds(model.chance_of_yes(asked))


def _verdict(question: str, reply: str, shown: list[Passage], model: Model) -> Answer | None:
    """The yes or no is asked for again beside the deciding quotes alone, and must not have changed."""
    first = _VERDICT.match(reply)
    fact = reply[first.end() :] if first else reply
    every = [sentence for passage in shown for sentence in passage.sentences()]
    near = list(rank(question, every, model))[:DECIDING]
    candidates = [closest_sentences(fact or question, shown), *([sentence] for sentence in near)]
    odds = entailment([(with_labels(quotes), fact or question) for quotes in candidates], model) or []
    # A bare "No" leaves only the question to hold against the quotes.
    backed = [denied if not fact and reply.lower().startswith("no") else follows for follows, denied in odds]
    quotes = candidates[backed.index(max(backed))]
    if not quotes or max(backed) < PLAUSIBLE:
        return None
    asked = prompt(__file__, "verdict", quote=with_labels(quotes), fact=fact, question=question)
    word = "Yes" if model.chance_of_yes(asked) >= 0.5 else "No"
    if first and first[1].capitalize() != word:
        return None
    if fact and is_supported(fact, with_labels(quotes), model):
        text = first_words(f"{word}. {fact[0].upper()}{fact[1:]}")
        return Answer(text, quotes, "checked", text)
    return quoted(quotes, word)
