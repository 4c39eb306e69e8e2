"""Sorts the evidence into sections, each about one side of the topic."""

from dataclasses import dataclass

from agents.draft.formats import Format
from agents.research.evidence import Evidence, Source
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.errors import ModelError

STRAY = 0.55  # a note this much less central than the most central one is about something else
SAME_POINT = 0.85
RANK_DISCOUNT = 0.9


@dataclass(frozen=True, eq=False)
class Note:
    """A source's own words, for a section to be written from."""

    quote: str
    source: Source


def outline(topic: str, evidence: Evidence, form: Format, model: Model) -> list[list[Note]]:
    """The notes of each section. The first section holds what is most central, and serves as the lead."""
    sources = {source.n: source for source in evidence.sources}
    notes = [Note(finding.quote, sources[finding.sources[0]]) for finding in evidence.findings]
    if not notes:
        return []
    *alike, to_topic = _likeness([*(note.quote for note in notes), topic], model)
    central = [to_topic[at] + (sum(row[:-1]) - row[at]) / len(notes) for at, row in enumerate(alike)]
    left: list[int] = []
    for at in range(len(notes)):
        if central[at] >= STRAY * max(central) and all(alike[at][other] < SAME_POINT for other in left):
            left.append(at)

    sections: list[list[Note]] = []
    while left and len(sections) < form.sections:
        # Findings come best first; the lead must also be squarely on the topic.
        seed = left[0] if sections else max(left, key=lambda at: central[at] * RANK_DISCOUNT**at)
        nearest = sorted((at for at in left if at != seed), key=lambda at: -alike[seed][at])
        members = [seed, *nearest[: form.notes_per_section - 1]]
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
