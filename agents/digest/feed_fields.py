"""The dates and the readable text of a feed's items. feedparser knows too few date formats, and takes CEST for UTC."""

import re
from collections import Counter
from datetime import UTC, datetime

from agents.digest.items import SUMMARY_CHARS
from tools.html_text import html_lines, plain_text
from tools.text import one_line, sentences, shorten
from tools.web.timestamps import timestamp

LANGUAGES = ["de", "fr", "es", "it", "pt", "nl", "sv", "pl", "ru"]
FIRST_YEAR = 1990  # earlier dates are placeholders, such as the start of Unix time
_WEEKDAY = re.compile(r"^[^\W\d]+[.-]?\w*,\s*")
_DAY_MONTH_YEAR = re.compile(r"\d{1,2}\.? (?:de )?[^\W\d]{3,12}\.? (?:de )?\d{4}\b")
_YEAR_MONTH_DAY = re.compile(r"\d{4}([-/.]?)\d\d?\1\d")
_NUMBERS = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_NAMED_MONTH = re.compile(r"[A-Za-z]{3}\.? \d{1,2}\w{0,2},? |\d[ -][A-Za-z]{3,9}\.?[ -]\d")


def feed_date(text: str) -> datetime | None:
    """The time that a feed's date field gives, or None if it is unreadable or ambiguous."""
    # The weekday adds nothing, and the Italian for Tuesday reads as March.
    text = _WEEKDAY.sub("", text.strip()[:80])
    if numbers := _NUMBERS.match(text):
        first, mark, second, year = numbers.groups()
        if mark != "." and first != second and max(int(first), int(second)) <= 12:
            return None  # 03/04/2024 could be either of two days
        day, month = (second, first) if int(second) > 12 else (first, second)
        text = f"{year}-{month}-{day}{text[numbers.end() :]}"
    moment = timestamp(text) if _YEAR_MONTH_DAY.match(text) or _NAMED_MONTH.search(text) else None
    if moment is None and _DAY_MONTH_YEAR.match(text):
        moment = _date_in_another_language(text)
    return moment if moment and moment.year >= FIRST_YEAR else None


def _date_in_another_language(text: str) -> datetime | None:
    import dateparser

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    moment: datetime | None = dateparser.parse(text, languages=LANGUAGES, settings=settings)
    return moment and moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)


_BREAK = re.compile(r"</(?:p|div|li|h\d|figure|blockquote)>|<br ?/?>", re.IGNORECASE)
_UNREADABLE = re.compile(r"<(script|style|figcaption)\b.*?(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_VARYING = re.compile(r"<a\b[^<>]*>[^<>]*|<[^<>]*>|https?://\S+|[\d\W]")
_ADDRESS = re.compile(r"https?://\S+")
_SUMMARY_MARKUP_CHARS = 4000
# A sentence this long, in so many items of one feed, is the site's own.
STOCK_SENTENCE_USES, STOCK_SENTENCE_CHARS = 3, 30


def paragraphs(html: str) -> list[str]:
    """The paragraphs of an item's HTML as plain text, without captions."""
    return html_lines(html, ["figcaption"])


def summaries(descriptions: list[str]) -> list[str]:
    """Each of one feed's descriptions as short plain text, without the lines that many of them share."""
    # Those lines would make all items look alike.
    cut = [_BREAK.split(_UNREADABLE.sub("", html[:_SUMMARY_MARKUP_CHARS])) for html in descriptions]
    blocks = [[(block, _VARYING.sub("", block)) for block in item] for item in cut]
    uses = Counter(shape for item in blocks for shape in {shape for _, shape in item})
    most_uses = max(2, len(descriptions) // 2)
    unshared = (" ".join(block for block, shape in item if uses[shape] <= most_uses) for item in blocks)
    texts = [one_line(_ADDRESS.sub("", plain_text(html)))[: 3 * SUMMARY_CHARS] for html in unshared]
    split = [sentences(text) for text in texts]
    uses = Counter(sentence for item in split for sentence in set(item) if len(sentence) >= STOCK_SENTENCE_CHARS)
    for place, item in enumerate(split):
        for stock in (sentence for sentence in item if uses[sentence] >= STOCK_SENTENCE_USES):
            texts[place] = texts[place].replace(stock, "")
    return [shorten(text, SUMMARY_CHARS) for text in texts]
