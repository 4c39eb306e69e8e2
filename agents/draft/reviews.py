"""What the user made of earlier drafts: their verdict, by command or by box, and the text as they left it."""

from dataclasses import dataclass
from pathlib import Path

from agents.draft.prose import prose_of
from agents.draft.verdicts import ticked_verdict, verdict_on
from memory import drafts, interactions
from memory.drafts import StoredDraft
from memory.errors import DaybreakError
from tools.files import read_limited
from tools.outputs import LARGEST_OUTPUT
from tools.run import Run
from tools.text import decode


@dataclass(frozen=True)
class Review:
    draft: StoredDraft
    verdict: int
    """1 approved, -1 rejected, 0 not reviewed."""
    text: str = ""
    """The prose of an approved draft, as the user edited it."""
    first_text: str = ""
    """The same as Daybreak wrote it."""


def read_reviews(run: Run) -> list[Review]:
    """The review of each earlier draft, newest first. Ticks and edits are saved, so that they outlast the file."""
    reviews = []
    for draft in drafts.written():
        try:
            reviews.append(_review(run, draft))
        except DaybreakError as error:
            run.warn(f"An earlier draft could not be read. {error}")
            reviews.append(Review(draft, draft.approved))
    return reviews


def _review(run: Run, draft: StoredDraft) -> Review:
    """The draft's verdict and, if it is approved, its prose before and after the user's edits."""
    ticked = ticked_verdict(draft)
    verdict = verdict_on(draft, ticked)
    text = first_text = ""
    if verdict > 0:
        first_text = prose_of(interactions.get(draft.run).output)
        text = prose_of(text_of_file(draft.file)) or draft.edited or first_text
    if (ticked, verdict, text) != (draft.ticked, draft.approved, draft.edited):
        run.after_write(lambda: drafts.record_review(draft, verdict, ticked, text))
    return Review(draft, verdict, text, first_text)


def text_of_file(file: Path | None) -> str:
    """The file's text, or nothing if it is gone."""
    return decode(read_limited(file, LARGEST_OUTPUT)) if file and file.is_file() else ""
