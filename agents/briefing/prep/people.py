"""Whether a note names a meeting's people. A calendar has their full names; a note often only the first."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from tools.personal.calendars.event import Event
from tools.text import fold, words

_MOST_PEOPLE = 20  # The organiser comes first.
_NOT_OF_THE_NAME = re.compile(r"\(.*?\)|@.*| \| .*|\b(?:Dr|Prof|Mrs?|Ms|Mx)\b\.?")
_WORD = re.compile(r"[^\W\d_]+")
_CAPITALISED_PAIR = re.compile(r"(?=\b([^\W\d_a-z][^\W\d_]+) ([^\W\d_a-z][^\W\d_]+))")


@dataclass(frozen=True)
class Person:
    first: str
    words: frozenset[str]

    @classmethod
    def named(cls, name: str) -> "Person | None":
        """From "Bo Lund (Acme)", "Lund, Bo" or "bo.lund@example.org"."""
        surname, _, given = _NOT_OF_THE_NAME.sub("", name).partition(",")
        found = name_words(f"{given} {surname}")
        return cls(found[0], frozenset(found)) if found else None

    def is_written_as(self, name: str) -> bool:
        found = set(name_words(name.partition("@")[0]))
        return bool(found) and (
            found <= self.words or (self.words <= found and (len(self.words) > 1 or self.first == name_words(name)[0]))
        )

    def is_in_full(self, text: str) -> bool:
        return len(self.words) > 1 and self.words <= set(name_words(text))

    def is_mentioned(self, text: str) -> bool:
        """A first name alone counts unless the text has it as an ordinary word, or with another surname."""
        if self.is_in_full(text):
            return True
        # Tags, addresses and file names are in lower case, whatever they hold.
        spellings = [match for match in _WORD.finditer(text) if fold(match[0]) == self.first]
        if not spellings or any(match[0].islower() and _is_in_prose(match) for match in spellings):
            return False
        return not self.has_namesake(" ".join(pair) for pair in _CAPITALISED_PAIR.findall(text))

    def has_namesake(self, names: Iterable[str]) -> bool:
        others = (found for found in map(name_words, names) if len(found) > 1 and found[0] == self.first)
        return len(self.words) > 1 and any(
            found[1] not in self.words and not self.words <= set(found) for found in others
        )


def people_of(event: Event) -> list[Person]:
    return [person for person in map(Person.named, event.people[:_MOST_PEOPLE]) if person]


def _is_in_prose(word: re.Match[str]) -> bool:
    before, after = word.string[: word.start()][-1:], word.string[word.end() :][:1]
    return not {before, after} & set("@#/_-")


@lru_cache(maxsize=4096)
def name_words(text: str) -> tuple[str, ...]:
    """Without initials."""
    return tuple(word for word in words(fold(text)) if len(word) > 1 and not word.isdigit())
