"""The items of the newsletters in the user's mail. Only a local model reads them, and their links are never fetched."""

from dataclasses import replace
from datetime import timedelta
from html import escape

from agents.digest.declaration import DigestSettings
from agents.digest.identity import key_of
from agents.digest.items import SUMMARY_CHARS, Item, packed
from memory.items import NEWSLETTER_FEED
from tools.run import Run
from tools.text import shorten

OLDEST = timedelta(days=7)
MAIL_FRESH_FOR = timedelta(hours=1)  # The inbox has usually just asked the server.


def newsletter_items(run: Run) -> list[Item]:
    """Without the model there are none, since nothing could tell news from adverts. They then stay new."""
    if run.model.off or not (run.settings.of(DigestSettings).newsletters and run.settings.mail.accounts):
        return []
    from tools.personal.mail.accounts import read_mailbox

    aside = replace(run, warnings=[], hints=[])
    messages = read_mailbox(aside, fresh_for=MAIL_FRESH_FOR).messages
    if aside.warnings:
        run.hint("Some mail could not be read, so newsletters may be missing. `daybreak inbox` says why.")
    return [
        Item(
            title=one.title,
            link=one.link,
            summary=shorten(one.text, SUMMARY_CHARS),
            outlet=str(mail.sender),
            published=mail.sent,
            feed=f"{NEWSLETTER_FEED}{key_of(mail.sender.address):x}",
            guid=f"{key_of(mail.id, at):x}",
            packed_body=packed(escape(one.text)),
            has_page=False,
            label=one.label,
        )
        for mail in messages
        if not mail.outgoing and run.now - mail.sent <= OLDEST
        for at, one in enumerate(mail.items)
    ]
