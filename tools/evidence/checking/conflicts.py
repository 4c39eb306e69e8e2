"""Finds claims made of the source's own words that say something else: negated, reversed or put together wrongly."""

from collections.abc import Iterator
from itertools import groupby

from tools.evidence.checking.source import Source
from tools.evidence.checking.terms import Passage, Term
from tools.evidence.checking.vocabulary import DENIALS, OPPOSITES, PASSIVE_MARKERS, UNITS

CANDIDATE_SENTENCES = 4
REACH = 4  # how many terms on either side count as a term's surroundings


def conflict(sentence: Passage, source: Source) -> str | None:
    """The way in which a sentence goes against the source sentences that it is closest to, if it does."""
    closest = source.closest(sentence.keys, CANDIDATE_SENTENCES)
    for clause in sentence.clauses:
        if matches := _matching_clauses(clause, sentence, [*closest, *source.closest(clause.keys, 2)]):
            if all(_negation_differs(clause, sentence, *match) for match in matches):
                return "negation"
            if all(_says_opposite(clause, match) for match, _ in matches):
                return "opposite"
            if all(_roles_swapped(clause, match) for match, _ in matches):
                return "roles"
        if _misplaced(clause, sentence, closest, source):
            return "misplaced"
    return None


def _matching_clauses(clause: Passage, sentence: Passage, candidates: list[Passage]) -> list[tuple[Passage, Passage]]:
    """The source clauses, each with its sentence, that tie for saying most of what `clause` says."""
    scored = [
        ((shared, len(sentence.keys & whole.keys)), part, whole)
        for whole in candidates
        for part in whole.clauses
        if (shared := len(clause.keys & part.keys)) and 2 * shared >= min(len(clause.keys), len(part.keys) + 2)
    ]
    best = max((score for score, _, _ in scored), default=None)
    return [(part, whole) for score, part, whole in scored if score == best]


def _negation_differs(clause: Passage, sentence: Passage, match: Passage, whole: Passage) -> bool:
    if clause.negated == match.negated:
        return False
    negative, positive, around = (clause, match, whole) if clause.negated else (match, clause, sentence)
    if positive.words & DENIALS - negative.words:
        return False
    denied = _denied_keys(negative)
    if any(other.negated and denied & _denied_keys(other) for other in around.clauses):
        return False
    # A claim may leave out the negated part of a source's clause, but may not bring a negation of its own.
    return clause.negated or bool(denied & clause.keys)


def _denied_keys(clause: Passage) -> set[str]:
    """What a clause's negation bears on: the words after it, or those before where it comes last, as in German."""
    at = next(index for index, term in enumerate(clause.terms) if term.kind == "negation")
    after = Passage(clause.terms[at:]).content[:3] or Passage(clause.terms[:at]).content[-3:]
    return {term.key for term in after}


def _says_opposite(clause: Passage, match: Passage) -> bool:
    ours, theirs = clause.words, match.words
    if any(
        prefix + word in b - a
        for a, b in ((ours, theirs), (theirs, ours))
        for word in a - b
        if len(word) > 3
        for prefix in ("un", "in", "im", "dis", "il", "ir", "des")
    ):
        return clause.negated == match.negated
    return any(
        ours & one and theirs & other and not theirs & one and not ours & other
        for pair in OPPOSITES
        for one, other in (pair, pair[::-1])
    )


def _roles_swapped(clause: Passage, match: Passage) -> bool:
    """Whether what stands before some word stands after it in the source, and the reverse, in the same voice."""
    for pivot in clause.content:
        if pivot.kind != "word" or pivot.key not in match.keys:
            continue
        before, after, passive = _sides(clause, pivot.key)
        their_before, their_after, their_passive = _sides(match, pivot.key)
        crossed = before & their_after and after & their_before
        straight = before & their_before and after & their_after
        if (
            passive == their_passive
            and crossed
            and not (
                before & their_before
                or (after & their_after and not _names_cross(clause, before & their_after, after & their_before))
            )
        ):
            return True
        if (
            passive != their_passive
            and straight
            and not crossed
            and _names_cross(clause, before & their_before, after & their_after)
        ):
            return True
    return False


def _names_cross(clause: Passage, one: set[str], other: set[str]) -> bool:
    names = {term.key for term in clause.content if term.kind == "name"}
    return bool(names & one and names & other)


def _sides(clause: Passage, key: str) -> tuple[set[str], set[str], bool]:
    """The actors before and after a word, and whether the word is in the passive."""
    at = next(index for index, term in enumerate(clause.terms) if term.key == key)
    before, after = (
        {term.key for term in terms if term.kind in ("name", "word")}
        for terms in (clause.terms[max(0, at - REACH) : at], clause.terms[at + 1 : at + 1 + REACH])
    )
    passive = any(term.word in PASSIVE_MARKERS for term in clause.terms[max(0, at - REACH) : at + 3])
    return before - after, after - before, passive


def _misplaced(clause: Passage, sentence: Passage, closest: list[Passage], source: Source) -> bool:
    """Whether a figure, date or name stands by a word that the source joins to another one, and never to this one."""
    for run, neighbour in _attachments(clause):
        keys = {term.key for term in run}
        if run[0].kind == "name" and keys <= source.ordinary_keys:
            continue
        together = source.closest(frozenset([*keys, neighbour]), CANDIDATE_SENTENCES)
        if any(keys & part.keys and neighbour in part.keys for whole in together for part in whole.clauses):
            continue
        for whole in closest[:1]:
            for part in whole.clauses:
                if (
                    any(key == neighbour and _is_rival(run[0], other[0]) for other, key in _attachments(part))
                    and not keys & part.keys
                ):
                    if run[0].kind != "name" or len(clause.keys & part.keys) >= NAMEFIT * len(clause.keys - keys):
                        return True
    return False


NAMEFIT = 0.7


def _attachments(clause: Passage) -> Iterator[tuple[list[Term], str]]:
    """Each figure, date or whole name of a clause, with the key of each word that stands next to it."""
    runs = [list(run) for _, run in groupby(clause.content, lambda term: term.kind == "name" or id(term))]
    for index, run in enumerate(runs):
        if run[0].kind != "word":
            for neighbour in (*runs[max(0, index - 1) : index], *runs[index + 1 : index + 2]):
                if neighbour[0].kind == "word" and neighbour[0].word not in UNITS:
                    yield run, neighbour[0].key


def _is_rival(term: Term, other: Term) -> bool:
    return other.kind == term.kind and other.unit == term.unit and _is_year(term) == _is_year(other)


def _is_year(term: Term) -> bool:
    return term.kind == "figure" and len(term.text) == 4 and term.text[:2] in ("17", "18", "19", "20")
