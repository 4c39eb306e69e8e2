"""Which drafts have a verdict, and which still wait for one."""

from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from memory import drafts
from memory.drafts import StoredDraft
from memory.errors import DaybreakError
from tools.outputs import read_ticks

APPROVE, REJECT = "draft:approve", "draft:reject"
PATIENCE = timedelta(days=14)


def ticked_verdict(draft: StoredDraft) -> int:
    """What the file's boxes say, or last said if it is gone. Both ticked say nothing."""
    if not (draft.file and draft.file.is_file()):
        return draft.ticked
    ticks = read_ticks(draft.file)
    return (APPROVE in ticks) - (REJECT in ticks)


def verdict_on(draft: StoredDraft, ticked: int) -> int:
    """A box counts when it changes, so that `daybreak reject` can overrule an old tick."""
    taken_back = not ticked and draft.approved == draft.ticked
    return ticked if ticked != draft.ticked and (ticked or taken_back) else draft.approved


def rejected_drafts() -> list[StoredDraft]:
    """By command, or by a box that the drafter may not have read yet."""
    rejected = []
    for draft in drafts.written():
        ticked = draft.ticked
        with suppress(DaybreakError):
            ticked = ticked_verdict(draft)
        if verdict_on(draft, ticked) < 0:
            rejected.append(draft)
    return rejected


def waiting_drafts(today: date | None = None) -> list[tuple[str, Path]]:
    """Title and file of each recent draft that is neither approved nor rejected, newest first."""
    since = (today or date.today()) - PATIENCE
    waiting = []
    for draft in drafts.written():
        if draft.has_text and not draft.rehearsal and draft.day >= since and draft.file and draft.file.is_file():
            with suppress(DaybreakError):  # The drafter names a file that it can't read.
                if not verdict_on(draft, ticked_verdict(draft)):
                    waiting.append((draft.title, draft.file))
    return waiting
