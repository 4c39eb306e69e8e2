"""Whether a note belongs to a meeting. No note is better than a wrong one, so one weak sign is never enough."""

from dataclasses import dataclass
from datetime import date

from agents.briefing.prep.people import Person, name_words, people_of
from tools.evidence.terms import stem, terms
from tools.personal.calendars.event import Event
from tools.personal.notes.entries import Entry, subject_terms

BY_PEOPLE, BY_SUBJECT, BY_TITLE = range(3)
OPENING = 300  # characters
# The ranker's log odds: enough beside a person in common, and enough alone.
_LIKELY, _SURE = -7.0, -2.0


@dataclass(frozen=True)
class Lead:
    """An entry that may belong to the meeting, and what its title and names alone say of that."""

    entry: Entry
    title: set[str]
    shared: set[str]
    listed: list[Person]  # in its lists of names
    titled: list[Person]  # in its title
    strangers: int  # the other names in its longest list, the user's perhaps among them

    @property
    def day(self) -> date:
        return self.entry.day or date.min

    @property
    def present(self) -> set[Person]:
        return {*self.listed, *self.titled}

    def is_company(self, present: int, people: list[Person]) -> bool:
        """Most of the meeting's people were there, and not many others."""
        return 2 * present > len(people) and self.strangers <= present


def closeness(event: Event, lead: Lead, text: str, score: float | None, twice: set[Person]) -> int | None:
    """None for a note that does not belong. `score` is the ranker's, and `twice` those whose first name others have."""
    people = people_of(event)
    named = [person for person in people if person in lead.listed or person.is_mentioned(text)]
    if people and not named and lead.strangers:
        return None
    if _has_its_title(event, lead, named):
        return BY_TITLE
    in_full = [person for person in named if person.is_in_full(f"{lead.entry.names} {text}")]
    certain = [person for person in named if person in lead.present and (person not in twice or person in in_full)]
    is_company = lead.is_company(len(certain), people)
    is_on_subject = _is_on_subject(event, lead, text, score, named, is_vouched_for=bool(certain or in_full))
    is_on_subject |= bool(certain) and _opens_with_the_subject(event, lead, text, score)
    # The people of a weekly meeting meet about other things too. Two people's last talk is always worth having.
    if event.is_weekly and not (is_company and (is_on_subject or len(people) == 1)):
        return None
    return BY_SUBJECT if is_on_subject else BY_PEOPLE if is_company else None


def _has_its_title(event: Event, lead: Lead, named: list[Person]) -> bool:
    subject = set(subject_terms(event.title))
    if not subject or not subject <= lead.title:
        return False
    signs = [subject == lead.title, len(subject) > 1, not event.people]
    return bool(named) or sum(signs) >= 2


def _is_on_subject(
    event: Event, lead: Lead, text: str, score: float | None, named: list[Person], *, is_vouched_for: bool
) -> bool:
    subject = subject_terms(event.title)
    # The name of someone who is not in the note is there as another word, or another person's.
    shared = lead.shared - {stem(word) for person in people_of(event) if person not in named for word in person.words}
    if not shared:
        return False
    # Titles name their subject first and their kind last, so "review" alone is too little.
    has_its_head = subject[0] in shared
    is_likely = score is None or score >= _LIKELY
    if named and is_likely and has_its_head:
        return True
    if _is_of_another(event, lead, text):
        return False
    if named and is_likely and (len(shared) > 1 or (is_vouched_for and score is not None)):
        return True
    if len(subject) < 2:
        return False
    if has_its_head and len(shared) > 1 and is_likely and (lead.title == shared or set(subject) == shared):
        return True
    is_sure = score >= _SURE if score is not None else has_its_head and set(subject) <= set(terms(text))
    return is_sure and lead.entry.day is not None


def _opens_with_the_subject(event: Event, lead: Lead, text: str, score: float | None) -> bool:
    """A note called "Call with Ada" says only in its first lines what the call was about."""
    subject, opening = subject_terms(event.title), set(terms(text[:OPENING]))
    if lead.entry.day is None or not subject or subject[0] not in opening:
        return False
    return score >= _SURE if score is not None else len(opening.intersection(subject)) > 1


def _is_of_another(event: Event, lead: Lead, text: str) -> bool:
    """Each title has a name that the other side lacks, as in "Acme kickoff" and "Bolt kickoff"."""

    def lacks(title: str, other: str) -> bool:
        known = set(terms(other))
        return any(
            word[0].isupper() and not known.issuperset(terms(word)) for word in title.split() if name_words(word)
        )

    return lacks(event.title, text) and lacks(
        lead.entry.title, " ".join([event.title, event.description, *event.people])
    )
