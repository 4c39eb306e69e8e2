"""Fetches a link and reads its text: the article of an HTML page, a PDF, or plain text."""

from dataclasses import dataclass, replace
from datetime import datetime

from lxml.html import HtmlElement, tostring

from tools.env import env
from tools.html_text import html_lines
from tools.text import decode, one_line, shorten
from tools.web import private_links, timestamps
from tools.web.fetch import fetch
from tools.web.http import FetchError, HttpReply, host_of

MAX_HTML_BYTES = 5_000_000
SHORTEST_ARTICLE_CHARACTERS = 320
SURROUNDINGS_XPATH = (
    "//nav | //footer | //aside | //button | //select | //body/header | //*[@role='navigation' or @role='contentinfo']"
)
ARTICLES_XPATH = "//article[not(ancestor::aside or ancestor::nav or ancestor::footer)]"
TITLE_XPATHS = ("//meta[@property='og:title']/@content", "//head/title", "//h1")
SITE_XPATHS = ("//meta[@property='og:site_name']/@content", "//meta[@name='application-name']/@content")
DATE_XPATHS = (
    "//meta[@property='article:published_time' or @name='article:published_time']/@content",
    "//*[@itemprop='datePublished']/@content",
    "//meta[@name='date' or @name='citation_publication_date' or @name='pubdate']/@content",
    "substring-before(substring-after(substring-after("
    """//script[@type='application/ld+json'][contains(., '"datePublished"')], '"datePublished"'), '"'), '"')""",
    "//article//time/@datetime",
)
WEB_SEARCH = "web search"
MAX_PDF_PAGES = 100
MAX_TEXT_CHARACTERS = 400_000


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    text: str  # a paragraph or table row a line
    site: str
    published: datetime | None = None


def article(html: bytes, url: str, charset: str | None = None) -> Page:
    """The article in an HTML page, without menus, comments and footers. `charset` is the Content-Type header's."""
    from trafilatura import extract, load_html

    markup = decode(html[:MAX_HTML_BYTES], charset)
    # trafilatura refuses a fragment that doesn't announce itself.
    tree = load_html(markup if "<html" in markup[:2000].lower() else f"<html>{markup}</html>")
    if tree is None:
        return Page(url, host_of(url), "", host_of(url))
    title = _first_text_at(tree, TITLE_XPATHS)
    site = _first_text_at(tree, SITE_XPATHS) or host_of(url).removeprefix("www.")
    published = timestamps.timestamp(_first_text_at(tree, DATE_XPATHS))
    text = extract(tree, include_comments=False, favor_precision=True) or ""
    if len(text) < SHORTEST_ARTICLE_CHARACTERS:  # trafilatura then gives the whole page, menus included, or nothing.
        text = _visible_text(tree)
    first, _, rest = text.partition("\n")
    return Page(url, title or site, rest if rest and one_line(first) == title else text, site, published)


def _first_text_at(tree: HtmlElement, xpaths: tuple[str, ...]) -> str:
    return next((text[:300] for path in xpaths if (text := one_line(tree.xpath(f"string({path})")))), "")


def _visible_text(tree: HtmlElement) -> str:
    """The text of the page's longest article, else of its main part or body, without menus and footers."""
    parts = tree.xpath(ARTICLES_XPATH) or tree.xpath("//main") or tree.xpath("//body") or [tree]
    content = max(parts, key=lambda part: len(part.text_content()))
    for element in set(tree.xpath(SURROUNDINGS_XPATH)).intersection(content.iterdescendants()):
        element.set("hidden", "")
    return "\n".join(html_lines(tostring(content, encoding="unicode", with_tail=False)))


def fetch_page(url: str, *, origin: str | None = WEB_SEARCH, secret: bool = False) -> Page:
    """Fetch and read a page, or raise FetchError.

    `origin` is as for `fetch`. By default the link counts as a search result: public, or on the user's own SearXNG.
    A `secret` link holds a credential, which its page may repeat. So the page is not cached, and its text is cleaned.
    """
    reply = fetch(url, origin=env("SEARXNG_URL") if origin == WEB_SEARCH else origin, secret=secret)
    page = _page_in_reply(reply)
    if not page.text.strip():
        raise FetchError("failed", f"the page at {host_of(url)} has no readable text; it may need JavaScript")
    text = page.text[:MAX_TEXT_CHARACTERS]
    return replace(page, text=private_links.with_public_links(text, private_links.tokens_in(url)) if secret else text)


def _page_in_reply(reply: HttpReply) -> Page:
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
