"""Whether two sentences from different sources say the same, or disagree on a figure, a name or a fact."""

from dataclasses import dataclass
from functools import lru_cache

from tools.evidence.checking.conflicts import contradicts
from tools.evidence.checking.reading import Passage, Term, read_sentence
from tools.evidence.checking.source import read_source
from tools.evidence.checking.vocabulary import CALENDAR
from tools.evidence.passages import Sentence
from tools.evidence.terms import terms

SAME_STATEMENT = 0.6
SAME_WORDS = 0.75
MOST_UNSHARED = 3
ROUNDING = 0.05
_APPROXIMATE = frozenset({"about", "around", "nearly", "almost", "roughly", "some", "approximately", "etwa", "rund"})
_BOUNDS = frozenset({"than", "over", "least", "most", "under", "up", "als", "uber", "mas", "menos"})
_MONTHS = frozenset(CALENDAR.values())

_read = lru_cache(maxsize=2048)(read_sentence)


def agree(one: Sentence, other: Sentence) -> bool:
    """Whether `other` has most of what `one` says, all of its figures included."""
    if len(one.terms & other.titled_terms) < max(3, SAME_STATEMENT * len(one.terms)):
        return False
    ours, theirs = _read(one.text), _read(other.text)
    figures, said = ({term.key for term in ours.content if term.kind == kind} for kind in ("figure", "word"))
    # Shared names alone would let "is on trial" bear out "was found guilty".
    enough = figures <= theirs.keys and len(said & theirs.keys) >= SAME_WORDS * len(said)
    return enough and not contradicts(ours, read_source(other.text)) and not disagreement(one, other)


def disagreement(one: Sentence, other: Sentence) -> str | None:
    """What they differ on, such as "12 against 15", if they are otherwise the same statement."""
    if len(one.terms & other.terms) < 2 or not _same_statement(one, other):
        return None
    ours, theirs = _read(one.text), _read(other.text)
    our_names, their_names = _strangers(ours, other), _strangers(theirs, one)
    clashes = _clashing_figures(ours, theirs)
    if our_names and their_names:
        return None if clashes else _rival_names(one, other, our_names, their_names)
    # With several figures apart, they speak of different things, such as two years' results.
    if len(clashes) == 1:
        subjects = (_before(ours, clashes[0][0]), our_names), (_before(theirs, clashes[0][1]), their_names)
        if any(name in opening for opening, strangers in subjects for name in strangers):
            return None
        return " against ".join(term.text for term in clashes[0])
    return "One denies what the other states" if _denies(one, other) and _denies(other, one) else None


def _before(passage: Passage, term: Term) -> tuple[Term, ...]:
    return passage.terms[: passage.terms.index(term)]


def _denies(one: Sentence, other: Sentence) -> bool:
    ours, theirs = _read(one.text), _read(other.text)
    unshared = [term for term in ours.content if term.key not in theirs.keys]
    near = len(unshared) <= MOST_UNSHARED and all(term.kind == "word" for term in unshared)
    return near and contradicts(ours, read_source(other.text))


def _same_statement(one: Sentence, other: Sentence) -> bool:
    ours, theirs = _read(one.text), _read(other.text)
    our_words, their_words = ({t.key for t in side.content if t.kind != "figure"} for side in (ours, theirs))
    shared = our_words & their_words
    # "He was born in 1950" and "The climate is mild" are about whatever the page is about.
    unnamed = not any(term.kind == "name" and term.key in shared for term in ours.content)
    if (
        unnamed or one.points_back or other.points_back
    ) and one.paragraph.subject_terms != other.paragraph.subject_terms:
        return False
    enough = len(shared) >= max(3, SAME_STATEMENT * min(len(our_words), len(their_words)))
    return enough and any(term.kind == "word" and term.key in shared for term in ours.content)


def _strangers(ours: Passage, other: Sentence) -> list[Term]:
    """Our names that the other's paragraph never mentions."""
    names = [term for term in ours.content if term.kind == "name"]
    return [term for term in names if not other.paragraph.terms.issuperset(terms(term.text))]


def _rival_names(one: Sentence, other: Sentence, ours: list[Term], theirs: list[Term]) -> str | None:
    """Two names in the same place of otherwise equal sentences, after the subject that both speak of."""
    first, second = _read(one.text), _read(other.text)
    rest = first.keys - {term.key for term in ours}, second.keys - {term.key for term in theirs}
    same_subject = first.content[0].key == second.content[0].key and first.content[0].kind == "name"
    about_their_pages = one.paragraph.subject_terms & {t.key for t in ours} or other.paragraph.subject_terms & {
        t.key for t in theirs
    }
    if rest[0] != rest[1] or not same_subject or about_their_pages:
        return None
    return " against ".join(" ".join(term.text for term in side) for side in (ours, theirs))


@dataclass(frozen=True)
class _Figure:
    term: Term
    before: str
    after: str
    """The keys of the content words beside it."""
    hedges: frozenset[str]


def _clashing_figures(ours: Passage, theirs: Passage) -> list[tuple[Term, Term]]:
    clashes = []
    for mine in _own_figures(ours, theirs):
        for yours in _own_figures(theirs, ours):
            same_sort = mine.term.unit == yours.term.unit and mine.term.is_year == yours.term.is_year
            same_place = ({mine.before, mine.after} & {yours.before, yours.after}) - {""}
            # "Killed 12 people" and "injured 40 people".
            other_deed = all(
                key and key not in side.keys for key, side in ((mine.before, theirs), (yours.before, ours))
            )
            if same_sort and same_place and not other_deed and not _compatible(mine, yours):
                clashes.append((mine.term, yours.term))
                break
    return clashes


def _compatible(one: _Figure, other: _Figure) -> bool:
    """Whether one may be the other rounded, or a bound on it."""
    if one.term.is_year:
        return False
    small, large = sorted([float(one.term.key), float(other.term.key)])
    hedges = one.hedges | other.hedges
    slack = 2 * ROUNDING if hedges & _APPROXIMATE else ROUNDING * (large >= 1000)
    return bool(hedges & _BOUNDS) or large - small <= slack * large


def _own_figures(ours: Passage, theirs: Passage) -> list[_Figure]:
    found = []
    for at, term in enumerate(ours.terms):
        if term.kind == "figure" and term.key not in theirs.keys:
            sides = Passage(ours.terms[:at]).content[-1:], Passage(ours.terms[at + 1 :]).content[:1]
            before, after = ("".join(near.key for near in side if near.clause == term.clause) for side in sides)
            # Sources date an event by its start or its end, and the 4 of "Volume 4" is a part of its name.
            day_of_month = {before, after} & _MONTHS
            label = at and ours.terms[at - 1].kind == "name" and not term.unit
            if not term.is_year and (day_of_month or label):
                continue
            found.append(_Figure(term, before, after, frozenset(t.word for t in ours.terms[max(0, at - 2) : at])))
    return found
