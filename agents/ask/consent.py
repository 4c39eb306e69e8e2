"""The two rules that hold whatever a model was talked into. They are code, and no prompt can move them."""

import sys

from agents.ask.session import Session
from agents.ask.toolbox.facts import confided
from agents.ask.wording import as_question, told_to_search
from memory.errors import DaybreakError
from tools.text import printable, words

HOW_TO_ALLOW = "To use the web, add --web, or begin with “search the web for”."


class NoConsent(DaybreakError):
    """The user said no, or was not there to say yes."""


def before_write(session: Session, action: str) -> None:
    if session.conversation.outside:
        _obtain(session, action, "text from a page or document has entered this conversation")


def before_request(session: Session, action: str, sent: str) -> None:
    """`sent` is the text that would leave the machine."""
    if session.offline:
        raise NoConsent("Nothing was sent: with --documents, the web is not used.")
    # A model that writes its own queries could be told by a page to put the user's confidences in one.
    could_be_told = session.conversation.outside and confided(session) and session.run.model.has_tools
    if session.conversation.private or could_be_told:
        _obtain(session, action, "private text has entered this conversation")
    elif not session.web_is_on and not _was_told_to_send(session, sent):
        _obtain(session, action, "the web is off", f" {HOW_TO_ALLOW}")


def _was_told_to_send(session: Session, sent: str) -> bool:
    """ "Search the web for …" covers the words that come with it, and none from earlier turns or other parts."""
    told = told_to_search(session.request)
    knows_no_more = told == session.request and not session.conversation.turns
    return bool(told) and (knows_no_more or set(words(sent)) <= set(words(f"{told} {as_question(told)}")))


def _obtain(session: Session, action: str, reason: str, advice: str = "") -> None:
    if not session.run.interactive:
        raise NoConsent(f"Refused: {reason}, so this needs your yes at a terminal.{advice}")
    print(printable(f"Since {reason}, this needs your yes:\n  {action}\nAllow it? [y/N] "), end="", file=sys.stderr)
    sys.stderr.flush()
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise NoConsent("Not done, as you said no.")
