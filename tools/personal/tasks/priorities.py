"""Every format's priority marks on one scale, so that lists can be merged."""

import re
from typing import NamedTuple

from tools.personal.tasks.vocabulary import terms
from tools.text import fold, one_line, shorten


class Priority(NamedTuple):
    rank: int
    label: str | None


HIGHEST = Priority(0, "highest")
HIGH = Priority(10, "high")
MEDIUM = Priority(20, "medium")
UNMARKED = Priority(50, None)
LOW = Priority(60, "low")
LOWEST = Priority(70, "lowest")

_WORDS = {
    HIGHEST: "highest, very high, top, urgent, critical, blocker, asap, !!!, 🔺, 🔥, dringend, sehr hoch, kritisch, "
    "urgente, critique, critica, срочно, 紧急, 緊急",
    HIGH: "high, h, hi, important, major, must, starred, !!, !, ⏫, 🔴, ⭐, hoch, wichtig, haute, haut, élevée, élevé, "
    "alta, alto, hoog, hög, høj, wysoki, высокий, 高",
    MEDIUM: "medium, m, med, mid, middle, moderate, should, 🔼, 🟡, 🟠, mittel, moyenne, moyen, media, medio, "
    "gemiddeld, medel, średni, средний, 中",
    UNMARKED: "none, normal, normale, normaal, no priority, undefined, null, n/a, false, -",
    LOW: "low, l, lo, minor, could, 🔽, 🟢, niedrig, gering, basse, bas, faible, baja, bajo, bassa, baixa, laag, låg, "
    "lav, niski, низкий, 低",
    LOWEST: "lowest, very low, trivial, someday, ⏬",
}
_BY_WORD = {word: priority for priority, words in _WORDS.items() for word in terms(words)}


def lettered(letter: str) -> Priority:
    """The priority of a letter from A to Z. As in todo.txt, any letter comes before a task without one."""
    return Priority(_rank_of_place(ord(letter.upper()) - ord("A") + 1), letter.upper())


def _rank_of_place(place: int) -> int:
    """The rank of the nth priority: the first is high, the second medium, and the rest still above unmarked."""
    return place * HIGH.rank if place <= 2 else min(MEDIUM.rank + place - 2, UNMARKED.rank - 1)


def read_priority(value: object) -> Priority:
    """The priority that a word, letter or number means. An unknown mark keeps its label, and ranks as none."""
    if isinstance(value, Priority):
        return value
    text = "" if value is None else fold(str(value))
    if not text:
        return UNMARKED
    words = " ".join(re.findall(r"[^\W\d]+", text.replace("priority", "")))
    for spelling in (text, words, text[0] if not text[0].isalnum() else ""):
        if spelling in _BY_WORD:
            return _BY_WORD[spelling]
    if match := re.fullmatch(r"(?:p|prio|priority|#)? ?(\d{1,3})(?:[.,]0+)?", text):
        return Priority(_rank_of_place(int(match[1])), str(int(match[1])))
    if re.fullmatch(r"\(?[a-z]\)?", text):
        return lettered(words)
    return Priority(UNMARKED.rank, shorten(one_line(str(value)), 20))
