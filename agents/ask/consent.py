"""The rules of consent for writing and for sending to the web. They are code, so no prompt can move them."""

import sys

from agents.ask.commands import told_to_remember, told_to_search
from agents.ask.session import Session
from memory.errors import DaybreakError
from tools.evidence.terms import terms
from tools.text import printable, words

HOW_TO_ALLOW = "To use the web, add --web, or begin with “search the web for”."


class NoConsent(DaybreakError):
    """The user said no, or was not there to say yes."""


def require_for_write(session: Session, action: str) -> None:
    if session.conversation.outside:
        _require_a_yes(session, action, "text from a page or document has entered this conversation")


def require_for_sending(session: Session, action: str, sent: str) -> None:
    """Get the user's yes before the text `sent` leaves the machine, where a rule needs it. Raises NoConsent."""
    if session.offline:
        raise NoConsent("Nothing was sent: with --documents, the web is not used.")
    conversation, told = session.conversation, told_to_search(session.request)
    # A model that writes its own queries could be told by a page to put in one what the user has said of themselves.
    has_confided = any(
        (turn.told and len(terms(turn.request)) > 1) or told_to_remember(turn.request) for turn in conversation.turns
    )
    was_told_to_send = told and set(words(sent)) <= set(words(told))
    if conversation.private or (conversation.outside and has_confided):
        _require_a_yes(session, action, "private text has entered this conversation")
    elif not (session.web_is_on or was_told_to_send):
        _require_a_yes(session, action, "the web is off", f" {HOW_TO_ALLOW}")


def _require_a_yes(session: Session, action: str, reason: str, advice: str = "") -> None:
    if not session.is_attended:
        raise NoConsent(f"Refused: {reason}, so this needs your yes at a terminal.{advice}")
    if not (session.asks_consent or _ask_at_terminal)(reason, action):
        raise NoConsent("Not done, as you said no.")


def _ask_at_terminal(reason: str, action: str) -> bool:
    print(printable(f"Since {reason}, this needs your yes:\n  {action}\nAllow it? [y/N] "), end="", file=sys.stderr)
    sys.stderr.flush()
    return sys.stdin.readline().strip().lower() in ("y", "yes")
