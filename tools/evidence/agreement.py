"""Whether two sentences from different sources say the same, or disagree on a figure, a name or a fact."""

from functools import lru_cache

from tools.evidence.checking.conflicts import contradicts
from tools.evidence.checking.reading import Passage, Term, read_sentence
from tools.evidence.checking.source import read_source
from tools.evidence.passages import Sentence
from tools.evidence.terms import terms

SAME_STATEMENT = 0.6
ROUNDING = 0.05
_APPROXIMATE = frozenset({"about", "around", "nearly", "almost", "roughly", "some", "approximately", "etwa", "rund"})
_BOUNDS = frozenset({"than", "over", "least", "most", "under", "up", "als", "uber", "mas", "menos"})

_read = lru_cache(maxsize=2048)(read_sentence)


def agree(one: Sentence, other: Sentence) -> bool:
    """Whether `other` has most of what `one` says, all of its figures included."""
    if len(one.terms & other.titled_terms) < max(3, SAME_STATEMENT * len(one.terms)):
        return False
    figures = {term.key for term in _read(one.text).terms if term.kind == "figure"}
    return figures <= _read(other.text).keys and not disagreement(one, other)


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
        return " against ".join(term.text for term in clashes[0])
    near = len(ours.keys & theirs.keys) >= SAME_STATEMENT * max(len(ours.keys), len(theirs.keys))
    if (
        near
        and not clashes
        and contradicts(ours, read_source(other.text))
        and contradicts(theirs, read_source(one.text))
    ):
        return "One denies what the other states"
    return None


def _same_statement(one: Sentence, other: Sentence) -> bool:
    ours, theirs = _read(one.text), _read(other.text)
    our_words, their_words = ({t.key for t in side.content if t.kind != "figure"} for side in (ours, theirs))
    shared = our_words & their_words
    # "He was born in 1950" is about whoever the page is about.
    if (one.points_back or other.points_back) and one.paragraph.subject_terms != other.paragraph.subject_terms:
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


def _clashing_figures(ours: Passage, theirs: Passage) -> list[tuple[Term, Term]]:
    clashes = []
    for mine, my_words, my_hedge in _figures(ours, theirs):
        for yours, your_words, your_hedge in _figures(theirs, ours):
            if mine.unit != yours.unit or _is_year(mine) != _is_year(yours) or not my_words & your_words:
                continue
            small, large = sorted([float(mine.key), float(yours.key)])
            hedges = my_hedge | your_hedge
            rounded = not _is_year(mine) and hedges & _APPROXIMATE and large - small <= 2 * ROUNDING * large
            coarse = not _is_year(mine) and large >= 1000 and large - small <= ROUNDING * large
            if not (rounded or coarse or hedges & _BOUNDS):
                clashes.append((mine, yours))
                break
    return clashes


def _figures(ours: Passage, theirs: Passage) -> list[tuple[Term, set[str], set[str]]]:
    """Each figure that only we have, with the content words beside it and the words that may hedge it."""
    found = []
    for at, term in enumerate(ours.terms):
        if term.kind == "figure" and term.key not in theirs.keys:
            before, after = Passage(ours.terms[:at]).content[-1:], Passage(ours.terms[at + 1 :]).content[:1]
            beside = {near.key for near in (*before, *after) if near.clause == term.clause}
            found.append((term, beside, {near.word for near in ours.terms[max(0, at - 2) : at]}))
    return found


def _is_year(term: Term) -> bool:
    return len(term.text) == 4 and term.text.isdecimal() and "1000" <= term.text <= "2100" and not term.unit
