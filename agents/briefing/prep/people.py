"""Whether a note names a meeting's people. A calendar has their full names; a note often only the first."""

import re
from dataclasses import dataclass
from functools import lru_cache

from tools.personal.calendars.event import Event
from tools.text import fold, words

_MOST_PEOPLE = 20  # The organiser comes first.
_NOT_OF_THE_NAME = re.compile(r"\(.*?\)|@.*| \| .*|\b(?:Dr|Prof|Mrs?|Ms|Mx)\b\.?")


@dataclass(frozen=True)
class Person:
    first: str
    words: frozenset[str]

    @classmethod
    def named(cls, name: str) -> "Person | None":
        """The person with a name such as "Bo Lund (Acme)", "Lund, Bo" or "bo.lund@example.org"; None if it is empty."""
        surname, _, given = _NOT_OF_THE_NAME.sub("", name).partition(",")
        found = name_words(f"{given} {surname}")
        return cls(found[0], frozenset(found)) if found else None

    def is_written_as(self, name: str) -> bool:
        """Whether a name or address in a note can be this person's: it is part of their name, or holds all of it."""
        found = set(name_words(name.partition("@")[0]))
        return bool(found) and (
            found <= self.words or (self.words <= found and (len(self.words) > 1 or self.first == name_words(name)[0]))
        )

    def is_in_full(self, text: str) -> bool:
        """Whether the text has every word of the person's name, and that name has more than one."""
        return len(self.words) > 1 and self.words <= set(name_words(text))


def people_of(event: Event) -> list[Person]:
    """The first 20 people of an event, with their names split into words."""
    return [person for person in map(Person.named, event.people[:_MOST_PEOPLE]) if person]


@lru_cache(maxsize=4096)
def name_words(text: str) -> tuple[str, ...]:
    """The words of a name in lower case, without initials and numbers."""
    return tuple(word for word in words(fold(text)) if len(word) > 1 and not word.isdigit())
