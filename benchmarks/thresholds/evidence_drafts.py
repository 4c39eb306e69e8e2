"""How the drafter reads notes, what it leaves out, and which topics it takes for the same."""

from agents.draft.choosing import is_same_topic
from agents.draft.notes import Part, notes_in_file
from agents.draft.writing import is_told, without_asides, without_closing_asides
from benchmarks.common import scratch_home
from benchmarks.thresholds.evidence_checks import ROWS, worth
from benchmarks.thresholds.evidence_pages import model_in_empty_home
from benchmarks.thresholds.sweep import Measure
from tools.writer.piece import Sentence
from tools.writer.writing import Writer


def points_without_asides() -> float:
    """Lines of notes that rightly go into the post, less two for each aside that does."""
    score = 0
    with model_in_empty_home() as model:
        for notes in ROWS["notes"]:
            kept, _ = without_asides(Part("", [line for line, *_ in notes["lines"]]), notes["title"], Writer(model))
            score += sum(worth(line in kept, bool(reworded)) for line, *reworded in notes["lines"])
    return score


def endings_without_asides() -> float:
    """Sentences that rightly keep their last clause, less two for each that keeps an aside."""
    score = 0
    with model_in_empty_home() as model:
        for text, is_aside in ROWS["closings"]:
            left_out: list[str] = []
            without_closing_asides([Sentence(text)], "Notes", Writer(model), left_out)
            score += worth(not left_out, not is_aside)
    return score


def points_seen_as_told() -> float:
    """Reworded points that are seen in their paragraph, less two for each that is seen there once it is taken out."""
    score = 0
    for notes in ROWS["notes"]:
        reworded = {line[0]: Sentence(line[1]) for line in notes["lines"] if line[1:]}
        for point, own in reworded.items():
            for paragraph in (list(reworded.values()), [other for other in reworded.values() if other != own]):
                score += worth(is_told(point, list(reworded), paragraph), own in paragraph)
    return score


def notes_laid_out() -> float:
    """Files of notes whose title and points are read as labelled."""
    score = 0
    with scratch_home() as home:
        for text, title, points in ROWS["layouts"]:
            (file := home / "untitled.md").write_text(text, "utf-8")
            notes = notes_in_file(file)
            score += (notes.title, notes.points) == (title or "untitled", points)
    return score


def rejected_topics() -> float:
    """Rewordings of a rejected topic that are passed over, less two for each other topic that is."""
    return sum(worth(is_same_topic(later, rejected), is_same) for rejected, later, is_same in ROWS["topics"])


NOTES, WRITING = "agents.draft.notes", "agents.draft.writing"
MEASURES = [
    Measure(points_without_asides, {"tools.evidence.claims.EVEN_ODDS": (0.2, 0.4, 0.6, 0.8)}, noise=2),
    Measure(endings_without_asides, {f"{WRITING}.MOST_WORDS_OF_A_CLOSING_ASIDE": (0, 2, 8)}, noise=2),
    Measure(points_seen_as_told, {f"{WRITING}.LEAST_SHARE_OF_TERMS_TOLD": (0, 0.15, 0.5, 0.8)}, noise=2),
    Measure(
        notes_laid_out,
        {
            f"{NOTES}.LONGEST_TITLE_WORDS": (6, 20),
            f"{NOTES}.LONGEST_LABEL_WORDS": (1, 6),
            f"{NOTES}.LONGEST_POINT_WORDS": (16, 80),
        },
    ),
    Measure(rejected_topics, {"tools.writer.piece.LEAST_SHARE_OF_TERMS_SAID": (0.5, 0.65, 0.85, 1)}, noise=2),
]
