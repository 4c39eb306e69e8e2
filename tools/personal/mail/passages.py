"""Recent mail as evidence for a question."""

from dataclasses import replace
from datetime import timedelta

from memory.message import Mail
from tools.evidence.passages import Document, Passage, passages_of
from tools.evidence.ranking import by_words
from tools.evidence.terms import terms
from tools.personal.mail.accounts import read_mailbox
from tools.run import Run
from tools.text import shorten

MAIL = "mail"  # in place of a document's site
FRESH_FOR = timedelta(minutes=15)
MOST_PASSAGES = 15


def mail_passages(run: Run, question: str) -> list[Passage]:
    """Those that share most words with it. An account that failed is a hint: the question may not be about mail."""
    quiet = replace(run, warnings=[], hints=[])
    messages = read_mailbox(quiet, fresh_for=FRESH_FOR).messages
    for warning in quiet.warnings:
        run.hint(warning)
    passages = [passage for one in reversed(messages) for passage in passages_of(_document(one, run))]
    # Asked about someone, another's mail is no answer, however well its words fit.
    senders = {one.sender.name for one in messages if one.kind == "personal" and not one.outgoing}
    if named := {term for name in senders for term in terms(name)[:1]}.intersection(terms(question)):
        passages = [passage for passage in passages if named.intersection(passage.terms)]
    return [passage for passage, score in by_words(question, passages).items() if score][:MOST_PASSAGES]


def _document(mail: Mail, run: Run) -> Document:
    who = f"My mail to {mail.to[0]}" if mail.outgoing and mail.to else f"Mail from {mail.sender}"
    day = mail.sent.astimezone(run.settings.zone).date()
    return Document(f"{shorten(who, 50)}: {mail.subject}", mail.text, site=MAIL, published=day)
