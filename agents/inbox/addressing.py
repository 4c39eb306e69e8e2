"""Which sentences of a message are meant for the user, going by its headers and the names that it calls."""

import re
from collections import Counter
from dataclasses import replace

from agents.inbox.history import topic_of
from memory.message import Address, Mail
from tools.personal.mail.accounts import Mailbox
from tools.text import fold, sentences

FEWEST_WORDS_WITHOUT_SUBJECT = 6
# Mr, Dr and the like all become "mx", since an address does not say which title its owner has.
_TITLE = re.compile(r"\b(?:mrs?|ms|mx|miss|dr|prof(?:essor)?|herr|frau|mme|sra?)\.? ")
# A table or a form gives a label and its date a line each, and neither says anything alone.
_LABEL_END = re.compile(r"(?m)^([^\d\n]{1,40}[^\d\n.?!])\n+(?=[^\n]{0,20}\d[^\n]{0,12}$)")


def with_true_senders(mailbox: Mailbox) -> Mailbox:
    """The mailbox, with sender and Reply-To swapped where a form or a service passes on a person's message.

    Someone whom the user writes to stays the sender, unless their mail names several people as Reply-To.
    """
    known = {contact.address for contact in mailbox.contacts} - mailbox.me
    passed_on = [
        mail
        for mail in mailbox.messages
        if mail.kind == "personal" and not mail.outgoing and mail.reply_to not in {"", mail.sender.address, *mailbox.me}
    ]
    askers = Counter(sender for sender, _ in {(mail.sender.address, mail.reply_to) for mail in passed_on})
    swapped = {
        mail.id: replace(
            mail, sender=Address(mail.reply_name, mail.reply_to), reply_to=mail.sender.address, is_passed_on=True
        )
        for mail in passed_on
        if mail.sender.address not in known or askers[mail.sender.address] > 1
    }
    return replace(mailbox, messages=[swapped.get(mail.id, mail) for mail in mailbox.messages])


def sentences_of(mail: Mail) -> list[str]:
    """The message's sentences, with its subject where the text is so short that the subject may say it all."""
    is_in_subject = len(mail.text.split()) < FEWEST_WORDS_WITHOUT_SUBJECT and topic_of(mail) == fold(mail.subject)
    return sentences(f"{mail.subject}\n{mail.text}" if is_in_subject else mail.text)


def enclosures_of(mail: Mail) -> list[tuple[str, list[str]]]:
    """The name and sentences of each attached file, and of what the message forwards, whose name is empty."""
    texts = [("", mail.forwarded), *((file.name or "an attached file", file.text) for file in mail.attachments)]
    return [(name, found) for name, text in texts if (found := sentences(_LABEL_END.sub(r"\1 ", text)))]


def call_names(person: Address) -> frozenset[str]:
    """The names that a person is called by: "bo" and "mx lund" for "Bo Lund", "Lund, Bo" or "bo.lund@example.org"."""
    surname, _, given = re.sub(r"\(.*|@.*", "", person.name or person.address).partition(",")
    found = re.findall(r"[^\W\d_]{2,}(?![^\W\d_])(?!\. )", fold(f"{given} {surname}"))
    return frozenset([found[0], f"mx {found[-1]}"] if found else [])


def names_of_user(mailbox: Mailbox) -> set[str]:
    """The names that the user is called by, from the two spellings that the mail's headers have most often."""
    people = [mail.sender for mail in mailbox.messages if mail.outgoing]
    people += [to for mail in mailbox.messages for to in mail.recipients if to.address in mailbox.me]
    names = Counter(map(call_names, people))
    return {name for found, _ in names.most_common(2) for name in found}


def sentences_for_user(mail: Mail, me: frozenset[str], names: set[str]) -> list[str]:
    """The message's sentences that speak to the user: it speaks to those under To, until it names a reader."""
    to, copied = ({person.address for person in people} for people in (mail.to, mail.cc))
    # Mail that names the user nowhere came to an alias, or as a blind copy.
    is_mine = bool(to & me) or not (copied & me or mail.to[1:])
    others = {name for person in mail.recipients if person.address not in me for name in call_names(person)}
    mine = []
    for sentence in sentences_of(mail):
        if called := _names_addressed(_TITLE.sub("mx ", fold(sentence)), names | others):
            is_mine = bool(called & names)
        mine += [sentence] if is_mine else []
    return mine


def _names_addressed(sentence: str, names: set[str]) -> set[str]:
    """The `names` that the sentence speaks to, as in "Hi Bo and Al,", "Bo: …", "…, Bo?" or "@Bo"."""
    if not names:
        return set()
    name = rf"\b(?:{'|'.join(map(re.escape, sorted(names)))})\b"
    several = rf"{name}(?:(?:, | ?[/&+] ?| \w{{1,3}} ){name})*"
    opening = rf"^(?:\w+,? )?{several}(?= ?(?:[,:;!–—-]|$))|^{several}(?= .*\?$)"
    calls = re.findall(rf"{opening}|, {name}(?=[?.!]*$)|(?<!\w)@{name}", sentence)
    return {found for call in calls for found in re.findall(name, call)}
