"""Holds a model's sentence against the facts.

Looking for falsehoods would miss some. So the check works the other way round: it reads the sentence from left to
right as a chain of phrases that it knows, tests each against the facts, and refuses it at the first word that belongs
to none. What passes is therefore a series of true statements and nothing else, whatever the model or the titles are.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from agents.briefing.facts import Facts
from agents.briefing.report import ListedTask
from tools.report.wording import day_name, quoted
from tools.text import one_line

_LONGEST = 400
# Each title is read as one character of Unicode's private range, so its words can't pass for claims.
_FIRST_MARK = 0xE000
_MARK = "[\ue000-\ue00f]"
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen".split()  # noqa: SIM905

_TASK = r"(?:task|item|thing|one)"
_TITLES = rf"(?:, )?(?:the tasks? )?(?P<titles>{_MARK}(?:(?: ,)?(?: and)? {_MARK})*)"
_IS = r"(?:is|are|was|were|remains?)"
_STATE = r"(?:overdue|past due|late|due (?:for )?today)"
_HAVE = r"(?:you (?:also |still |currently )?have|there (?:is|are))"
_PRIORITY = r"(?:(?:top|highest|first|main)[ -]priority(?: task)?|most important task)"
_TOP = rf"(?:(?:your|the|today's) )?{_PRIORITY}(?: today| for today)?"
_OLDEST = rf"(?:(?:the|your) )?(?:oldest|most overdue)(?: overdue)?(?: {_TASK}| of (?:them|which|these))?"
_NTH = r"[0-9]{1,2}(?:st|nd|rd|th)?"
_DAY = rf"(?:{_NTH} (?:of )?[a-z]+|[a-z]+ {_NTH})(?:(?: ,)? [0-9]{{4}})?|[a-z]+"
_IT = rf"(?:(?:which|that|it|they|both) )?(?:{_IS} )?(?:(?:already|now|still|also|both) )?"


@dataclass(frozen=True)
class Checked:
    sentence: str
    tells: frozenset[str]  # of "overdue", "today", "top"
    names: list[ListedTask]


def check(sentence: str, facts: Facts, shown: Sequence[tuple[str, ListedTask]]) -> Checked | None:
    """The sentence with its titles written out exactly, if all that it says is so.

    `shown` pairs each task that the sentence may name with its title as the model saw it.
    """
    sentence = one_line(sentence)
    if len(sentence) > _LONGEST or re.search(_MARK, sentence):
        return None
    marked = _with_marks(sentence, [title for title, _ in shown]).rstrip(" .!") + "."
    reading = _SentenceCheck(facts, {chr(_FIRST_MARK + at): task for at, (_, task) in enumerate(shown)})
    if not reading.holds(_plain(marked)):
        return None
    written = re.sub(_MARK, lambda mark: quoted(reading.tasks[mark[0]].title), marked[0].upper() + marked[1:])
    return Checked(written, frozenset(reading.tells), reading.named)


def _with_marks(sentence: str, titles: list[str]) -> str:
    """Also finds a title that was worked into the sentence: "to renew your passport" for "Renew passport"."""
    for at, title in sorted(enumerate(titles), key=lambda entry: -len(entry[1])):
        first, *rest = title.split()
        verb = re.escape(first) + (f"|{re.escape(first.removesuffix('e'))}ing" if rest else "")
        rest = [re.escape(word) for word in rest if word.lower() not in ("the", "a", "your", "my")] or list(
            map(re.escape, rest)
        )
        words = "(?: (?:the|a|your|my))? ".join([f"(?:{verb})", *rest])
        for pattern in (rf"(?:\bto )?[\"“'‘]{words}([.,]?)[\"”'’]", rf"(?:\bto )?(?<!\w){words}(?!\w)()"):
            sentence, found = re.subn(pattern, rf"{chr(_FIRST_MARK + at)}\1", sentence, count=1, flags=re.IGNORECASE)
            if found:
                break
    return sentence


def _plain(marked: str) -> str:
    """Lower case, digits for number words, and a lone comma for any punctuation that joins phrases."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", marked.lower().replace("’", "'"))
    text = re.sub(r"\b(it|that|there|nothing)'s\b", r"\1 is", text).replace("you've got", "you have")
    words = re.sub(r"(?:[,;:()—–] ?|\. | - )+", " , ", text.rstrip(".)")).split()
    is_pronoun = [before in ("oldest", "overdue") for before in ["", *words]]
    return " ".join(
        str(_NUMBERS.index(word)) if word in _NUMBERS and not pronoun else word
        for word, pronoun in zip(words, is_pronoun, strict=False)
    )


@dataclass
class _SentenceCheck:
    facts: Facts
    tasks: dict[str, ListedTask]
    tells: set[str] = field(default_factory=set)
    named: list[ListedTask] = field(default_factory=list)
    subject: list[ListedTask] = field(default_factory=list)  # what "which is 3 days late" would speak of
    counted: list[ListedTask] = field(default_factory=list)  # what "including" would choose from

    def holds(self, text: str) -> bool:
        phrases = self._phrases()
        text, position = text + " ", 0
        while position < len(text):
            joiner = "(?:, )?(?:(?:and|with|but|so) )?" if position else "(?:today (?:, )?(?=you|there))?"
            for pattern, is_true in phrases:
                if match := re.compile(f"{joiner}(?:{pattern}) ").match(text, position):
                    if not is_true(match):
                        return False
                    position = match.end()
                    break
            else:
                return False
        return bool(self.tells or self.named)

    def _phrases(self) -> list[tuple[str, Callable[[re.Match[str]], bool]]]:
        count = r"(?P<count>[0-9]{1,9}|no|an?)"
        return [
            (rf"(?:{_HAVE} )?{count} (?P<state>overdue|late) {_TASK}s?(?: today)?", self._count),
            (rf"(?:{_HAVE} )?{count} {_TASK}s? (?:that |which )?(?:{_IS} )?(?P<state>{_STATE})", self._count),
            (rf"(?:{_HAVE} )?(?P<count>nothing) (?:is )?(?P<state>{_STATE})", self._count),
            (rf"(?:including|such as|starting with|among them) {_TITLES}", self._some),
            (rf"{_OLDEST} (?:is |being )?{_TITLES}", lambda m: self._take(m) and self._oldest(m)),
            (rf"{_TOP} (?:is |being )?{_TITLES}", lambda m: self._take(m) and self._top(m)),
            (rf"(?:you should )?(?:start with|begin with|focus on) {_TITLES}(?: first)?", self._take_top),
            (rf"{_TITLES}(?= {_IS} )", self._take_subject),
            (rf"(?:namely |which {_IS} |they are |it is )?{_TITLES}", self._all),
            (rf"{_IT}(?:at )?(?P<days>[0-9]{{1,9}}|a) days? (?:late|overdue|past due)", self._days),
            (rf"{_IT}(?:overdue|late) by (?P<days>[0-9]{{1,9}}|a) days?", self._days),
            (rf"{_IT}due (?P<days>[0-9]{{1,9}}|a) days? ago", self._days),
            (rf"{_IT}(?:overdue|past due|late)", lambda _: self._each(lambda task: task.days_late > 0)),
            (rf"{_IT}due (?:on |by )?(?:the )?(?P<day>{_DAY})", self._due),
            (r"(?:among )?others", lambda _: 0 < len(self.subject) < len(self.counted)),
            (rf"{_IT}{_TOP}", self._top),
            (rf"{_IT}{_OLDEST}", self._oldest),
        ]

    def _take(self, match: re.Match[str]) -> bool:
        self.subject = [self.tasks[mark] for mark in re.findall(_MARK, match["titles"])]
        self.named += self.subject
        return True

    def _take_subject(self, match: re.Match[str]) -> bool:
        """Straight after a count, titles also read as the whole of what was counted."""
        return self._all(match) if self.counted and not self.subject else self._take(match)

    def _take_top(self, match: re.Match[str]) -> bool:
        return self._take(match) and self._top(match)

    def _each(self, is_so: Callable[[ListedTask], bool]) -> bool:
        return bool(self.subject) and all(map(is_so, self.subject))

    def _count(self, match: re.Match[str]) -> bool:
        topic = "today" if "today" in match["state"] else "overdue"
        self.subject, self.counted = [], self.facts.due_today if topic == "today" else self.facts.overdue
        self.tells.add(topic)
        return len(self.counted) == int({"a": 1, "an": 1, "no": 0, "nothing": 0}.get(match["count"], match["count"]))

    def _some(self, match: re.Match[str]) -> bool:
        return not self.subject and self._take(match) and self._each(self.counted.__contains__)

    def _all(self, match: re.Match[str]) -> bool:
        return self._some(match) and len(self.subject) == len(self.counted)

    def _oldest(self, _: re.Match[str]) -> bool:
        longest = max((task.days_late for task in self.facts.overdue), default=None)
        return self.counted is not self.facts.due_today and self._each(lambda task: task.days_late == longest)

    def _top(self, _: re.Match[str]) -> bool:
        self.tells.add("top")
        return self._each(lambda task: task == self.facts.top)

    def _days(self, match: re.Match[str]) -> bool:
        days = 1 if match["days"] == "a" else int(match["days"])
        return days > 0 and self._each(lambda task: task.days_late == days)

    def _due(self, match: re.Match[str]) -> bool:
        said = sorted(re.sub(r"(?<=\d)[a-z]{2}| of\b| ,", "", match["day"]).split())
        return self._each(
            lambda t: t.due is not None and said == sorted(day_name(t.due, self.facts.today).lower().split())
        )
