"""The inbox: the mail that needs you, what you are waiting on, and what falls due. It changes and sends nothing."""

import sys
from pathlib import Path
from typing import Annotated

if not __package__:  # Run as a script, it uses the packages beside it, whatever is installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from agents.runner.script_guard import guard_script

    guard_script("inbox")

import typer

from agents.inbox.declaration import DECLARATION
from agents.inbox.judging import Judge
from agents.inbox.marks import current_marks, unmute
from agents.inbox.report import InboxReport, box_key
from agents.inbox.triage import Triage
from agents.runner.agent import Agent
from tools.personal.mail.accounts import read_mailbox
from tools.personal.mail.folder import key_of
from tools.run import Run
from tools.settings import settings_path

Accounts = Annotated[
    list[str] | None,
    typer.Option("--mail", metavar="PATH_OR_URL", help="An imaps:// account, Maildir, mbox or .eml. Repeatable."),
]
Unmuted = Annotated[
    list[str] | None, typer.Option("--unmute", metavar="ADDRESS", help="List this sender's mail again. Repeatable.")
]


def inbox(run: Run, mail: Accounts = None, unmuted: Unmuted = None) -> InboxReport:
    """List the mail that needs you, your own requests without an answer, and what falls due this week.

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
        run.hint("Without a model, every question counts as a request, and no deadlines are found.")
    run.stage("Fetching new mail")
    mailbox, marks = read_mailbox(run, mail), current_marks()

    judge = Judge(run)
    triage = Triage(run, mailbox, marks, judge)
    needs_reply, waiting, dated = triage.needs_reply(), triage.waiting(), triage.dated()
    if judge.ran_out_of_time:
        run.hint("There was not time for the chat model to read all the older mail. The next run goes on with it.")

    return InboxReport(
        date=run.today,
        accounts=key_of(*accounts),
        messages=len(mailbox.messages) if mailbox.was_read else None,
        needs_reply=needs_reply,
        waiting=waiting,
        dated=dated,
        unsolicited=list(triage.unsolicited.values()),
        muted=len({box_key("mute", one.sender.address) for one in mailbox.messages} & marks),
        gaps=list(mailbox.gaps),
    )


AGENT = Agent(DECLARATION, inbox)

if __name__ == "__main__":
    AGENT.main()
