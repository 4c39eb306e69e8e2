"""`daybreak done`, `not-today` and `reply`: deal with an item of the day."""

from typing import Annotated

import typer

from agents.briefing.marking import Choice, mark, markables, named
from agents.inbox.replying import draft_reply
from agents.runner.agent import JsonOption, NoModelOption, show
from agents.runner.catalog import open_home
from daybreak.checks import plain_run
from tools.text import printable

Item = Annotated[str, typer.Argument(help="Its number in today's list, or words of its title, subject or sender.")]
Undo = Annotated[bool, typer.Option("--undo", help="Open it again.")]


def done(item: Item, undo: Undo = False) -> None:
    """Mark a task or a mail as done. Daybreak remembers it; your lists and your mail are not changed.

    \b
    Examples:
      daybreak done 2
      daybreak done "renew passport" --undo
    """
    _mark_item(item, "undo" if undo else "done")


def not_today(item: Item, undo: Undo = False) -> None:
    """Take a task or a mail off today's lists. It comes back tomorrow.

    \b
    Example:
      daybreak not-today "tax return"
    """
    _mark_item(item, "undo" if undo else "not today")


def reply(
    item: Item,
    words: Annotated[str, typer.Argument(help="What you want to say, in a few words.")],
    no_model: NoModelOption = False,
    as_json: JsonOption = False,
) -> None:
    """Draft a reply to a mail of today's lists, with a link that opens it in your mail program. Nothing is sent.

    \b
    Example:
      daybreak reply "harbour hall" "yes, but Friday"
    """
    mail = [markable for markable in markables(plain_run(open_home()), "done") if markable.key.startswith("done:")]
    outcome = draft_reply(named(item, mail, "open mail").key, words, no_model=no_model)
    show(outcome, as_json=as_json)
    raise typer.Exit(outcome.status)


def _mark_item(item: str, choice: Choice) -> None:
    run = plain_run(open_home())
    kind = "marked task or mail" if choice == "undo" else "open task or mail"
    print(printable(mark(run, named(item, markables(run, choice), kind), choice)))
