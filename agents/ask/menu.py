"""A choice by letter, which a small model makes far better than one by name."""

from string import ascii_uppercase

from agents.ask.session import Session
from tools.model.prompts import prompt

CLOSE = 0.2  # How far behind a classifier's best score an option is still offered.


def picked(session: Session, question: str, options: list[str]) -> int | None:
    """The option's index, or None for a reply that is no choice."""
    if len(options) == 1:
        return 0
    lettered = dict(zip(ascii_uppercase, options, strict=False))
    asked = prompt(__file__, "menu", request=session.question, question=question, options=lettered)
    letter = session.run.model.ask(asked, max_tokens=2, temperature=0).lstrip("*( ")[:1]
    return list(lettered).index(letter) if letter in lettered else None


def stands_by(session: Session, question: str, options: list[str], choice: int) -> bool:
    """Whether it is picked from the reversed list too. A weak model favours a letter, whatever stands there."""
    return picked(session, question, options[::-1]) == len(options) - 1 - choice
