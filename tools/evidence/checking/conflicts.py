"""Finds claims made of the source's own words that say something else: negated, reversed or put together wrongly."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from tools.evidence.checking.reading import Passage, Term
from tools.evidence.checking.source import Source
from tools.evidence.checking.vocabulary import (
    DENIALS,
    HEDGES,
    INTENTIONS,
    NEGATING_PREFIXES,
    OPPOSITES,
    PASSIVE_AFTER_VERB,
    PASSIVE_BEFORE_VERB,
)

PARTICULARS = ("figure", "date", "name")
CANDIDATE_SENTENCES = 4
REACH = 4  # how many terms from a verb its actors are looked for
SAME_STATEMENT = 0.75  # the share of a clause that the source must say of a rival figure or name


def contradicts(sentence: Passage, source: Source) -> bool:
    """Whether some clause goes against the source clauses that it is closest to."""
    closest = source.closest(sentence.keys, CANDIDATE_SENTENCES)
    for clause in sentence.clauses:
        matches = _matching_clauses(clause, sentence, [*closest, *source.closest(clause.keys, 2)])
        if matches and all(
            _negation_differs(clause, sentence, match, whole)
            or _says_opposite(clause, match)
            or _roles_swapped(clause, match)
            or _neighbours_swapped(clause, match)
            for match, whole in matches
        ):
            return True
        if _misattached(clause, sentence, source):
            return True
    return bool(closest) and (
        _substituted(sentence, closest) or _borrowed(sentence, closest[0], source) or _drops_hedge(sentence, closest)
    )


def _drops_hedge(sentence: Passage, closest: list[Passage]) -> bool:
    """Whether it states as done what the source only has someone try, threaten or suppose."""
    if sentence.words & {"can", "would", *HEDGES, *INTENTIONS}:
        return False
    terms = closest[0].terms
    for at, (term, following) in enumerate(pairwise(terms)):
        if term.text in HEDGES or (term.word in INTENTIONS and following.word == "to"):
            for verb in Passage(terms[at + 1 : at + 4]).content[:1]:
                mentions = sum(other.key == verb.key for passage in closest[:2] for other in passage.content)
                if verb.kind == "word" and verb.key in sentence.keys and mentions == 1:
                    return True
    return False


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
    if clause.negated and match.negated:
        return clause.negations > whole.negations or (clause.keys == match.keys and clause.negations != match.negations)
    if clause.negated == match.negated:
        # "Denied taking it" and "took it" differ by no "not".
        return not sentence.words & DENIALS and bool(_denied_keys(match) & clause.keys)
    negative, positive, around = (clause, match, whole) if clause.negated else (match, clause, sentence)
    if (positive.words - negative.words) & DENIALS:
        return False
    denied = _denied_keys(negative)
    if any(other.negated and denied & _denied_keys(other) for other in around.clauses):
        return False
    # A claim may leave out the negated part of a source's clause, but may not bring a negation of its own.
    return clause.negated or bool(denied & clause.keys)


def _denied_keys(clause: Passage) -> set[str]:
    """What a negation or denial bears on: the words after it, or those before where it comes last, as in German."""
    for at, term in enumerate(clause.terms):
        if term.kind == "negation":
            denied = Passage(clause.terms[at:]).content[:3] or Passage(clause.terms[:at]).content[-3:]
            return {term.key for term in denied if term.kind != "name"}
        if term.word in DENIALS and not clause.negated:
            return {term.key for term in Passage(clause.terms[at + 1 : at + 4]).content[:1] if term.kind == "word"}
    return set()


def _says_opposite(clause: Passage, match: Passage) -> bool:
    ours, theirs = clause.words - match.words, match.words - clause.words
    if clause.negated != match.negated:
        return False
    return any(
        prefix + word in others
        for words, others in ((ours, theirs), (theirs, ours))
        for word in words
        for prefix in NEGATING_PREFIXES
        if len(word) > 3
    ) or any(
        ours & one and theirs & other and not match.words & one and not clause.words & other
        for pair in OPPOSITES
        for one, other in (pair, pair[::-1])
    )


def _roles_swapped(clause: Passage, match: Passage) -> bool:
    """Whether the doer and the done-to of some word have changed places. The passive voice changes them too."""
    names = {term.key for term in clause.content if term.kind == "name"}
    for key in match.keys & {term.key for term in clause.content if term.kind == "word"}:
        before, after, passive = _sides(clause, key)
        their_before, their_after, their_passive = _sides(match, key)
        if passive != their_passive:
            their_before, their_after = their_after, their_before
        went_before, went_after = before & their_after, after & their_before
        if went_before & names and went_after & names and not before & their_before & names:
            return True
        stayed = clause.keys != match.keys and (before & their_before or after & their_after)
        if went_before and went_after and not stayed and passive == their_passive:
            return True
    return False


def _sides(clause: Passage, key: str) -> tuple[set[str], set[str], bool]:
    """The keys before and after a word, and whether the word is in the passive."""
    at = next(index for index, term in enumerate(clause.terms) if term.key == key)
    reach = REACH * (2 if clause.terms[at].is_han else 1)
    left, right = clause.terms[max(0, at - reach) : at], clause.terms[at + 1 : at + 1 + reach]
    before, after = ({term.key for term in side if term.kind in ("name", "word")} for side in (left, right))
    passive = any(term.word in PASSIVE_BEFORE_VERB for term in left) or any(
        term.word in PASSIVE_AFTER_VERB for term in right[:1]
    )
    return before - after, after - before, passive


def _neighbours_swapped(clause: Passage, match: Passage) -> bool:
    """Whether two figures or names have traded the words beside them: "from 5 to 7", "3 dead 12 hurt"."""
    for side in (1, -1):
        ours, theirs = (
            {term.key: beside.word for term, beside in pairwise(part.terms[::side]) if term.kind in PARTICULARS}
            for part in (clause, match)
        )
        changes = {(ours[key], theirs[key]) for key in ours.keys() & theirs.keys() if ours[key] != theirs[key]}
        if any(change[::-1] in changes for change in changes):
            return True
    return False


def _misattached(clause: Passage, sentence: Passage, source: Source) -> bool:
    """Whether the source says all this of another figure, date or name, and only a part of it of this one."""
    for _, group in groupby(clause.terms, lambda term: term.kind == "name" or id(term)):
        run = list(group)
        keys, is_name = frozenset(term.key for term in run), run[0].kind == "name"
        rest = clause.keys - keys
        if run[0].kind not in PARTICULARS or (is_name and keys <= source.ordinary_keys):
            continue
        wholes = [*source.closest(rest, CANDIDATE_SENTENCES), *source.closest(rest, CANDIDATE_SENTENCES, holding=keys)]
        parts = [part for whole in wholes for part in whole.clauses]
        # A name is often given once for a whole sentence; a figure belongs to its own clause.
        said_of_this = [rest & part.keys for part in (wholes if is_name else parts) if keys & part.keys]
        for part in parts:
            said = rest & part.keys
            rivals = {term.key for term in part.content if _same_sort(run[0], term)} - (
                sentence if is_name else clause
            ).keys
            if (
                rivals
                and len(said) > is_name
                and len(said) >= SAME_STATEMENT * len(rest)
                and all(own < said for own in said_of_this)
            ):
                return True
    return False


def _substituted(sentence: Passage, closest: list[Passage]) -> bool:
    """Whether a figure, date or name stands between the very words that the source puts around another one."""
    best = [whole for whole in closest if len(whole.keys & sentence.keys) == len(closest[0].keys & sentence.keys)]
    theirs = {slot: term for whole in best for term, slot in _slots(whole)}
    return any(
        slot in theirs
        and _same_sort(term, theirs[slot])
        and theirs[slot].key != term.key
        and not any(term.key in whole.keys for whole in best)
        for term, slot in _slots(sentence)
    )


def _borrowed(sentence: Passage, closest: Passage, source: Source) -> bool:
    """Whether a figure or date is all that the claim takes from a sentence about someone else."""
    added = {term.key for term in sentence.content if term.kind in ("figure", "date")} - closest.keys
    unexplained = sentence.keys - closest.keys - added
    known = sentence.keys | closest.keys
    for key in added:
        homes = source.closest(sentence.keys, CANDIDATE_SENTENCES, holding=frozenset([key]))
        if homes and all(
            not home.keys & unexplained and any(t.kind == "name" and t.key not in known for t in home.content[1:])
            for home in homes
        ):
            return True
    return False


def _slots(sentence: Passage) -> Iterator[tuple[Term, tuple[str, ...]]]:
    """Each figure, date and name, with the two keys on either side."""
    keys = ["", "", *(term.key for term in sentence.terms), "", ""]
    for at, term in enumerate(sentence.terms):
        if term.kind in PARTICULARS:
            yield term, (*keys[at : at + 2], *keys[at + 3 : at + 5])


def _same_sort(term: Term, other: Term) -> bool:
    return other.kind == term.kind and other.unit == term.unit and term.is_year == other.is_year
