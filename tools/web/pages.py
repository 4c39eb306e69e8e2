"""A link's readable text, whether it leads to HTML, a PDF or plain text."""

from tools.env import env
from tools.text import decode, shorten
from tools.web.extract import Page, article
from tools.web.fetch import fetch
from tools.web.http import FetchError, HttpReply, host_of
from tools.web.private_links import tokens_in, with_public_links

WEB_SEARCH = "web search"
MAX_PDF_PAGES = 100
MAX_TEXT = 400_000


def fetch_page(url: str, *, origin: str | None = WEB_SEARCH, secret: bool = False) -> Page:
    """Fetch and read a page, or raise FetchError.

    `origin` is as for `fetch`. By default the link counts as a search result: public, or on the user's own SearXNG.
    A `secret` link holds a credential, which its page may repeat. So the page is not cached, and its text is cleaned.
    """
    reply = fetch(url, origin=env("SEARXNG_URL") if origin == WEB_SEARCH else origin, secret=secret)
    page = _read(reply)
    if not page.text.strip():
        raise FetchError("failed", f"the page at {host_of(url)} has no readable text; it may need JavaScript")
    text = with_public_links(page.text[:MAX_TEXT], tokens_in(url)) if secret else page.text[:MAX_TEXT]
    return Page(page.url, page.title, text, page.site, page.published)


def _read(reply: HttpReply) -> Page:
    (kind, charset), site = reply.content_type, host_of(reply.url).removeprefix("www.")
    if reply.body[:1024].lstrip().startswith(b"%PDF-"):
        from tools.pdf import PdfError, read_pdf

        try:
            pdf = read_pdf(reply.body, MAX_PDF_PAGES)
        except PdfError as error:
            raise FetchError("failed", f"{site}: {error}") from None
        text = "\n".join(pdf.pages)
        return Page(reply.url, pdf.title or _first_line(text), text, site)
    if kind in ("text/html", "application/xhtml+xml"):
        return article(reply.body, reply.url, charset)
    if kind in ("text/plain", "text/markdown"):
        text = decode(reply.body, charset)
        return Page(reply.url, _first_line(text), text, site)
    raise FetchError("failed", f"the link to {site} leads to neither a page nor a PDF")


def _first_line(text: str) -> str:
    return shorten(text.lstrip().partition("\n")[0], 120)
