"""What a message says itself, without the earlier messages that it quotes."""

import re

from tools.html_text import html_lines

# The libraries' patterns are slow on long texts, and what is new stands at the top.
LONGEST_TEXT, LONGEST_LINE = 12_000, 2_000
_WRAPPED_AT = range(55, 82)
# How mail programs mark the quoted part in HTML.
_QUOTE_BEGINS = re.compile(
    r"(?i)<\w+\s[^<>]{0,300}?(?:gmail_quote|yahoo_quoted|moz-cite-prefix|divRplyFwdMsg|OLK_SRC_BODY|name=.quote)"
)
_QUOTED_LINES = re.compile(r"(?m)(?:^>.*\n?)+")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b|\b\d{1,2}[./]\d{1,2}[./]\d\d\b")
# In any language, the heading of a quote has a year, a time of day and an address, and no sentence ends with it.
_ATTRIBUTION = re.compile(r"(?m)^(?=.*\b20\d\d\b)(?=.*\d:\d\d)(?=.*\w@\w).{20,200}(?:[:>]|--) *$")
_SIGNATURE = re.compile(r"(?m)^-- ?$")
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s")


def text_of_html(html: str) -> str:
    if (quote := _QUOTE_BEGINS.search(html)) and (above := _lines(html[: quote.start()])):
        return above
    return _lines(html)


def new_text(text: str) -> str:
    """Answers between and below quoted lines count too. A bare forward gives what was forwarded."""
    import quotequail
    from mailparser_reply import EmailReplyParser
    from mailparser_reply.constants import MAIL_LANGUAGES

    text = "\n".join(line[:LONGEST_LINE] for line in text[:LONGEST_TEXT].splitlines())
    text = re.sub(r"\n\s*\n", "\n\n", _without_quoted_lines(text))
    parts = quotequail.unwrap(text) or {"text_top": text}
    own = parts.get("text_top") or parts.get("text", "")
    own = own[: heading.start()] if (heading := _ATTRIBUTION.search(own, 1)) else own
    own = EmailReplyParser(languages=list(MAIL_LANGUAGES)).parse_reply(own) or own
    return str(own).strip()


def without_signature(text: str) -> str:
    return _SIGNATURE.split(text)[0].strip() or text


def unwrapped(text: str) -> str:
    """With the lines joined that a mail program broke, so that a sentence stands on one."""
    lines: list[str] = []
    previous = ""
    for line in map(str.rstrip, text.split("\n")):
        next_word = line.split()[:1]
        was_full = next_word and len(previous) < _WRAPPED_AT.stop and len(f"{previous} {next_word[0]}") > 65
        if was_full and len(previous) in _WRAPPED_AT and not _LIST_ITEM.match(line):
            lines[-1] += f" {line.strip()}"
        else:
            lines.append(line)
        previous = line
    return "\n".join(lines)


def _without_quoted_lines(text: str) -> str:
    """Each run of them goes with the heading above it, which may be wrapped. So does a signature below the last."""
    kept: list[str] = []
    *answered, last = _QUOTED_LINES.split(text)
    for piece in answered:
        *above, heading = piece.rstrip().split("\n")
        if heading.endswith((":", "：")) and above and not _YEAR.search(heading) and _YEAR.search(above[-1]):
            heading = f"{above.pop()} {heading}"
        is_heading = heading.endswith((":", "：")) and (_YEAR.search(heading) or "@" in heading)
        kept.append("\n".join(above) if is_heading else piece)
    return "\n\n".join([*kept, _SIGNATURE.split(last)[0] if "".join(kept).strip() else last]).strip()


def _lines(html: str) -> str:
    return "\n".join(html_lines(html, skipped=("blockquote", "title")))
