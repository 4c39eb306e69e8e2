"""Small operations on text that every part needs."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date
from difflib import get_close_matches
from itertools import pairwise

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"  # Chinese and Japanese, for use inside a regular expression's brackets
# Terminal escapes, marks that reverse the reading order, and halves of surrogate pairs.
_INVISIBLE = re.compile(  # A pattern that starts with one class of characters is searched fastest.
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff](?:(?<=\x1b)\\[[0-9;]*[A-Za-z])?"
)
CJK_CHARACTER = re.compile(f"[{CJK}]")
_WORD = re.compile(rf"([{CJK}]+)|[^\W_{CJK}]+")
FOOTNOTE_MARK = r"\[(?:(?:note )?\d{1,3}|[a-z]|citation needed)\]"
_SENTENCE_END = re.compile(rf"(?<![.!?])[.!?]++[\"'”’)\]]*+(?:{FOOTNOTE_MARK})*+(?=\s)|[。！？]++[”’」』）]*+|\n")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|Sr|Sra|Jr|St|Mt|Ft|Gen|Gov|Sen|Rep|Rev|Lt|Col|Sgt|Capt|Inc|Ltd|Co|Corp|Bros|No|Nr|Vol|Fig"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|vs|ca|bzw|al|approx|lit|[A-Za-z])"
    r"|^\d{1,2}|\b(?i:am|im|vom|zum|des|dem|der|den) \d{1,2})\.$"
    r"|[\"“][A-Z]\.(?: ?[A-Z]\.)+[\"”]$"  # a nickname of initials
)
_GERMAN_MONTH = re.compile(
    r" (?:Januar|Februar|März|Mai|Juni|Juli|Oktober|Dezember|(?:April|August|\w{3,4}ember) \d{4})\b"
)
_NEXT_LETTER = re.compile(r"[ \t]*(.?)")
SLUG_CHARACTERS = 50
# Editors and mail programs wrap near 72 columns. A shorter or longer line ends where its writer meant it to.
WRAPPED_LINE_CHARACTERS, NARROWEST_MARGIN_CHARACTERS = range(55, 82), 65
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s")
# English only: another language's would be English words too, as "die" and "MIT" are.
_STOP_WORDS = """a about after again all also am an and another any are as at be because been before being between both
but by can could did do does doing done during each for from had has have having he her here hers him his how i if in
into is it its just many me might more most much must my no nor not of off on once only onto or other our out over own
s same shall she should so some such t than that the their them then there these they this those through to too under
until up upon very was we were what when where whether which while who whom whose why will with within would you your"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
# Encodings of DOS, old Macs and mainframes, by chardet's names. A few accents or a € would pass for one of them.
_DISUSED = [f"cp{page}" for page in (273, 424, 437, 500, 720, 737, 775, *range(850, 870), 875, 1006, 1026, 1125, 1140)]
_DISUSED += [f"mac{script}" for script in ("roman", "latin2", "iceland", "turkish", "greek", "cyrillic")]
_DISUSED += [*(f"iso8859-{part}" for part in (3, 4, 10, 14, 15, 16)), "hp-roman8", "ibm855"]


def decode(data: bytes, charset: str | None = None) -> str:
    """The text of a file or reply in any encoding. `charset` is the one that a Content-Type header gives."""
    from bs4.dammit import UnicodeDammit

    first = ["utf-8", charset or "utf-8"]
    # Given nothing, it logs a complaint.
    text = data and UnicodeDammit(data, user_encodings=first, is_html=True, exclude_encodings=_DISUSED).unicode_markup
    return text or ""


def sha256_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def printable(text: str) -> str:
    """The text without control characters, terminal escapes and marks that reverse the reading order."""
    return _INVISIBLE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def fold(text: str) -> str:
    """The text in lower case, without accents or doubled spaces, for looking words up."""
    if text.isascii():
        return " ".join(text.lower().split())
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))
    return " ".join(unicodedata.normalize("NFC", bare).split())


def shorten(text: str, characters: int) -> str:
    """The text as one line of at most that length. A longer one is cut between words, and ends in "…"."""
    text = one_line(text)
    if len(text) <= characters:
        return text
    head = text[:characters].rpartition(" ")[0]
    return (head if len(head) > characters // 2 else text[: characters - 1]).rstrip(" ,;:") + "…"


def slug(text: str) -> str:
    """The text as part of a file name, with a hash added where two texts could otherwise give the same."""
    text = one_line(text).casefold()
    whole = "-".join(re.findall(r"[^\W_]+", text))
    if whole and len(whole) <= SLUG_CHARACTERS and not re.search(r"[^\w\s.,:;?!¿¡'’\"？。，-]", text):
        return whole
    return f"{whole[:SLUG_CHARACTERS].rstrip('-')}-{sha256_of(text)[:6]}".lstrip("-")


def joined_with_and(names: list[str]) -> str:
    """One or more names as a phrase, such as "A, B and C"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def plural(count: int, noun: str, many: str = "") -> str:
    """A count with its noun, such as "1 task" or "1,200 tasks". `many` is an irregular plural."""
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def short_date(day: date) -> str:
    """The day written as "4 Mar 2026". No strftime code drops the day's zero on every system."""
    return f"{day.day} {day:%b %Y}"


def sentences(text: str) -> list[str]:
    """The text's sentences, word for word. A line's end ends a sentence too."""
    found, start = [], 0
    for mark in _SENTENCE_END.finditer(text):
        end = mark.end()
        if mark[0][0] in ".!?":
            goes_on = (following := _NEXT_LETTER.match(text, end)) and following[1].islower()
            is_ordinal = text[mark.start() - 1 : mark.start()].isdecimal() and _GERMAN_MONTH.match(text, end)
            if goes_on or is_ordinal or _ABBREVIATION.search(text[max(start, end - 12) : end].lstrip()):
                continue
        found.append(text[start:end].strip())
        start = end
    return [sentence for sentence in [*found, text[start:].strip()] if sentence]


def is_wrapped(line: str, following: str, *, any_margin: bool = False) -> bool:
    """Whether a program broke the text between two lines, because the next word did not fit on the first.

    With `any_margin`, for a file whose editor may wrap at any width, every line that is not short counts as full.
    """
    if len(line) < WRAPPED_LINE_CHARACTERS.start or not following.strip() or _LIST_ITEM.match(following):
        return False
    is_full = len(f"{line} {following.split()[0]}") > NARROWEST_MARGIN_CHARACTERS
    return any_margin or (is_full and len(line) in WRAPPED_LINE_CHARACTERS)


def unwrapped(text: str, joint: Callable[[str, str], str] | None = None) -> str:
    """The text with its wrapped lines joined. `joint`, a format's own rule, gives what stands between two lines."""
    lines = [line.rstrip() for line in text.split("\n")]
    pieces = lines[:1]
    for line, following in pairwise(lines):
        between = joint(line, following) if joint else " " if is_wrapped(line, following) else "\n"
        pieces += [between, following if between == "\n" else following.lstrip()]
    return "".join(pieces)


def words(text: str) -> list[str]:
    """The text's words, casefolded. Chinese and Japanese, which have no spaces, give overlapping character pairs."""
    found: list[str] = []
    for match in _WORD.finditer(text.casefold()):
        run = match[1]
        found += [run[at : at + 2] for at in range(max(1, len(run) - 1))] if run else [match[0]]
    return found


def suggest(word: str, known: Iterable[str]) -> str:
    """The sentence " Did you mean …?" with the known word nearest to a mistyped one. Empty if none is near."""
    by_lower = {name.lower(): name for name in known}
    near = get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean {by_lower[near[0]]!r}?" if near else ""
