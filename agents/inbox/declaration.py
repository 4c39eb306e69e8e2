"""What the runner knows of `daybreak inbox`."""

from agents.runner.declaration import Declaration, Push
from memory.interactions import Interaction

_LISTS = ("needs_reply", "waiting", "dated")


def _push(run: Interaction) -> Push:
    """Counts alone, whatever `titles` says."""
    needs, waiting, dated = (len(run.data[name]) for name in _LISTS)
    return Push(f"{needs:,} for you, {waiting:,} awaited, {dated:,} dated")


def _replaces(later: Interaction, earlier: Interaction) -> bool:
    """It brings the same accounts up to date, or lacks nothing."""
    was, now = ({item["id"] for name in _LISTS for item in run.data[name]} for run in (earlier, later))
    same_accounts = later.data["accounts"] == earlier.data["accounts"]
    return was <= now or (same_accounts and set(later.warnings) <= set(earlier.warnings))


DECLARATION = Declaration(
    "inbox",
    "mail_triage",
    in_morning=lambda settings: bool(settings.mail.accounts),
    push=_push,
    replaces=_replaces,
    has_page=True,
)
