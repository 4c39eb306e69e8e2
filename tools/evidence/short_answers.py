"""Holds the few words that the model answers with against the sentences that it read."""

from tools.evidence.checking.reading import read_sentence
from tools.evidence.claims import is_supported
from tools.evidence.passages import Sentence
from tools.evidence.question import Question
from tools.evidence.relevance import Candidate, Relevance, with_context
from tools.evidence.terms import coverage, terms

TO_THE_POINT = 0.4  # the share of the question that the sentence behind a short answer must have


def check_reply(said: str, shown: list[Candidate], relevance: Relevance) -> tuple[str | None, Candidate | None]:
    """The reply if it may be stated as the answer, and the sentence that it was taken from, if any."""
    question = relevance.question
    if question.terms.issuperset(terms(said)) and not (question.offers_choice and terms(said)):
        return None, None
    context = [Candidate(sentence, shown[-1].features, None) for sentence in with_context(shown)]
    source = next((candidate for candidate in [*shown, *context] if bears_out(candidate.sentence, said)), None)
    passes = (
        source is not None
        # Words that stand in a sentence are no answer if that sentence is about something else.
        and coverage(relevance.weights, source.terms) >= TO_THE_POINT
        # A reply that mixes in the question's words claims a connection that the sentence does not make.
        and source.sentence.titled_terms.issuperset(terms(said))
        and (question.wanted not in ("date", "number") or question.offers_choice or _has_figure(said))
        and not _is_wrong_figure(said, source.sentence, question)
    )
    return (said if passes else None), source


def bears_out(sentence: Sentence, said: str) -> bool:
    return is_supported(said, f"{sentence.paragraph.subject}: {sentence.text}")


def _has_figure(said: str) -> bool:
    return any(term.kind in ("figure", "date") for term in read_sentence(said).content)


def _is_wrong_figure(said: str, sentence: Sentence, question: Question) -> bool:
    """Any sentence that has a bare figure supports it. Of several, it must be about the nearest to what was asked."""
    given, asked = read_sentence(said).content, read_sentence(question.text).keys
    if not given or any(term.kind != "figure" for term in given):
        return False
    content = read_sentence(sentence.text).content
    marks = [at for at, term in enumerate(content) if term.key in asked]
    nearness = [
        (term.key, sum(1 / (at - mark) ** 2 for mark in marks))
        for at, term in enumerate(content)
        if term.kind == "figure" and term.key not in asked and (len(term.text) == 4) == (len(given[0].text) == 4)
    ]
    ours = max((near for key, near in nearness if key == given[0].key), default=0)
    return any(near > 1.5 * ours for _, near in nearness)
