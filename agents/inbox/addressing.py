"""Which sentences of a message are meant for the user, going by its headers and the names that it calls."""

import re
from collections import Counter

from memory.mail import Address, Mail
from tools.personal.mail.accounts import Mailbox
from tools.text import fold, sentences


def first_name(person: Address) -> str:
    """From "Bo Lund", "Lund, Bo" or "bo.lund@example.org"."""
    surname, _, given = (person.name or person.address).partition("@")[0].partition(",")
    return next(iter(re.findall(r"[^\W\d_]{2,}(?![^\W\d_])(?!\. )", fold(f"{given} {surname}"))), "")


def own_names(mailbox: Mailbox) -> set[str]:
    people = [one.sender for one in mailbox.messages if one.outgoing]
    people += [to for one in mailbox.messages for to in (*one.to, *one.cc) if to.address in mailbox.me]
    names = Counter(first_name(person) for person in people)
    return {name for name, _ in names.most_common(2) if name}


def meant_for(mail: Mail, me: frozenset[str], names: set[str]) -> list[str]:
    """A message speaks to those under To, until it calls one of its readers by name."""
    to, copied = ({one.address for one in people} for people in (mail.to, mail.cc))
    # Mail that names the user nowhere came to an alias, or as a blind copy.
    is_mine = bool(to & me) or not (copied & me or mail.to[1:])
    others = {first_name(one) for one in (*mail.to, *mail.cc) if one.address not in me} - {""}
    mine = []
    for sentence in sentences(mail.text):
        if called := _called(fold(sentence), names | others):
            is_mine = bool(called & names)
        mine += [sentence] if is_mine else []
    return mine


def _called(sentence: str, names: set[str]) -> set[str]:
    """Names that are set off as one sets off those spoken to: "Hi Bo and Al,", "Bo: …", "…, Bo?" or "@Bo"."""
    if not names:
        return set()
    name = rf"\b(?:{'|'.join(map(re.escape, sorted(names)))})\b"
    several = rf"{name}(?:(?:, | ?[/&+] ?| \w{{1,3}} ){name})*"
    opening = rf"^(?:\w+,? )?{several}(?= ?(?:[,:;!–—-]|$))|^{several}(?= .*\?$)"
    calls = re.findall(rf"{opening}|, {name}(?=[?.!]*$)|(?<!\w)@{name}", sentence)
    return {found for call in calls for found in re.findall(name, call)}
