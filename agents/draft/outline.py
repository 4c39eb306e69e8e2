"""Sorts the evidence into sections, each about one side of the topic."""

from agents.draft.formats import Format
from tools.evidence.passages import Passage
from tools.evidence.ranking import rank
from tools.evidence.selection import worth_reading
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.errors import ModelError

SAME_POINT = 0.85


def outline(topic: str, quotes: list[Passage], form: Format, model: Model) -> list[list[Passage]]:
    """The notes of each section, from quotes that come best first. The first section serves as the lead."""
    on_topic = worth_reading(rank(topic, quotes, model))
    notes = [quote for quote in quotes if quote in on_topic]
    if not notes:
        return []
    alike = _likeness([note.text for note in notes], model)
    left: list[int] = []
    for at in range(len(notes)):
        if all(alike[at][other] < SAME_POINT for other in left):
            left.append(at)

    sections: list[list[Passage]] = []
    while left and len(sections) < form.sections:
        seed, *others = left
        members = [seed, *sorted(others, key=lambda at: -alike[seed][at])[: form.notes_per_section - 1]]
        left = [at for at in left if at not in members]
        if len(members) > 1 or not sections:
            sections.append([notes[at] for at in members])
    return sections


def _likeness(texts: list[str], model: Model) -> list[list[float]]:
    """Of every text to every other: by meaning, or without an embedding model by shared words."""
    try:
        vectors = model.embed(texts, cache=False)
    except ModelError:
        bags = [set(terms(text)) for text in texts]
        return [[len(one & other) / (min(len(one), len(other)) + 8) for other in bags] for one in bags]
    return [[max(0.0, float(cosine)) for cosine in row] for row in vectors @ vectors.T]
