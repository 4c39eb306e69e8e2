"""Recent mail, with what it forwards and what is attached, as evidence for a question."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from memory.message import Mail
from tools.evidence.passages import Document, Passage, passages_of
from tools.evidence.ranking import by_words
from tools.personal.mail.accounts import read_mailbox
from tools.run import Run
from tools.text import shorten

FRESH_FOR = timedelta(minutes=15)
MOST_PASSAGES = 15
LIKELY_PASSAGES = 3  # The answer may be in the unread part of their sources.


def mail_passages(run: Run, question: str) -> list[Passage]:
    """The passages of recent mail that share most words with the question, best first, with a hint of unread parts."""
    # The hints about an account's folders are for the inbox.
    messages = read_mailbox(replace(run, hints=[]), fresh_for=FRESH_FOR).messages
    problems = dict(pair for mail in reversed(messages) for pair in _documents_of(mail, run))
    passages = [passage for document in problems for passage in passages_of(document)]
    best = [passage for passage, score in by_words(question, passages).items() if score][:MOST_PASSAGES]
    for document in (passage.document for passage in best[:LIKELY_PASSAGES]):
        if problems[document]:
            run.hint(f"{document.title} was not searched in full: {problems[document]}.")
    return best


def _documents_of(mail: Mail, run: Run) -> Iterator[tuple[Document, str]]:
    """The message's parts as documents, each with the reason why some of it is unread, if any is."""
    who = f"My mail to {mail.to[0]}" if mail.outgoing and mail.to else f"Mail from {mail.sender}"
    title, day = f"{shorten(who, 50)}: {mail.subject}", mail.sent.astimezone(run.settings.zone).date()
    parts = [(title, mail.text, mail.problem)] if mail.text or not mail.forwarded else []
    parts += [(f"{title} (forwarded)", mail.forwarded, mail.problem)] if mail.forwarded else []
    # A passage's label is cut short, and must keep the file's name.
    parts += [(f"{shorten(title, 65)} (attached: {name})", text, problem) for name, text, problem in mail.attachments]
    for source, text, problem in parts:
        if text or problem:
            yield Document(source, text or f"Not read: {problem}.", published=day), problem
