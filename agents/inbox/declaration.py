"""What the runner knows of `daybreak inbox`."""

from datetime import date

from agents.runner.declaration import Declaration, Push
from memory.interactions import Interaction

_LABELS = {"needs_reply": "for you", "waiting": "awaited"}
_LABELS |= {name: name for name in ("dated", "promised", "unreadable")}


def _push_message(run: Interaction) -> Push:
    """An inbox report's push: only the counts of its lists, whatever the setting `titles` says."""
    if run.data["messages"] is None:
        return Push("no mail could be read")
    from agents.inbox.marks import unmarked
    from agents.inbox.report import Item

    lists = {label: list(map(Item.model_validate, run.data.get(name, ()))) for name, label in _LABELS.items()}
    counts = {label: len(unmarked(items, date.fromisoformat(run.data["date"]))) for label, items in lists.items()}
    said = {label: f"{count:,} {label}" for label, count in counts.items() if count}
    if run.data.get("gaps"):
        return Push(", ".join(["not all mail was read", *(f"at least {text}" for text in said.values())]))
    dated = "deadlines not sought" if run.data.get("lacks") else "0 dated"
    return Push(", ".join(({"for you": "0 for you", "awaited": "0 awaited", "dated": dated} | said).values()))


def _replaces(later: Interaction, earlier: Interaction) -> bool:
    """Whether a later report may replace an earlier: it lacks no item, or has the same accounts and no new fault."""
    was, now = ({(name, item["id"]) for name in _LABELS for item in run.data.get(name, ())} for run in (earlier, later))
    faults_then, faults_now = ({*run.warnings, *run.data.get("lacks", ())} for run in (earlier, later))
    return was <= now or (later.data["accounts"] == earlier.data["accounts"] and faults_now <= faults_then)


DECLARATION = Declaration(
    "inbox",
    "mail_triage",
    in_morning=lambda settings: bool(settings.mail.accounts),
    is_awaited=True,
    push=_push_message,
    replaces=_replaces,
    has_page=True,
)
