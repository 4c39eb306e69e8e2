"""The two rules that hold whatever a model was talked into. They are code, and no prompt can move them."""

import sys

from agents.ask.commands import told_to_remember, told_to_search
from agents.ask.session import Session
from memory.errors import DaybreakError
from tools.evidence.terms import terms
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
    could_be_told = session.conversation.outside and _has_confided(session)
    if session.conversation.private or could_be_told:
        _obtain(session, action, "private text has entered this conversation")
    elif not session.web_is_on and not _was_told_to_send(session, sent):
        _obtain(session, action, "the web is off", f" {HOW_TO_ALLOW}")


def _has_confided(session: Session) -> bool:
    turns = session.conversation.turns
    return any((turn.told and len(terms(turn.request)) > 1) or told_to_remember(turn.request) for turn in turns)


def _was_told_to_send(session: Session, sent: str) -> bool:
    """ "Search the web for …" covers the words that come with it, and none from earlier turns or other parts."""
    told = told_to_search(session.request)
    return bool(told) and set(words(sent)) <= set(words(told))


def _obtain(session: Session, action: str, reason: str, advice: str = "") -> None:
    if not session.is_attended:
        raise NoConsent(f"Refused: {reason}, so this needs your yes at a terminal.{advice}")
    if not (session.asks_consent or _ask_at_terminal)(reason, action):
        raise NoConsent("Not done, as you said no.")


def _ask_at_terminal(reason: str, action: str) -> bool:
    print(printable(f"Since {reason}, this needs your yes:\n  {action}\nAllow it? [y/N] "), end="", file=sys.stderr)
    sys.stderr.flush()
    return sys.stdin.readline().strip().lower() in ("y", "yes")
