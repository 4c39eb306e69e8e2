"""The user's verdicts on drafts, whether a command, a button or a box in the file gave them."""

from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from memory import drafts, interactions
from memory.database import transaction
from memory.drafts import StoredDraft
from memory.errors import DaybreakError
from memory.state import load_memory, save_memory
from tools.outputs import read_ticks

APPROVE, REJECT = "draft:approve", "draft:reject"
LONGEST_WAIT = timedelta(days=14)


def give_verdict(run: int, verdict: int, reason: str = "") -> None:
    """Log a verdict on a run, over any ticked box. 1 approves, -1 rejects and 0 takes either back."""
    with transaction():
        for draft in drafts.written():
            if draft.run == run:
                drafts.record_review(draft, verdict, _ticked_if_readable(draft), draft.edited)
                given = reasons_for_rejections() | {run: reason}
                reasons = [(number, text) for number, text in given.items() if text]
                save_memory("draft", load_memory("draft") | {"reasons": reasons})
        interactions.set_approved(run, verdict)


def count_ticks() -> None:
    """Log the verdicts that were ticked in files since the drafter last read them."""
    for draft in drafts.written():
        if (ticked := _ticked_if_readable(draft)) != draft.ticked:
            drafts.record_review(draft, verdict_on(draft, ticked), ticked, draft.edited)


def reasons_for_rejections() -> dict[int, str]:
    return dict(load_memory("draft").get("reasons", []))


def current_verdict(draft: StoredDraft) -> int:
    return verdict_on(draft, _ticked_if_readable(draft))


def verdict_on(draft: StoredDraft, ticked: int) -> int:
    """The draft's verdict, given what its boxes say. A box counts when it changes, so a command can overrule it."""
    taken_back = not ticked and draft.approved == draft.ticked
    return ticked if ticked != draft.ticked and (ticked or taken_back) else draft.approved


def ticked_verdict(draft: StoredDraft) -> int:
    """The verdict of the file's boxes, or their last one if the file is gone. Both ticked give 0."""
    if not (draft.file and draft.file.is_file()):
        return draft.ticked
    ticks = read_ticks(draft.file)
    return (APPROVE in ticks) - (REJECT in ticks)


def rejected_drafts() -> list[StoredDraft]:
    return [draft for draft in drafts.written() if current_verdict(draft) < 0]


def is_recent(draft: StoredDraft, today: date) -> bool:
    """Whether it is a real draft of the last two weeks whose file is still there."""
    is_real = draft.has_text and not draft.rehearsal
    return is_real and draft.day >= today - LONGEST_WAIT and draft.file is not None and draft.file.is_file()


def waiting_drafts(today: date | None = None) -> list[tuple[str, Path]]:
    """The title and file of each recent draft that is neither approved nor rejected, newest first."""
    recent = (draft for draft in drafts.written() if is_recent(draft, today or date.today()))
    return [(draft.title, draft.file) for draft in recent if draft.file and not current_verdict(draft)]


def _ticked_if_readable(draft: StoredDraft) -> int:
    """The verdict of the file's boxes, or their last one if it can't be read. The drafter names such a file."""
    with suppress(DaybreakError):
        return ticked_verdict(draft)
    return draft.ticked
