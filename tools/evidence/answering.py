"""From a question and passages to a short, checked answer with its quotes, or to no answer."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from tools.evidence.answers import Answer, best_match, extracted
from tools.evidence.language import language_of
from tools.evidence.passages import ANSWER_WORDS, Passage, as_source, by_source, first_words
from tools.evidence.questions import Wanted, wanted_by
from tools.evidence.replies import check_reply
from tools.evidence.selection import likeliest, select
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.small.catalog import READER
from tools.text import one_line, short_date

NOT_FOUND = "not found"


class _Said(BaseModel):
    answer: str
    source: int


def answer_question(question: str, passages: Sequence[Passage], model: Model) -> Answer | None:
    wanted = wanted_by(question, model)
    shown = select(question, wanted, likeliest(question, passages, model), passages, model)
    return answer_from(question, wanted, shown, model)


def answer_from(question: str, wanted: Wanted, shown: list[Passage], model: Model) -> Answer | None:
    """None when the passages, which are those chosen for reading, do not answer."""
    if not shown:
        return None
    if not model.small(READER):
        return best_match(question, shown, model)
    try:
        answer, cited = _read(question, wanted, shown, model)
        if not answer and cited and len(cited) < len(shown):  # Several texts at once confuse a small model.
            answer, _ = _read(question, wanted, cited, model)
    except ModelError:
        return extracted(question, wanted, shown, model) or best_match(question, shown, model)
    answer = answer or extracted(question, wanted, shown, model)
    is_moving = wanted is Wanted.VERDICT and len({passage.document.published for passage in shown} - {None}) > 1
    return _dated(answer) if answer and (wanted is Wanted.LATEST or is_moving) else answer


def _read(question: str, wanted: Wanted, shown: list[Passage], model: Model) -> tuple[Answer | None, list[Passage]]:
    """What can stand of the model's reply, and the passages that it cited."""
    sources = by_source(shown)
    asked = prompt(
        __file__,
        "answer",
        sources=map(as_source, sources),
        question=question,
        wanted=wanted,
        language=language_of(shown[0].text),
    )
    said = model.ask(asked, _Said, max_tokens=model.budget.reply * (2 if wanted is Wanted.STEPS else 1))
    reply = one_line(re.sub(r" ?\[\d+\]", "", said.answer))
    if not any(map(str.isalnum, reply)) or NOT_FOUND in reply.lower():
        return None, []
    cited = sources[said.source - 1] if 0 < said.source <= len(sources) else []
    ordered = [*cited, *(passage for passage in shown if passage not in cited)]
    answer = check_reply(question, wanted, reply, ordered, model)
    model.count(kept=bool(answer and answer.standing == "checked"))
    return answer, cited


def _dated(answer: Answer) -> Answer:
    if not (days := [quote.document.published for quote in answer.quotes[:1] if quote.document.published]):
        return answer
    return replace(answer, text=f"{first_words(answer.text, ANSWER_WORDS - 5)} (As of {short_date(days[0])}.)")
