"""Separates a message's own text from the earlier messages that it quotes or forwards.

Their headings are told by shape, which is the same in every language, and by the people and the subject they repeat.
"""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

from memory.message import Address
from tools.html_text import html_lines
from tools.text import words

LONGEST_TEXT_CHARACTERS, LONGEST_HEADING_CHARACTERS = 60_000, 300
MOST_HEADER_LINES = 12
COMPARED_WORDS = 1_000
SAME_WORDS_SHARE = 0.5  # of a message's words, which even a shortened quote of it has

_PREFIX = re.compile(r"\s*(?:\[[^\]]{1,40}\]\s*)?([^\W\d]{1,4}|doorst|továbbítás|válasz|пересл)\.?(?:\[\d+\])? ?[:：]")
_TAG = re.compile(r"\s*\[[^\]]{1,40}\]")  # such as a gateway's [External]
# What mail programs put before a forward's subject. Norwegian's VS is also Finnish for a reply, and so is left out.
_FORWARD_PREFIXES = {"fw", "fwd", "wg", "tr", "rv", "enc", "vb", "vl", "i", "pd", "fs", "ilt", "doorst", "továbbítás"}
_FORWARD_PREFIXES |= {"пересл", "πρθ", "转发", "轉寄", "転送", "전달"}

# How mail programs mark up the earlier message in HTML. Each mark becomes a line of its own.
_QUOTE_OPENS, _QUOTE_CLOSES, _INDENT_OPENS, _RULE, _EARLIER_BEGINS = (f"\ue000{name}" for name in "<>|-=")
_HTML_MARKS = {
    _EARLIER_BEGINS: r"<(?:div|span)\s[^<>]{0,300}?(?:yahoo_quoted|divRplyFwdMsg|OLK_SRC_BODY|name=.quote\b)",
    _RULE: r"<hr\b|<div\s[^<>]{0,300}?border-top: ?solid",
    _INDENT_OPENS: r"<blockquote\s(?![^<>]{0,300}?(?:cite|border-left))[^<>]{0,300}?border: ?none",
    _QUOTE_OPENS: r"<blockquote\b",
    _QUOTE_CLOSES: r"</blockquote\b",
}
_HTML_MARK = re.compile("|".join(f"({pattern})" for pattern in _HTML_MARKS.values()), re.IGNORECASE)

# Direction marks, and the invisible letters that pad a newsletter's preview.
_FILLER = re.compile(r"[\u200e\u200f]|(?<![^ ])[\u034f\u200b\u200c\xad]++ ?|[\u034f\u200c](?!\S)")
_QUOTED = re.compile(r" {0,3}>(?!From )")  # An mbox escapes "From " in the same way.
_RULE_LINE = re.compile(rf"\s*(?:[-_=*—─]{{5,}}|{_RULE})\s*")
_TITLED_RULE = re.compile(r"\s*-{2,} ?[^-\s].{1,100}?-{2,}\s*")
_ENGLISH_TITLE = re.compile(r"(?i)\*?-{2,} ?(?:original|forwarded|reply) message ?-{2,}\*?|begin forwarded message:")
_ENGLISH_LABELS = {"from", "sent", "date", "to", "subject"}
_HEADER_LINE = re.compile(r"[\s*]*([^\s\d:：>*][^\d:：]{0,24})[:：](?!//)[\s*]*(.*)")
_YEAR = re.compile(r"(?<!\d)(?:19|20|25)\d\d(?!\d)|(?<!\d)\d{1,2}[./-]\d{1,2}[./-]\d\d(?!\d)")
_TIME = re.compile(r"(?<![\d.])\d\d?(?:[:.h時]| h )\d\d(?!\d|\.\d{4})")
_ADDRESS = re.compile(r"\w@\w")
_BARE_ATTRIBUTION = re.compile(r"On .* wrote:?|\d+[-/.]\d.*<[^<>@]+@[^<>@]+>")
_SIGNATURE = re.compile(r"(?m)^-- $")
_BARE_SIGNATURE = re.compile(r"(?m)^--$")
_ADDED_LINK = re.compile(r"<[^<>\s]+>|\[[^\[\]\n]{15,200}\]|https?://\S+")  # or a picture's description


@dataclass(frozen=True)
class Envelope:
    subject: str = ""
    sender: tuple[Address, ...] = ()
    recipients: tuple[Address, ...] = ()
    has_parents: bool = True
    is_for_another: bool = False  # whether Reply-To names someone else than the sender

    @cached_property
    def prefix(self) -> str:
        """The subject's first prefix in small letters, such as "re" or "fwd". Empty if it has none."""
        found = _PREFIX.match(self.subject.replace("İ", "i").lower())
        return found[1] if found else ""

    @property
    def is_in_thread(self) -> bool:
        return self.has_parents or bool(self.prefix)

    def has_subject(self, text: str) -> bool:
        return bool(topic := words(without_prefixes(text))) and topic == words(without_prefixes(self.subject))

    def has_person(self, text: str) -> bool:
        """Whether the text has any mail address, or names this message's sender or a recipient."""
        return bool(_ADDRESS.search(text)) or _names_any_of(text, (*self.sender, *self.recipients))


class SplitText(NamedTuple):
    own: str
    forwarded: str
    quoted: str = ""  # what a reply has below a block of header lines, where no mark tells old text from new


def split_message(text: str, envelope: Envelope) -> SplitText:
    """Split a text into the sender's own words, also between quotes, what it forwards, and its unmarked quote."""
    lines = _FILLER.sub("", text[:LONGEST_TEXT_CHARACTERS]).splitlines()
    if envelope.is_for_another and not envelope.is_in_thread:  # A web form's fields may look like a header block.
        return SplitText(_tidy_text([line.lstrip("> ") for line in lines]), "")
    own_pieces: list[list[str]] = [[]]  # with a quote between each two
    earlier: list[str] = []
    headers: list[str] = []
    unmarked: list[str] = []
    at, has_text = 0, False
    while at < len(lines):
        is_quoted = bool(_QUOTED.match(lines[at]))
        if is_quoted:
            end = next((after for after in range(at, len(lines)) if not _QUOTED.match(lines[after])), len(lines))
        else:
            end = _unmarked_quote_end(lines, at, envelope, is_first=not has_text)
        if end == at:
            own_pieces[-1].append(lines[at].removeprefix(">"))
            has_text = has_text or bool(lines[at].strip())
            at += 1
            continue
        quoted = [line.lstrip("> ") for line in lines[at:end]]
        block = next(filter(None, (_header_block(quoted, start, envelope) for start in range(4))), [])
        # Apple Mail, which quotes a forward or gives its seconds, puts a title above the header lines.
        is_apples = is_quoted or any(re.search(r"\d:\d\d:\d\d", line) for line in block)
        has_title = is_apples and bool(block) and block[0] == next(filter(None, quoted))
        heading = _pop_heading(own_pieces[-1], envelope, has_title=has_title)
        if not earlier:
            headers = block
            unmarked = quoted[quoted.index(block[0]) + len(block) :] if block and not is_quoted else []
        earlier += [*heading, *quoted]
        own_pieces.append([])
        at = end
    texts = list(filter(None, map(_tidy_text, own_pieces)))
    body = "\n\n".join(filter(None, map(_before_signature, texts) if len(texts) > 1 else texts))
    if _is_forward(envelope, headers):
        return SplitText(body, _tidy_text(earlier))
    return SplitText(body, "", _tidy_text(unmarked))


def answers_typed_into(quoted: str, original: str, older: str = "") -> list[str]:
    """The answers that were typed into a quote of the text `original`, without passages of an `older` message."""
    # What stands before or after the whole quote is left out: there, programs add banners and signatures.
    quoted = _ADDED_LINK.sub("", quoted)
    found = list(re.finditer(r"\w+", quoted))[: 2 * COMPARED_WORDS]
    known = re.findall(r"\w+", _ADDED_LINK.sub("", original))[:COMPARED_WORDS]
    matcher = SequenceMatcher(None, known, [word[0] for word in found], autojunk=False)
    if sum(block.size for block in matcher.get_matching_blocks()) < SAME_WORDS_SHARE * len(known):
        return []
    typed = [
        quoted[found[start].start() : found[end].start()].strip()
        for change, _, _, start, end in matcher.get_opcodes()
        if change == "insert" and start > 0 and end < len(found)
    ]
    old_words = " ".join(words(older))
    return [text for text in typed if re.search(r"[^\W\d]{2}", text) and " ".join(words(text)) not in old_words]


def without_prefixes(subject: str) -> str:
    """The subject in small letters, without "Re:", "AW:", "Fwd:" and tags."""
    subject, start = subject.lower(), 0
    while prefix := _PREFIX.match(subject, start) or _TAG.match(subject, start):
        start = prefix.end()
    return subject[start:].strip()


def text_of_html(html: str) -> str:
    """The text of an HTML message, with "> " before its quoted lines, as in plain text."""
    marks, lines = list(_HTML_MARKS), []
    marked = _HTML_MARK.sub(lambda tag: f"<br>{marks[(tag.lastindex or 1) - 1]}<br>{tag[0]}", html)
    is_quoted = [False]  # at each depth of blockquotes
    for line in html_lines(marked, skipped=["title"]):
        if line in (_QUOTE_OPENS, _INDENT_OPENS):
            is_quoted.append(is_quoted[-1] or line == _QUOTE_OPENS)
        elif line == _QUOTE_CLOSES:
            del is_quoted[max(1, len(is_quoted) - 1) :]
        else:
            lines.append(f"> {line}" if is_quoted[-1] else line)
    return "\n".join(lines)


def without_signature(text: str) -> str:
    return _before_signature(text) or text


def _is_forward(envelope: Envelope, headers: list[str]) -> bool:
    """Whether the earlier message is new to the recipients. `headers` are its header lines, if it has any."""
    if envelope.prefix in _FORWARD_PREFIXES or not envelope.is_in_thread:
        return True
    if envelope.prefix == "re":
        return False
    return not _names_any_of(" ".join(headers), envelope.recipients) if headers else not envelope.has_parents


def _header_block(lines: list[str], start: int, envelope: Envelope) -> list[str]:
    """The lines from `start` that give an earlier message's sender, date, recipients and subject. Empty if none."""
    if start >= len(lines) or not _HEADER_LINE.match(lines[start]):
        return []
    window = lines[start : start + 2 * MOST_HEADER_LINES]
    is_spaced = not any(map(str.strip, window[1:6:2]))
    block = list(takewhile(_may_be_header, window[::2] if is_spaced else window[:MOST_HEADER_LINES]))
    fields = [found.groups() for line in block if (found := _HEADER_LINE.match(line))]
    if len(fields) < 3:
        return []
    labels = [label.strip(" *").lower() for label, _ in fields]
    has_date = [bool(_YEAR.search(value) and _TIME.search(value)) for _, value in fields]
    if not any(has_date) and "subject" not in labels and not envelope.has_subject(fields[-1][1]):
        return []
    names_person = [envelope.has_person(value) for _, value in fields]
    has_subject = [envelope.has_subject(value) for _, value in fields]
    above = next((line for line in reversed(lines[max(0, start - 2) : start]) if line.strip()), "")
    is_ruled = _is_rule(above)
    is_fact = (names_person[0] or has_date[0] or is_ruled) and not fields[0][1].endswith("?")
    opens_as_headers = is_fact or has_subject[0] or labels[0] in ("from", "subject")
    has_shape = sum(names_person) > 1 or (names_person[0] and has_date[1] and len(fields) > 3) or is_ruled
    # A list of the sender's own details has that shape too.
    has_others = any(envelope.has_person(value) and not _names_any_of(value, envelope.sender) for _, value in fields)
    signs = [any(has_date), any(has_subject), has_shape and has_others, {"from", "subject"} <= set(labels)]
    is_likely = sum(signs) >= (2 if envelope.is_in_thread else 3) or len(_ENGLISH_LABELS.intersection(labels)) > 3
    if not opens_as_headers or not is_likely or (is_spaced and not any(has_date)):
        return []
    return window[: 2 * len(block) - 1] if is_spaced else block


def _may_be_header(line: str) -> bool:
    """Whether the line is a header line, or goes on with a long list of recipients."""
    return bool(line.strip() and (_HEADER_LINE.match(line) or "@" in line or ";" in line or line[0].isspace()))


def _unmarked_quote_end(lines: list[str], start: int, envelope: Envelope, *, is_first: bool) -> int:
    """Where a quote without ">" marks that begins at `start` ends, else `start`. `is_first` means no text above."""
    line = lines[start].strip()
    if line == _EARLIER_BEGINS or _ENGLISH_TITLE.fullmatch(line):
        end = start + 1
    elif attribution := _attribution(lines[start : start + 2], envelope):
        end = start + len(attribution)
        # Some answer below a first line like this, and delete the quote.
        is_known = envelope.prefix in _FORWARD_PREFIXES or _names_any_of(" ".join(attribution), envelope.recipients)
        if is_first and not is_known:
            return end
    else:
        end = start + len(_header_block(lines, start, envelope))
        if end > start and envelope.prefix in _FORWARD_PREFIXES:
            return len(lines)
    following = next((line for line in lines[end : end + 3] if line.strip()), "")
    return end if end == start or _QUOTED.match(following) else len(lines)


def _attribution(lines: list[str], envelope: Envelope) -> list[str]:
    """The first line or two if they introduce a quote, as "On 6 March 2026 at 14:02, Ada wrote:" does."""
    if not envelope.is_in_thread or len(lines[0]) > LONGEST_HEADING_CHARACTERS or not _YEAR.search(lines[0]):
        return []
    first, second = lines[0].strip(), "".join(lines[1:]).strip()[:LONGEST_HEADING_CHARACTERS]
    for count, text in enumerate([first] if _YEAR.search(second) else [first, f"{first} {second}"], 1):
        has_person = envelope.has_person(text) if count == 1 else _ADDRESS.search(text)
        is_open = text.endswith((":", "：", "--"))
        if (is_open and has_person and _TIME.search(text)) or _BARE_ATTRIBUTION.fullmatch(text):
            return lines[:count]
    return []


def _pop_heading(own: list[str], envelope: Envelope, *, has_title: bool) -> list[str]:
    """Pop the last line or two of `own` if they introduce a quote. With `has_title`, any that ends in a colon does."""
    while own and (not own[-1].strip() or _RULE_LINE.fullmatch(own[-1])):
        own.pop()
    last, before = (own[-1].strip() if own else ""), "".join(own[-2:-1])
    has_colon = last.endswith((":", "："))
    if has_colon and not _YEAR.search(last) and _YEAR.search(before) and not before.endswith((".", "?", "!")):
        count = 2
    else:
        is_short = len(words(last)) <= 4  # as "Ada Lind wrote:" is
        is_attribution = has_colon and (_YEAR.search(last) or "@" in last or (is_short and envelope.has_person(last)))
        count = 1 if is_attribution or _is_rule(last) or (has_colon and has_title) else 0
    return [own.pop() for _ in range(count)][::-1]


def _is_rule(line: str) -> bool:
    return line == _EARLIER_BEGINS or bool(_RULE_LINE.fullmatch(line) or _TITLED_RULE.fullmatch(line))


def _names_any_of(text: str, people: tuple[Address, ...]) -> bool:
    lower, found = text.lower(), set(words(text))
    return any(address in lower for _, address in people if address) or any(map(found.issuperset, _name_words(people)))


@lru_cache(maxsize=4)
def _name_words(people: tuple[Address, ...]) -> list[list[str]]:
    return [name for person in people if (name := words(person.name))]


def _before_signature(text: str) -> str:
    """The text above its signature. Two dashes without their space mark one only if they stand once."""
    pieces = _BARE_SIGNATURE.split(signed := _SIGNATURE.split(text)[0])
    return (pieces[0] if len(pieces) == 2 else signed).strip()


def _tidy_text(lines: list[str]) -> str:
    text = "\n".join("" if line == _EARLIER_BEGINS or _RULE_LINE.fullmatch(line) else line.lstrip() for line in lines)
    return re.sub(r"\n{3,}", "\n\n", text).strip()
