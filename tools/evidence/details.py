"""Finds the figures, signs, dates, names and quotations of a claim that its source lacks. Models miss these."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from tools.evidence import figures
from tools.evidence.figures import CALENDAR, CURRENCY_SIGNS, LOOSE_NUMBERS, NUMBER_WORDS, SCALES, UNITS, VOCABULARY
from tools.evidence.language import is_english
from tools.evidence.terms import stem
from tools.numbers import MINUS_SIGNS, UNCLEAR_MARK
from tools.text import CJK, STOP_WORDS, fold, sentences

MINUS = "−"
BRACKETED = "⁽"  # before a figure alone in brackets, which may be an aside or an accountant's minus
COMPARISONS = ("<", ">", "≤", "≥")
FIGURE_SIGNS = (MINUS, "±", BRACKETED)
# Unlike other punctuation, these are part of what a sentence says.
SIGNS = "".join([*FIGURE_SIGNS, *COMPARISONS, "?+≠≈⁄☐☒☑✓✔✗✘"])
_CURRENCIES = frozenset([*CURRENCY_SIGNS, "usd", "eur", "gbp", "chf", "us"])
_WORDS = VOCABULARY["numbers"]["signs"]
_COMPARISON_WORDS = {tuple(phrase.split()): sign for sign in COMPARISONS for phrase in _WORDS[sign]}
_DASH = f"[{MINUS_SIGNS}]"
_AMOUNT = rf"(?:(?:US)?[{CURRENCY_SIGNS}] ?|(?:USD|EUR|GBP|CHF) ?)?\d"
_NUMBER = r"\d[\d.,]{0,30}"
# A dash that touches what is before it joins a range, a date or a name.
_NOT_JOINING = rf"(?:(?<![\w%‰°)\]'\"’”.+/‐‒–{CURRENCY_SIGNS}-])|(?<=[{CJK}])(?<![年月日时点岁]))"
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf"(?<![^\s(\[<>=≤≥±~+{CURRENCY_SIGNS}{MINUS_SIGNS}])\.(?=\d)", "0."),
        (rf"\+/?{_DASH}|\bplus(?: or |/|-)minus ", "±"),
        ("<=|[⩽≦]", "≤"),
        (">=|[⩾≧]", "≥"),
        ("!=", "≠"),
        (r"[-=]>|^[> ]*> |^\+ ", " "),  # arrows, and the marks of quotes and lists
        (rf"(?<=[\d%)]) ?{MINUS} |(?<=[^\W{CJK}]){MINUS}|(?<=[%°)]){MINUS}", "-"),
        (rf"{_NOT_JOINING}{_DASH}(?={_AMOUNT})", MINUS),
        (rf"(?<!\d)(?<!\d )([{CURRENCY_SIGNS}]){_DASH}(?=\d)", rf"{MINUS}\1"),
        (rf"(?<![\d.,-])({_NUMBER}[.,]\d\d){_DASH}(?! ?\d|\w)", rf"{MINUS}\1"),  # as bank statements have it
        (rf"(?i)(?<!\d )(?<!\bal )(?<!\blo )(?:{'|'.join(_WORDS['minus'])}) ?(?={_AMOUNT})", MINUS),
        (rf"(?i)\bminus (?=(?:{'|'.join(NUMBER_WORDS)})\b)", MINUS),
        (rf"\b([A-Z]{{1,3}}){_DASH}(?![^\s.,;)])", rf"\1{MINUS},"),  # a grade or a blood group
        (r"(?<!\w)\+(?= ?\d)|(?<= )\+(?= )", ""),
        (r"(?<![\d/])(\d{1,2})/(?=\d{1,2}(?![\d/]))", r"\1⁄"),
    ]
]
_MAY_HAVE_SIGNS = re.compile(rf"[\d<>=+]|[A-Z]{_DASH}|(?i:minus)")
_LOOSE_RANGE = re.compile(r"(?<![\w.,])(\d{1,9}) [-‐‒–](?=(\d{1,9})(?![.,]?\d))")
_IN_BRACKETS = re.compile(
    rf"(?P<before>(?<!\w)\w+ |: ?|[{CURRENCY_SIGNS}] ?)\((?!(?:1[5-9]|20)\d\d\))"
    rf"(?P<figure>[{CURRENCY_SIGNS}]?{_NUMBER} ?(?:[%{CURRENCY_SIGNS}]|[kKmM]|bn|[mb]illion)?)\)"
    rf"(?= ?(?P<after>\w+|[%{CURRENCY_SIGNS}])?)"
)
_MONEY_AND_PERCENT = {word for word, unit in UNITS.items() if unit in ("percent", "dollar", "euro", "pound")}
_TOKEN = re.compile(
    rf"""\d{{1,3}}(?:[.,]\d{{3}}){{1,8}}(?:[.,]\d{{1,12}})?(?!\d) | \d{{1,30}}(?:[.,]\d{{1,12}})?
    | (?<![\d万亿千百])[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{{0,20}} | [{CJK}]
    | [^\W\d_{CJK}]+ | [{CURRENCY_SIGNS}{SIGNS}%‰,;:()\-—–、]""",
    re.VERBOSE,
)
_QUOTATION = re.compile(
    r"""["“„«「]([^"“”„«»「」]{2,600})["”“»」] | (?<!\w)['‘]((?:[^'‘’]|(?<=\w)['’](?=\w)){2,600})['’](?!\w)""",
    re.VERBOSE,
)
_DOTTED = re.compile(r"\b(?:[A-Za-z]\.){2,6}")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\u00a0\u202f\u2009](?=\d{3}\b)|(?<=\d) (?=000\b)")
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_MONTHS = list(dict.fromkeys(CALENDAR.values()))
# What a name may gain or lose and stay the same name: Romania's, Romanian, Romanians.
_NAME_ENDINGS = ("", "s", "es", "n", "ns", "an", "ans", "ian", "ians", "ese", "i", "is", "e", "en", "er", "ity")


class Signs(NamedTuple):
    sign: str = ""  # the minus or ± before a figure
    comparison: str = ""
    spelt_comparison: str = ""  # the sign for words such as "at least"

    def agree_with(self, other: "Signs") -> bool:
        """Whether two equal figures say the same with these signs. Two spelt-out comparisons are left to the models."""
        comparisons = {signs.comparison or signs.spelt_comparison for signs in (self, other)}
        if (self.comparison or other.comparison) and len(comparisons) > 1:
            return False
        return self.sign == other.sign or BRACKETED in (self.sign, other.sign)


def with_plain_signs(text: str) -> str:
    """The text with each sign spelt one way, such as − for every minus. A dash that is no minus stays a dash."""
    if not _MAY_HAVE_SIGNS.search(text):
        return text
    text = _LOOSE_RANGE.sub(lambda ends: f"{ends[1]}-" if int(ends[1]) < int(ends[2]) else ends[0], text)
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return _IN_BRACKETS.sub(_with_bracket_sign, text)


def signs_before(words: list[str]) -> Signs:
    before = [word for word in words if word not in _CURRENCIES]
    sign = before.pop() if before and before[-1] in FIGURE_SIGNS else ""
    if before and before[-1] in COMPARISONS:
        return Signs(sign, before[-1])
    endings = (tuple(before[-length:]) for length in (3, 2, 1))
    return Signs(sign, "", next(filter(None, map(_COMPARISON_WORDS.get, endings)), ""))


def _with_bracket_sign(match: re.Match[str]) -> str:
    """A match of a figure in brackets, with a minus or the BRACKETED mark in place of the brackets."""
    # Brackets are a minus where the sentence can't do without the figure: "$(5)", "(5) million", "was (5)".
    before, after = match["before"].strip().lower(), (match["after"] or "").lower()
    is_item_or_area_code = match["figure"].isdecimal() and len(match["figure"]) <= 3 and bool(after)
    is_value = (before in STOP_WORDS or before == ":") and not is_item_or_area_code
    has_unit_outside = after in SCALES or after in _MONEY_AND_PERCENT
    if before in NUMBER_WORDS or (is_item_or_area_code and after.isdecimal()):  # "five (5) percent", "(555) 0100"
        return match[0]
    if before in CURRENCY_SIGNS:
        return f"{MINUS}{before}{match['figure']} "
    return f"{match['before']}{MINUS if is_value or has_unit_outside else BRACKETED}{match['figure']} "


class Token(NamedTuple):
    text: str  # a word, figure or sign, as written
    key: str  # the same for other spellings of the word or figure
    kind: Literal["figure", "date", "name", "word", "sign"]
    unit: str = ""
    signs: Signs = Signs()  # of a figure, whose key has none
    next_word: str = ""  # after a figure

    @property
    def has_unclear_point(self) -> bool:
        """Whether it is a figure such as 1.250, which means 1,250 in German but not in English."""
        unclear = UNCLEAR_MARK.match(self.text) if self.kind == "figure" else None
        return bool(unclear and unclear["mark"] == ".")


class _Source:
    def __init__(self, text: str) -> None:
        read = [tokens_of(sentence) for sentence in sentences(text)]
        tokens = [token for sentence in read for token in sentence]
        self.sentences, self.wording = set(map(_wording, read)), _wording(tokens)
        self.signs: dict[str, list[tuple[list[str], set[str]]]] = {}
        for sentence in read:
            self.signs.setdefault(_wording_without_signs(sentence), []).append(_keys_and_units(sentence))
        self.words = {word for token in tokens for word in (token.key, fold(token.text))}
        self.stems = {stem(token.key) for token in tokens if token.text.islower()}
        # So that "United States" vouches for "US".
        self.initials = "".join(t.key[0] if t.text[0].isupper() else " " for t in tokens if t.key not in STOP_WORDS)
        self.figures: dict[str, set[Token]] = {}
        for token in tokens:
            if token.kind == "figure" or token.key in LOOSE_NUMBERS:
                self.figures.setdefault(str(LOOSE_NUMBERS.get(token.key, token.key)), set()).add(token)
        self.text = text

    def has_figure(self, figure: Token) -> bool:
        """Whether the source has a figure of this value, with signs that agree and no other unit."""
        equal = self.figures.get(figure.key, ())
        alike = [other for other in equal if not figure.unit or other.unit in (figure.unit, "")]
        # "5 March" does not vouch for "5 degrees" in a source that also has "-5 degrees".
        nearest = [other for other in alike if other.next_word == figure.next_word] or alike
        agreeing = {other.has_unclear_point for other in nearest if figure.signs.agree_with(other.signs)}
        # In an English source, 1.250 is not 1,250.
        return figure.has_unclear_point in agreeing or (bool(agreeing) and not is_english(self.text))

    def vouches_for(self, token: Token) -> bool:
        """Whether the source has this figure, date or name, in any spelling. Plain words and signs always pass."""
        if token.kind == "figure":
            return self.has_figure(token)
        if token.kind in ("word", "sign") or len(token.key) == 1 or {token.key, fold(token.text)} & self.words:
            return True
        if token.text.isupper():
            return token.key in self.initials
        forms = {form for end in _NAME_ENDINGS for form in (token.key + end, token.key.removesuffix(end))}
        forms |= {token.key.removesuffix("ese") + "a", token.key.removesuffix("a") + "ese"}
        inflected = any(form in self.words and min(len(form), len(token.key)) > 3 for form in forms)
        return token.kind == "name" and (inflected or stem(token.key) in self.stems)


_read_source = lru_cache(maxsize=32)(_Source)


def unsupported_details(claim: str, source: str) -> list[str]:
    """The figures, dates, names and quotations of `claim` that `source` does not have."""
    known, reworded = _read_source(source), reworded_sentences(claim, source)
    missing: list[str] = []
    for sentence in reworded:
        tokens = tokens_of(sentence)
        unknown = (token for token in tokens if not known.vouches_for(token))
        lacking = [token.signs.comparison + token.signs.sign.strip(BRACKETED) + token.text for token in unknown]
        # The source may have these very words, and only with other signs.
        signs = known.signs.get(_wording_without_signs(tokens))
        missing += lacking or ([sentence] if signs and _keys_and_units(tokens) not in signs else [])
    for quotation in map("".join, _QUOTATION.findall(claim) if reworded else []):
        parts = filter(None, map(tokens_of, re.split(r"\.\.\.|…", quotation)))
        if any(_wording(part) not in known.wording for part in parts):
            missing.append(quotation)
    return list(dict.fromkeys(missing))


def reworded_sentences(claim: str, source: str) -> list[str]:
    """The claim's sentences that are not, word for word, whole sentences of the source."""
    known = _read_source(source).sentences
    return [text for text in sentences(claim) if any(map(str.isalnum, text)) and _wording(tokens_of(text)) not in known]


def figures_in(text: str) -> set[Decimal]:
    """The values of the figures in a text, without their signs, whether they are in digits or in words."""
    return {Decimal(token.key) for token in tokens_of(text) if token.kind == "figure"}


def with_figures_of(source: str, claim: str) -> str:
    """The claim with each figure spelt as the source spells it. A model does not see that 1,500 million is 1.5bn."""
    found = (token for token in tokens_of(source) if token.kind == "figure")
    spellings = {token.key: token.text for token in found if token.text in source}
    for token in tokens_of(claim):
        if token.kind == "figure" and token.key in spellings:
            claim = re.sub(rf"(?<![\da-z.,]){re.escape(token.text)}(?![\da-z]|[.,]\d)", spellings[token.key], claim)
    return claim


def tokens_of(sentence: str) -> list[Token]:
    """A sentence's words, figures and signs in order, each marked as a figure, date, name, plain word or sign."""
    texts = _TOKEN.findall(_respell(sentence))
    words = [text if text in SIGNS else fold(text) for text in texts]
    tokens: list[Token] = []
    index = 0
    while index < len(texts):
        text, word = texts[index], words[index]
        if figure := figures.read_figure(words, index):
            written = " ".join(texts[index : figure.end]).replace(" - ", "-")
            value, signs = f"{figure.value.normalize():f}", signs_before(words[max(0, index - 6) : index])
            next_word = "".join(words[figure.end : figure.end + 1])
            tokens.append(Token(written, value, "figure", figure.unit, signs, next_word))
            index = figure.end
            continue
        opens = all(token.kind == "sign" for token in tokens) or words[index - 1] == ":"
        capital = text[0].isupper()
        following = texts[index + 1] if index + 1 < len(texts) else ""
        # "may", "march" and "mar" are months only with a capital; Spanish writes its months without one.
        if word in CALENDAR and ((capital and not (opens and word == "may")) or (len(word) > 3 and word != "march")):
            tokens.append(Token(text, CALENDAR[word], "date"))
        elif text in SIGNS:
            tokens.append(Token(text, text, "sign"))
        elif word.isalpha():
            # A lone capital at a sentence's start proves nothing. Whether that word is right is left to the model.
            is_name = text[1:] != text[1:].lower() or (capital and word not in STOP_WORDS and not opens)
            is_name |= capital and word not in STOP_WORDS and following.istitle() and fold(following) not in CALENDAR
            tokens.append(Token(text, word, "name" if is_name else "word"))
        index += 1
    return tokens


def _respell(sentence: str) -> str:
    """The sentence with one spelling for what has several: U.S., 21st, 2024-03-05, full-width digits, signs."""
    text = unicodedata.normalize("NFKC", _SPACED_THOUSANDS.sub("", sentence).replace("，", "、"))
    text = _DOTTED.sub(lambda match: match[0].replace(".", ""), text)
    text = _ISO_DATE.sub(lambda match: f"{match[3]} {_MONTHS[int(match[2]) - 1].title()} {match[1]}", text)
    return with_plain_signs(_ORDINAL.sub("", text))


def _wording(tokens: list[Token]) -> str:
    """The tokens as one string that is the same whatever the case, punctuation and spelling of figures."""
    return f" {' '.join((token.text if token.has_unclear_point else token.key) + token.unit for token in tokens)} "


def _wording_without_signs(tokens: list[Token]) -> str:
    return " ".join(token.key for token in tokens if token.kind != "sign")


def _keys_and_units(tokens: list[Token]) -> tuple[list[str], set[str]]:
    """The tokens' keys in order, signs included, and their units in no order, so that "5-10%" is "5%-10%"."""
    return [token.key for token in tokens], {token.unit for token in tokens}
