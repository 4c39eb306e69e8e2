"""The inbox: the mail that needs you, what you are waiting on, and what falls due. It changes and sends nothing."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

if not __package__:  # Run as a script, it uses the packages beside it, whatever is installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from agents.runner.script_guard import guard_script

    guard_script("inbox")

import typer

from agents.inbox.declaration import DECLARATION
from agents.inbox.judging import Judge
from agents.inbox.marks import current_marks, last_report, unmute
from agents.inbox.reading import with_true_senders, without_footers
from agents.inbox.report import InboxReport, box_key, day_of
from agents.inbox.triage import Triage
from agents.runner.agent import Agent
from memory.mail import LOOK_BACK, reopen
from tools.personal.mail.accounts import read_mailbox
from tools.personal.mail.folder import key_of
from tools.run import Run
from tools.settings import settings_path
from tools.text import plural

Accounts = Annotated[
    list[str] | None,
    typer.Option("--mail", metavar="PATH_OR_URL", help="An imaps:// account, Maildir, mbox or .eml. Repeatable."),
]
Unmuted = Annotated[
    list[str] | None, typer.Option("--unmute", metavar="ADDRESS", help="List this sender's mail again. Repeatable.")
]


def inbox(run: Run, mail: Accounts = None, unmuted: Unmuted = None) -> InboxReport:
    """List the mail that needs you, what falls due this week, what you promised or wait for, and the news.

    \b
    Examples:
      daybreak inbox
      daybreak inbox --mail ~/Maildir
      daybreak inbox --mail imaps://ada%40example.org@imap.example.org
    """
    for address in unmuted or []:
        unmute(address)
    accounts = mail or run.settings.mail.accounts
    if not accounts:
        run.hint(f'To add your mail, put accounts = ["~/Maildir"] under [mail] in {settings_path()}.')
    elif run.model.off:
        run.hint("Without a model, every question counts as a request, and nothing else is sought.")
    if not run.model.off:
        reopen()
    run.stage("Fetching new mail")
    mailbox, marks = with_true_senders(read_mailbox(run, mail, looks_back=True)), current_marks()
    mailbox, judge = replace(mailbox, messages=without_footers(mailbox.messages)), Judge(run.model)

    found, gaps = Triage(run, mailbox, marks, judge, last_report(run.today)).judge_all(), list(mailbox.gaps)
    if found.unjudged:
        count, newest = plural(len(found.unjudged), "message"), max(day_of(left, run) for left in found.unjudged)
        gaps.append(f"There was not time to read {count} of {newest} and before. The next run goes on with them.")
        run.warn(gaps[-1])
    run.after_write(partial(found.hold_open_mail, run, mailbox, judge.unsure))
    senders = {message.sender.address for message in mailbox.messages}
    muted = sorted(address for address in senders if box_key("mute", address) in marks)

    return InboxReport(
        date=run.today,
        accounts=key_of(*accounts),
        days=LOOK_BACK.days,
        messages=len(mailbox.messages) if mailbox.was_read else None,
        needs_reply=found.needs_reply(),
        waiting=found.waiting(),
        dated=found.dated(),
        promised=found.promised(),
        updates=found.updates(),
        new=sorted(found.new),
        others=found.count_unlisted_new_mail(),
        changes=found.not_done(found.changes),
        unreadable=[item for item in found.damaged if item.done_box not in marks],
        unsolicited=list(found.unsolicited.values()),
        muted=len(muted),
        muted_senders=muted,
        gaps=gaps,
        lacks=["chat model"] if run.model.off or judge.unsure else [],
    )


AGENT = Agent(DECLARATION, inbox)

if __name__ == "__main__":
    AGENT.main()
