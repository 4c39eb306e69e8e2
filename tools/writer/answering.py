"""From a question and passages to a short, checked answer with its quotes, or to no answer."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tools.evidence.answers import Answer, best_match
from tools.evidence.language import language_of
from tools.evidence.passages import ANSWER_WORDS, Passage, first_words, with_labels
from tools.evidence.selection import Wanted, likeliest, select, wanted_by
from tools.guide.writing import is_to_the_point
from tools.judge import verdicts
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.text import short_date
from tools.writer.piece import Paragraph, sentences_of
from tools.writer.writing import Writer

NOT_FOUND = "not found"
_YES_OR_NO = re.compile(r"(?i)(?!no\. ?\d)(yes|no)(?:[,.:;!]\s*|$)")


def answer_question(question: str, passages: Sequence[Passage], model: Model) -> Answer | None:
    wanted = wanted_by(question, model)
    shown = select(question, wanted, likeliest(question, passages, model), passages, model, first=[])
    return answer_from(question, wanted, shown, model)


def answer_from(question: str, wanted: Wanted, shown: list[Passage], model: Model) -> Answer | None:
    """The model's checked answer from the shown passages, or None. Without a model, their best match."""
    if not shown:
        return None
    writer = Writer(model, language_of(shown[0].text), question=question)
    try:
        if not writer.can_write:
            return best_match(question, shown, model)
        answer = _checked_answer(question, wanted, shown, writer)
    except ModelError:
        return best_match(question, shown, model)
    if not (answer and (day := answer.quotes[0].document.published)):
        return answer
    is_moving = _YES_OR_NO.match(answer.text) and len({passage.document.published for passage in shown} - {None}) > 1
    dated = f"{first_words(answer.text, ANSWER_WORDS - 5)} (As of {short_date(day)}.)"
    return replace(answer, text=dated) if wanted is Wanted.LATEST or is_moving else answer


def _checked_answer(question: str, wanted: Wanted, shown: list[Passage], writer: Writer) -> Answer | None:
    # Offered "Not found", a guided model takes it for half of what the texts do say. So the check declines for it.
    task = prompt(__file__, "answer", question=question, wanted=wanted, is_capable=writer.is_capable)
    verdict, draft = _split_off_verdict(writer.draft(task, shown, ANSWER_WORDS))
    if not draft or NOT_FOUND in draft[0].text.lower():
        return None
    second_verdict, kept = _split_off_verdict(writer.mended(draft, task, shown, ANSWER_WORDS))
    quotes = list(dict.fromkeys(quote for sentence in sentences_of(kept) for quote in sentence.quotes))
    if not quotes or NOT_FOUND in (text := kept[0].text).lower():
        return None
    if verdict := second_verdict or verdict:
        is_an_answer = _second_verdict(question, shown if writer.is_capable else quotes, text, writer.model) == verdict
        text = f"{verdict.capitalize()}. {text}"
    elif writer.is_capable:
        asked = prompt(__file__, "answers", question=question, reply=text, texts=with_labels(shown))
        is_an_answer = verdicts.says_yes(writer.model, asked)
    else:
        is_an_answer = is_to_the_point(writer.model, question, text, quotes, shown)
    return Answer(first_words(text), quotes, "checked", first_words(text)) if is_an_answer else None


def _split_off_verdict(paragraphs: list[Paragraph]) -> tuple[str, list[Paragraph]]:
    """The "yes" or "no" that the reply opens with, if any, and the rest as one paragraph."""
    sentences, verdict = sentences_of(paragraphs), ""
    if sentences and (found := _YES_OR_NO.match(sentences[0].text)):
        verdict, rest = found[1].lower(), sentences[0].text[found.end() :]
        sentences[:1] = [replace(sentences[0], text=rest[0].upper() + rest[1:])] if rest else []
    return verdict, [Paragraph(sentences)] if sentences else []


def _second_verdict(question: str, texts: list[Passage], reason: str, model: Model) -> str:
    """The model's "yes", "no" or "unknown" from the texts and its checked reason, without sight of its first."""
    asked = f"{with_labels(texts)}\n{reason}\n\nQuestion: {question}\n\nWhat do the texts say?"
    return verdicts.likeliest(model, asked, {"yes": "", "no": "", "unknown": "they do not settle it"})
