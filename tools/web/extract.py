"""The article in an HTML page, without menus, comments and footers."""

from dataclasses import dataclass
from datetime import datetime

from bs4 import UnicodeDammit
from lxml.etree import iterwalk
from lxml.html import HtmlElement

from tools.text import one_line
from tools.web.http import host_of
from tools.web.markup import timestamp

MAX_HTML_BYTES = 5_000_000
SHORT_TEXT = 320
SURROUNDINGS = (
    "//script | //style | //noscript | //template | //nav | //footer | //aside | //button | //select | //svg"
    " | //body/header | //*[@hidden or @role='navigation' or @role='contentinfo']"
)
ARTICLES = "//article[not(ancestor::aside or ancestor::nav or ancestor::footer)]"
BLOCKS = ("p", "div", "li", "tr", "br", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "blockquote", "dt", "dd", "section")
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

    encodings = ["utf-8", *filter(None, [charset])]
    markup = UnicodeDammit(html[:MAX_HTML_BYTES] or b" ", user_encodings=encodings, is_html=True).unicode_markup or ""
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
    surroundings = set(tree.xpath(SURROUNDINGS))
    lines: list[list[str]] = [[]]
    content = max(parts, key=lambda part: len(part.text_content()))
    walk = iterwalk(content, events=("start", "end"))
    for event, element in walk:
        if element.tag in BLOCKS:
            lines.append([])
        if event == "end":
            lines[-1] += [" " if element.tag in ("td", "th") else "", "" if element is content else element.tail or ""]
        elif element in surroundings:
            walk.skip_subtree()
        else:
            lines[-1].append(element.text or "")
    return "\n".join(text for line in lines if (text := one_line("".join(line))))


def _without_title(text: str, title: str) -> str:
    first, _, rest = text.partition("\n")
    return rest if rest and one_line(first) == title else text
