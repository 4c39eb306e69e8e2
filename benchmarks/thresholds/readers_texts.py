"""Scores the thresholds that decide what a text is: an item, a scan, a wrapped line, a day or a whole statement."""

import io
import mailbox
from contextlib import closing
from email import message_from_bytes, policy
from functools import cache
from html import escape
from itertools import cycle, pairwise, product
from textwrap import fill, wrap

import pypdfium2 as pdfium

from benchmarks.made_pdf import lines, make_pdf
from benchmarks.thresholds.digest_rows import feed_items, news, rows_of
from benchmarks.thresholds.evidence_checks import worth
from benchmarks.thresholds.readers_documents import laid_out, line_end_score
from benchmarks.thresholds.readers_personal import ROWS
from benchmarks.thresholds.sweep import people
from tools.day_lists import listed_days
from tools.pdf import read_pdf
from tools.personal.mail.parsing import items_in
from tools.text import sentences, unwrapped, words
from tools.writer.piece import _PRONOUNS, has_early_pronoun


@cache
def _list_mails() -> list[tuple[str, bool, list[str] | None]]:
    """Each version of the people's list mails, whether it is HTML, and how its items' titles begin, if labelled.

    Real headlines and their texts follow: beside their outlet, without a full stop, wrapped, and in HTML.
    """
    rows = []
    for person in people():
        with closing(mailbox.mbox(person / "mail/inbox.mbox", create=False)) as box:
            mails = [message_from_bytes(box.get_bytes(key), policy=policy.default) for key in box.iterkeys()]
        for mail, kind in product(mails, ("plain", "html")):
            if "List-Unsubscribe" in mail and (part := mail.get_body([kind])):
                rows.append((part.get_content(), kind == "html", ROWS["newsletters"].get(mail["Subject"])))
    for item in (item for item in [*news()[::15], *feed_items()[::4]] if item.title and item.summary):
        title, text, outlet = item.title, sentences(item.summary)[0].rstrip("."), item.outlet
        plain = [f"{title}\n{outlet}\n{text}.", f"{outlet}\n{title}\n{text}.", f"{title}\n{text} https://example.org/"]
        rows += [(body, False, [title[:12]]) for body in [*plain, f"{title}\n\n{fill(item.summary, 72)}."]]
        rows.append((f"<h2>{escape(title)}</h2><p>{escape(text)}.", True, [title[:12]]))
    return rows


def newsletter_items() -> float:
    """Items found under their titles, less 0.5 for each other one. A short notice counts 1 if it gives an item.

    A greeting or a footer costs little, since the chat model sets it aside.
    """
    score = -0.5 * sum(len(items_in(line, is_html=False)) for line in ROWS["frames"])
    for body, is_html, titles in _list_mails():
        found = items_in(body, is_html=is_html)
        if titles:
            # Where a title is missed, the text's first sentence stands in, and runs on from it.
            is_right = (
                one.title.startswith(tuple(titles)) and not one.text.startswith(one.title[:40]) for one in found
            )
            score += sum(1 if right else -0.5 for right in is_right)
        else:
            score += bool(found)
    return score


def newsletter_links() -> float:
    """Real feeds' items that get their link from a button, less 2 for each that takes the next title's link."""
    score, stories = 0, [item for item in feed_items() if item.title and item.summary]
    for (item, following), button in zip(pairwise(stories), cycle(ROWS["buttons"])):
        for words_of_link, is_own in ((button, True), (following.title, False)):
            page = f"<h2>{escape(item.title)}</h2><p>{escape(item.summary)}.<p><a href='https://example.org/'>"
            page += f"{escape(words_of_link)}</a><p>{'' if is_own else escape(following.summary)}"
            score += worth(any(first.link for first in items_in(page, is_html=True)[:1]), is_own)
    return score


@cache
def _page_with_a_picture(text: str) -> bytes:
    pdf = pdfium.PdfDocument(make_pdf([lines(*wrap(text.encode("cp1252", "ignore").decode("cp1252"), 90))]))
    picture, page = pdfium.PdfImage.new(pdf), pdf[0]
    picture.set_bitmap(pdfium.PdfBitmap.new_native(8, 8, pdfium.raw.FPDFBitmap_Gray))
    picture.set_matrix(pdfium.PdfMatrix().scale(595, 842))
    page.insert_obj(picture)
    page.gen_content()
    pdf.save(data := io.BytesIO())
    return data.getvalue()


def scans() -> float:
    """Scans with a stamp that are known as scans, less 2 for each photo with a real caption that is taken for one."""
    captions = [sentences(row["text"])[0] for row in rows_of("summaries/articles")[: len(ROWS["stamps"])]]
    pages = {text: read_pdf(_page_with_a_picture(text), may_be_scanned=True) for text in [*ROWS["stamps"], *captions]}
    return sum(worth(pdf.scanned[0], text not in captions) for text, pdf in pages.items())


def wrapped_lines() -> float:
    """Less 2 for each two lines of plain text that are wrongly joined, and 1 for each break left in a paragraph.

    The texts are wrapped as RFC 1855 asks, as Emacs, most mail programs and Outlook do, and not at all.
    """
    return line_end_score(unwrapped, laid_out(*((width, "\n") for width in (65, 70, 72, 76, 100_000))))


def day_lists() -> float:
    """Lists and ranges of days that are read rightly, less 2 for each wrong day."""
    score = sum(worth(bool(listed_days(text)), count > 1) for text, count in ROWS["day_lists"])
    firsts = [(listed_days(text), true) for text, true in ROWS["first_days"]]
    return score + sum(worth(True, days[0].spelling == true) for days, true in firsts if days)


@cache
def _sentences_with_a_pronoun() -> list[str]:
    """For each of the first eight places, ten sentences from within articles with their first pronoun there."""
    later = [text for row in rows_of("summaries/articles") for text in sentences(row["text"])[1:] if '"' not in text]
    places = [next((at for at, word in enumerate(words(text)) if word in _PRONOUNS), -1) for text in later]
    by_place = ([text for text, at in zip(later, places, strict=True) if at == place] for place in range(8))
    return [text for texts in by_place for text in texts[:10]]


def pronouns() -> float:
    """Sentences that may stand alone, less 2 for each whose pronoun then points at nothing. A summary's first may."""
    rows = [(text, str(at) in ROWS["standing_alone"].split()) for at, text in enumerate(_sentences_with_a_pronoun())]
    rows += [(sentences(text)[0], True) for row in rows_of("summaries/articles") for text in row["references"]]
    return sum(worth(not has_early_pronoun(text), stands_alone) for text, stands_alone in rows)
