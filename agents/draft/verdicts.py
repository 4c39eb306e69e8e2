"""A run's verdict as it stands now, whether a command, a button or a box in its file gave it."""

from contextlib import suppress

from agents.draft.waiting import ticked_verdict, verdict_on
from memory import drafts, interactions
from memory.database import transaction
from memory.drafts import StoredDraft
from memory.errors import DaybreakError
from memory.state import load_memory, save_memory


def give_verdict(run: int, verdict: int, reason: str = "") -> None:
    """1 approves, -1 rejects and 0 takes either back. It overrules the boxes as they are ticked now."""
    with transaction():
        for draft in drafts.written():
            if draft.run == run:
                drafts.record_review(draft, verdict, _ticked(draft), draft.edited)
                reasons = reasons_for_rejections() | {run: reason}
                save_memory("draft", load_memory("draft") | {"reasons": [one for one in reasons.items() if one[1]]})
        interactions.set_approved(run, verdict)


def count_ticks() -> None:
    """Log the verdicts that were ticked in files since the drafter last read them."""
    for draft in drafts.written():
        if (ticked := _ticked(draft)) != draft.ticked:
            drafts.record_review(draft, verdict_on(draft, ticked), ticked, draft.edited)


def reasons_for_rejections() -> dict[int, str]:
    """What the user said with `reject`, by the draft's run."""
    return dict(load_memory("draft").get("reasons", []))


def current_verdict(draft: StoredDraft) -> int:
    return verdict_on(draft, _ticked(draft))


def _ticked(draft: StoredDraft) -> int:
    with suppress(DaybreakError):  # The drafter names a file that it can't read.
        return ticked_verdict(draft)
    return draft.ticked
