"""A guided model confirms that a few passages are about the question, and then answers from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from pydantic import BaseModel

from tools.days import forms_in
from tools.evidence.details import figures_in
from tools.evidence.passages import Document, Passage, with_labels
from tools.evidence.ranking import closest_sentences
from tools.evidence.terms import names, terms
from tools.judge.verdicts import chance_of_yes, says_yes
from tools.model.client import Model
from tools.model.prompts import prompt
from tools.text import fold, one_line, sentences

UNRELATED_QUESTION = "when is my dentist appointment"
MOST_CHANCE_OF_AN_UNRELATED_ANSWER = 0.15  # Just above what a "No" without odds gets.


class Answer(BaseModel):
    answer: str


@dataclass(frozen=True)
class Reading:
    text: str
    sources: list[Passage]


def has_answer(model: Model, question: str, shown: Sequence[Passage]) -> bool:
    """Whether the model finds that the passages answer the question. The server keeps what it read for `read`."""
    return says_yes(model, _confirmation(question, shown))


def _confirmation(question: str, shown: Sequence[Passage]) -> str:
    return prompt(__file__, "read", texts=with_labels(shown), question=question, confirm=True)


def can_decline(model: Model) -> bool:
    """Whether the model sees that a text on something else has no answer. One that does not would answer anything."""
    note = Passage("The hall costs 80 a night. Paul fitted its boiler.", Document("Note of 3 March", ""))
    return chance_of_yes(model, _confirmation(UNRELATED_QUESTION, [note])) < MOST_CHANCE_OF_AN_UNRELATED_ANSWER


def read(model: Model, question: str, shown: Sequence[Passage], refusal: str = "") -> Reading | None:
    """The model's answer to the question from the shown passages, or None. `refusal` is why its last one failed."""
    asked = prompt(__file__, "read", texts=with_labels(shown), question=question, refusal=refusal, confirm=False)
    text = one_line(model.ask(asked, Answer, max_tokens=model.budget.reply, temperature=0).answer)
    # A small model cites the wrong number more often than not, so its words show where they come from.
    quotes = [] if "not found" in text.lower() else closest_sentences(text, shown, 2)
    sources = [passage for passage in shown if any(quote.text in passage.text for quote in quotes)]
    for passage in shown if sources else ():
        if (figures_in(text) - figures_in(with_labels(sources))) & figures_in(passage.text):
            sources.append(passage)
    return Reading(text[0].upper() + text[1:], sources) if sources else None


def unknown_names(answer: str, evidence: str) -> list[str]:
    """The names in the answer that the evidence lacks. A small model puts the question's names beside any figure."""
    known = " ".join([fold(evidence), *terms(evidence)])
    found = [name for sentence in sentences(answer) for name in names(sentence.partition(" ")[2])]
    found = [name for name in found if not forms_in(name, date.today())]
    return [name for name in found if not any(word in known for word in terms(name))]
