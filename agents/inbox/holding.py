"""Holds the mail that is still open, however old it gets, and drops the text of other old mail."""

from agents.inbox.judging import Judge
from agents.inbox.triage import Triage
from memory import mail
from tools.personal.mail.accounts import Mailbox
from tools.run import Run


def keep_what_is_open(run: Run, mailbox: Mailbox, triage: Triage, judge: Judge) -> None:
    """Hold the open mail, and what was held and could not be judged. Drop the text of other old mail."""
    in_doubt = (judge.unsure - triage.found()) | {message.id for message in triage.unjudged}
    seen = [*mailbox.messages, *mailbox.deleted]
    in_doubt |= {message.id for message in seen if mailbox.gaps and message.archived}
    still_open = triage.still_open() | (in_doubt & mail.held().keys())
    mail.hold(still_open, {message.id for message in seen} - still_open, run.now)
    if run.model.off or not (triage.unjudged or judge.unsure):
        midnight = run.now.replace(hour=0, minute=0, second=0)
        mail.retire(mailbox.accounts, midnight - mail.KEEP, was_judged=not run.model.off)
