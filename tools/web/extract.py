"""The article in an HTML page, without menus, comments and footers."""

from dataclasses import dataclass
from datetime import datetime

from lxml.html import HtmlElement, tostring

from tools.html_text import html_lines
from tools.text import decode, one_line
from tools.web.http import host_of
from tools.web.timestamps import timestamp

MAX_HTML_BYTES = 5_000_000
SHORT_TEXT = 320
SURROUNDINGS = (
    "//nav | //footer | //aside | //button | //select | //body/header | //*[@role='navigation' or @role='contentinfo']"
)
ARTICLES = "//article[not(ancestor::aside or ancestor::nav or ancestor::footer)]"
TITLES = ("//meta[@property='og:title']/@content", "//head/title", "//h1")
SITES = ("//meta[@property='og:site_name']/@content", "//meta[@name='application-name']/@content")
DATES = (
    "//meta[@property='article:published_time' or @name='article:published_time']/@content",
    "//*[@itemprop='datePublished']/@content",
    "//meta[@name='date' or @name='citation_publication_date' or @name='pubdate']/@content",
    "substring-before(substring-after(substring-after("
    """//script[@type='application/ld+json'][contains(., '"datePublished"')], '"datePublished"'), '"'), '"')""",
    "//article//time/@datetime",
)


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    text: str  # a paragraph or table row a line
    site: str
    published: datetime | None = None


def article(html: bytes, url: str, charset: str | None = None) -> Page:
    """Read a page. `charset` is the one in the Content-Type header. A page with nothing to read has empty text."""
    from trafilatura import load_html

    markup = decode(html[:MAX_HTML_BYTES], charset)
    # trafilatura refuses a fragment that doesn't announce itself.
    tree = load_html(markup if "<html" in markup[:2000].lower() else f"<html>{markup}</html>")
    if tree is None:
        return Page(url, host_of(url), "", host_of(url))
    title = _first(tree, TITLES)
    site = _first(tree, SITES) or host_of(url).removeprefix("www.")
    published = timestamp(_first(tree, DATES))
    return Page(url, title or site, _without_title(_main_text(tree), title), site, published)


def _first(tree: HtmlElement, paths: tuple[str, ...]) -> str:
    return next((text[:300] for path in paths if (text := one_line(tree.xpath(f"string({path})")))), "")


def _main_text(tree: HtmlElement) -> str:
    from trafilatura import extract

    text = extract(tree, include_comments=False, favor_precision=True) or ""
    # Short of text, trafilatura falls back on the whole page, menus included, or on nothing.
    return text if len(text) >= SHORT_TEXT else _visible_text(tree)


def _visible_text(tree: HtmlElement) -> str:
    parts = tree.xpath(ARTICLES) or tree.xpath("//main") or tree.xpath("//body") or [tree]
    content = max(parts, key=lambda part: len(part.text_content()))
    for element in set(tree.xpath(SURROUNDINGS)).intersection(content.iterdescendants()):
        element.set("hidden", "")
    return "\n".join(html_lines(tostring(content, encoding="unicode", with_tail=False)))


def _without_title(text: str, title: str) -> str:
    first, _, rest = text.partition("\n")
    return rest if rest and one_line(first) == title else text
