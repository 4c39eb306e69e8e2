"""The two rules that hold whatever a model was talked into. They are code, and no prompt can move them."""

import sys

from agents.ask.session import Session
from agents.ask.toolbox.facts import confided
from memory.errors import DaybreakError
from tools.text import printable


class NoConsent(DaybreakError):
    """The user said no, or was not there to say yes."""


def before_write(session: Session, action: str) -> None:
    if session.conversation.outside:
        _obtain(session, action, "text from a page or document has entered this conversation")


def before_request(session: Session, action: str) -> None:
    if session.offline:
        raise NoConsent("Nothing was sent: with --documents, the web is not used.")
    # A model that writes its own queries could be told by a page to put the user's confidences in one.
    could_be_told = session.conversation.outside and confided(session) and session.run.model.has_tools
    if session.conversation.private or could_be_told:
        _obtain(session, action, "private text has entered this conversation")


def _obtain(session: Session, action: str, reason: str) -> None:
    if not session.run.interactive:
        raise NoConsent(f"Refused: {reason}, so this needs your yes at a terminal.")
    print(printable(f"Since {reason}, this needs your yes:\n  {action}\nAllow it? [y/N] "), end="", file=sys.stderr)
    sys.stderr.flush()
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise NoConsent("Not done, as you said no.")
