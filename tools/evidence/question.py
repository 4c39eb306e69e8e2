"""What code can tell from a question: its terms, its names, and the sort of answer that it wants."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from tools.evidence.terms import names, terms

Wanted = Literal["date", "number", "name", "verdict", "anything"]

LONGEST_TOPIC = 12
LONGEST_PLAIN = 6
LONGEST_OPEN = 4
_WANTS: dict[Wanted, re.Pattern[str]] = {
    "verdict": re.compile(r"^(?:is|are|was|were|do|does|did|has|have|can|will)\b(?!.*\b(?:or|what|which|who)\b)|吗"),
    "number": re.compile(
        r"\bhow (?:many|much|long|old|far|tall|high|large|big)\b|percent|population"
        r"|\bwie (?:viele?|lange?|alt|hoch|groß)\b|\bcuánt[oa]s?\b|porcentaje|多少|几"
    ),
    "date": re.compile(
        r"^when\b|\bwhen (?:did|was|were|is|does)\b|\bwhen\?|\b(?:what|which) (?:year|date|century|decade|month)\b"
        r"|\bwann\b|welchem jahr|\bcuándo\b|qué año|什么时候|何时|哪一?年"
    ),
    "name": re.compile(
        r"^(?:who|where)|\bwhom?\?|\bname\b|\b(?:what|which) (?:city|country|state|company|team)\b"
        r"|^w(?:er|en|em|o)\b|\b(?:quién|dónde)"
    ),
}
_DATE = re.compile(r"(?<!\d)\d{3,4}(?!\d)|century|jahrhundert|siglo|世纪")
_NUMBER = re.compile(
    r"\d+(?!\d|th\b)|\b(?:a (?:day|week|month|year)|two|three|four|five|six|seven|eight|nine|ten|twelve|half|hundred"
    r"|thousand|zwei|drei|vier|fünf|sechs|dos|tres|cuatro|cinco|seis)\b|[两二三四五六七八九十]"
)
# What asks for an account of a subject, without being part of the subject.
_FRAME = re.compile(
    r"^¿?(?:what(?:['’]s| is| has)?(?: been)? (?:happen(?:ed|ing)|going on|new|known)|what (?:do we|should i) know"
    r"|(?:what(?:['’]s| is| are) )?(?:the )?(?:latest|current state|state of the art|recent)"
    r"(?: news| developments| advances| research)?|(?:give me )?(?:an )?overview|tell me|explain|describe|summari[sz]e"
    r"|was (?:geschah|passierte|weiß man|gibt es neues)|erkläre|beschreibe|überblick"
    r"|qué (?:pasó|ocurrió|sucedió|se sabe)|explica|resumen)\b"
    r"(?: (?:at|in|on|of|to|with|about|during|bei|beim|in|im|mit|über|zu|en|con|de|sobre|durante)\b)?"
    r"|^请?(?:介绍|概述)(?:一下)?|(?:期间|中)?发生了什么事?|的?最新(?:进展|消息)(?:是什么)?",
    re.IGNORECASE,
)
_BROAD = re.compile(r"^(?:compare|how (?:does|do) .{1,60} work\b)|\b(?:pros and cons|trends in)\b")
# Broad when short. A longer one has a particular answer in mind.
_OPEN = re.compile(
    r"(?:why|warum|por qué)\b|how (?:is|are|has|have|will|might) .*\b(?:chang|affect|impact|evolv|develop|shap)"
    r"|what (?:are|were) the (?:main )?(?:risks|benefits|effects|causes|consequences|arguments|options|advantages)"
)
_DEFINITION = re.compile(r"¿?(?:wh(?:at|o) (?:is|are|was|were)|(?:was|wer) (?:ist|war)|(?:qué|quién) (?:es|fue)) (.+)")
_NESTING = re.compile(
    r"\w \w+ (?:that|which|who|whose|where|when|both)\b|\w['’]s\b|\bof\b.*\bof\b|birth|\bborn\b"
    r"|\b(?:the|of) (?:\w+er|\w+or|country|state|city|town|company|team|band) (?:of\b|\w+.* (?:is|was)\b)"
    r"|, (?:der|die|das|dessen|in de[mr]) |\w (?:que|donde|cuy[oa]) |的.*的"
)
_ASKS = re.compile(
    r"[?？]|\b(?:wh(?:o|om|ose|at|ich|en|ere|y)|how)\b|^(?:is|are|was|were|do|does|did|name|list)\b"
    r"|\b(?:wer|wann|wo|wie|warum|welche\w?|qué|quién|cuál|cuándo|cuánt\w+|dónde|cómo)\b|什么|谁|哪|多少"
)


@dataclass(frozen=True)
class Question:
    text: str
    as_topic: bool = False

    @cached_property
    def topic(self) -> str:
        """The question without its frame: of "What happened at the summit?", "the summit"."""
        rest = _FRAME.sub("", self.text)
        return rest.strip(" ?？。.") if rest != self.text and terms(rest) else self.text

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.topic))

    @cached_property
    def pairs(self) -> frozenset[tuple[str, str]]:
        return frozenset(pairwise(terms(self.topic)))

    @cached_property
    def names(self) -> dict[str, frozenset[str]]:
        """Each name in it, with its terms. A lone capital at the start makes no name."""
        found = [name for name in names(self.text) if " " in name or not self.text.lstrip("¿").startswith(name)]
        return {name: frozenset(terms(name)) for name in found if terms(name)}

    @cached_property
    def name_terms(self) -> frozenset[str]:
        return frozenset[str]().union(*self.names.values())

    @cached_property
    def wanted(self) -> Wanted:
        if self._plain.startswith("who"):
            return "name"
        return next((kind for kind, pattern in _WANTS.items() if pattern.search(self._plain)), "anything")

    @cached_property
    def is_broad(self) -> bool:
        """Whether it asks for an account of a subject, rather than for one fact."""
        framed = self.topic != self.text and len(self.terms) <= LONGEST_TOPIC and not _ASKS.search(self.topic.lower())
        defined = _DEFINITION.fullmatch(self._plain.rstrip("? "))
        # "Who was Ada Lovelace?" wants an account; "Who was Ada Lovelace's tutor?" wants a name.
        subject = defined[1] if defined and not re.search(r"['’]s|\b(?:of|in|to|for|by|von|de)\b", defined[1]) else ""
        stems = set(terms(subject))
        definition = 0 < len(stems) <= 3 and (stems == self.name_terms or not self.names)
        is_open = _BROAD.search(self._plain) or (_OPEN.match(self._plain) and len(self.terms) <= LONGEST_OPEN)
        return self.as_topic or framed or definition or bool(is_open) or not _ASKS.search(self._plain)

    @cached_property
    def is_nested(self) -> bool:
        """Whether it may describe something that has to be looked up first, as in "the town where X was born"."""
        return len(self.terms) > LONGEST_PLAIN or bool(_NESTING.search(self._plain))

    @property
    def offers_choice(self) -> bool:
        """Whether its answer may be among its own words."""
        return bool(re.search(r"\b(?:or|oder|o|between)\b|还是", self._plain))

    def could_be_answered_by(self, text: str) -> bool:
        """Whether the text brings a date, a number or a name of its own, if that is what is wanted."""
        if self.wanted == "name":
            return any(not self.terms.issuperset(terms(name)) for name in names(text[1:]))
        pattern = {"date": _DATE, "number": _NUMBER}.get(self.wanted)
        return pattern is not None and any(found not in self._plain for found in pattern.findall(text.lower()))

    def is_about(self, subject: frozenset[str]) -> bool:
        """Whether it names the subject that has these terms."""
        spelt_out = len(subject) > 1 and subject <= self.terms and bool(subject & self.name_terms)
        return spelt_out or any(len(name & subject) >= 0.6 * len(name | subject) for name in self.names.values())

    @cached_property
    def _plain(self) -> str:
        return self.text.lower().lstrip("¿ ")
