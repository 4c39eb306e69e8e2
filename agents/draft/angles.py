"""A topic's subject, which the sources report, and its angle, which they may only touch on."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from tools.evidence.classifier import classify
from tools.evidence.terms import names, terms
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.text import one_line

EXAMPLES = Path(__file__).with_name("topic_kinds.txt")


class Angle(BaseModel):
    subject: str
    affected: str
    """Whom or what the subject is to be weighed for. Empty for a plain topic."""


def angle_of(topic: str, model: Model) -> Angle:
    """Both are in the topic's own words."""
    if next(iter(classify(topic, EXAMPLES, model)), "") != "angle":
        return Angle(subject=topic, affected="")
    with suppress(ModelError):
        found = model.ask(prompt(__file__, "angle", topic=topic), Angle, max_tokens=50)
        subject, affected, asked = (set(terms(text)) for text in (found.subject, found.affected, topic))
        if subject and subject < asked and (affected & asked) - subject:
            return Angle(subject=one_line(found.subject), affected=one_line(found.affected))
    return Angle(subject=" ".join(names(topic)) or topic, affected="")
