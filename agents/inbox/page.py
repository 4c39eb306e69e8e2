"""The mail on the day's page."""

from datetime import date

from agents.inbox.marks import by_standing, current_marks
from agents.inbox.report import MAILS_SHOWN, SENT_MAIL_SECTIONS, InboxReport, box_key
from agents.runner.page.contents import PagePart
from agents.runner.page.papers import Paper
from memory.interactions import Interaction


def part(runs: list[Interaction], today: date | None) -> PagePart:
    if not runs:
        return PagePart()
    *others, shown = by_standing(runs)
    inbox, marks = InboxReport.model_validate(shown.data), current_marks()
    day = today or inbox.date
    lists = inbox.sections()
    # Open mail comes first, so that none is folded away behind what is dealt with.
    lists = {name: sorted(items, key=lambda item: bool(item.state(marks, day))) for name, items in lists.items()}
    values = {
        "inbox": inbox,
        "lists": lists,
        "counts": {name: sum(not item.state(marks, day) for item in items) for name, items in lists.items()},
        "updates": [item for item in inbox.updates if not item.state(marks, day)],
        "muted": {address: key for address in inbox.muted_senders if (key := box_key("mute", address)) in marks},
        "marks": marks,
        "day": day,
        "top": MAILS_SHOWN,
        "own_mail": SENT_MAIL_SECTIONS,
    }
    return PagePart(values, on_desk=list(map(Paper.of, others)), is_whole=True)
