"""Cuts signatures and footers off mail, going by the writer's name and by sentences that recur."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile

from agents.inbox.addressing import call_names
from memory.message import Mail
from tools.text import fold, sentences, words

MOST_WORDS_OF_A_NAME_LINE = 8
FEWEST_WORDS_OF_A_BODY = 5
# Someone may well end a few messages with the same short request.
FEWEST_MESSAGES_WITH_A_FOOTER, FEWEST_WORDS_OF_A_FOOTER = 3, 10
_POSTSCRIPT = re.compile(r"\s*p\.? ?(?:p\.? ?)?s\b", re.IGNORECASE)
_CLOSING = re.compile(r"\n[^\n]{1,20},\s*$")


def without_footers(messages: Sequence[Mail]) -> list[Mail]:
    """The messages, each with only what its writer typed for it. A postscript stays."""
    texts = [_without_signature(mail) for mail in messages]
    openings: dict[str, set[str]] = defaultdict(set)
    for text in texts:
        for sentence in sentences(text):
            openings[sentence].add(text[:200].partition(sentence)[0])
    recurring = {sentence for sentence, above in openings.items() if len(above) >= FEWEST_MESSAGES_WITH_A_FOOTER}
    return [replace(mail, text=_without_footer(text, recurring)) for mail, text in zip(messages, texts, strict=True)]


def _without_signature(mail: Mail) -> str:
    """The message's text above the line with its sender's name, and any postscript below it."""
    lines, written = mail.text.splitlines(), 0
    for at, line in enumerate(lines):
        # A form gives the name above the message.
        if written >= FEWEST_WORDS_OF_A_BODY and not mail.reply_to and _is_name_line(line, mail):
            postscript = dropwhile(lambda later: not _POSTSCRIPT.match(later), lines[at:])
            return "\n".join([_CLOSING.sub("", "\n".join(lines[:at])), *postscript]).strip()
        written += len(line.split())
    return mail.text


def _is_name_line(line: str, mail: Mail) -> bool:
    """Whether the line is the sender's name, with at most a title before it and a role after it."""
    found = words(fold(line))
    if len(found) > MOST_WORDS_OF_A_NAME_LINE or line.rstrip().endswith((".", "?", "!", ":")):
        return False
    names = set(words(fold(mail.sender.name))) or {name.split()[-1] for name in call_names(mail.sender)}
    is_in_full = len(names.intersection(found[:3])) > 1 and not any(map(str.isdigit, line))
    return is_in_full or (len(found) == 1 and any(name.startswith(found[0]) for name in names))


def _without_footer(text: str, recurring: set[str]) -> str:
    """The text without the `recurring` sentences at its end, unless they are short and end as a sentence does."""
    footer = list(takewhile(recurring.__contains__, sentences(text)[:0:-1]))
    if len(" ".join(footer).split()) < FEWEST_WORDS_OF_A_FOOTER and text.rstrip().endswith((".", "?", "!")):
        return text
    for sentence in footer:
        text = text.rstrip().removesuffix(sentence)
    return text.rstrip()
