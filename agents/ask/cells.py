"""Answers from tables. Code finds the row and the column, so a neighbour's number is never given."""

import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from memory import documents
from memory.documents import StoredPassage
from tools.evidence.figures import CALENDAR
from tools.evidence.terms import stem, terms
from tools.personal.documents.rows import Row, is_figure
from tools.text import words

TOTAL = stem("total")
_ASIDE = re.compile(r"\([^()]*\)")
_MEANS_TOTAL = re.compile(r"(?i)\b(?:overall|altogether|in all)\b")
_EXTREME = re.compile(
    r"(?i)\b(?:(most|largest|highest|biggest|greatest|longest)|fewest|least|smallest|lowest|shortest)\b"
)
_SEVERAL = re.compile(r"(?i)\b(?:and|or|vs|versus|than|plus|minus|divided by)\b")
_PLAIN_NUMBER = re.compile(r"[$€£¥]?(-?(?:\d{1,3}(?:[, ]\d{3})+|\d+)(?:\.\d+)?)%?")


@dataclass(frozen=True)
class Match:
    """A row that the question names by one of its cells, and the columns that it asks for."""

    passage: StoredPassage
    row: Row
    label: int
    columns: list[int]
    extreme: str = ""
    """The question's "largest" or the like, where code has found that to be true of the row."""

    @cached_property
    def label_terms(self) -> frozenset[str]:
        return _key_terms(self.row.cells[self.label][1])

    @cached_property
    def terms(self) -> frozenset[str]:
        cells = [" ".join(self.row.cells[at]) for at in [self.label, *self.columns]]
        return frozenset(terms(" ".join([Path(self.passage.path).stem, self.row.title, *cells])))

    @property
    def text(self) -> str:
        asked = [(self.row.cells[at][0], self.row.cells[at][1] or "left empty") for at in self.columns]
        return f"{self.row.cells[self.label][1]} – {Row('', asked).labelled}"

    @property
    def spelt_out(self) -> str:
        """For the ranker, with what kind of thing the row is."""
        kind = self.row.cells[self.label][0]
        return f"{kind} with the {self.extreme}: {self.text}" if self.extreme else f"{kind} {self.text}"

    @property
    def values(self) -> list[str]:
        return [self.row.cells[at][1] for at in self.columns]


def question_terms(question: str) -> frozenset[str]:
    return frozenset(terms(_MEANS_TOTAL.sub("total", question)))


def find_cells(question: str, passages: list[StoredPassage]) -> list[Match]:
    """The best row, then any others of its table that the question names too. Columns may be left open."""
    wanted = question_terms(question)
    several = bool(_SEVERAL.search(question))
    matches = [match for passage in passages for match in _matches(passage, wanted, several=several)]
    matches.sort(
        key=lambda match: (
            bool(match.columns),
            _weight(match.terms & wanted),
            -len(match.label_terms - wanted),
            -match.label,
        ),
        reverse=True,
    )
    if _EXTREME.search(question) and not (matches and matches[0].columns):
        return _extreme(question, wanted, passages)
    chosen = matches[:1]
    for match in matches[1:] if several else []:
        same_table = (match.passage.path, match.row.title) == (chosen[0].passage.path, chosen[0].row.title)
        is_new = not any(match.label_terms <= other.label_terms for other in chosen) and TOTAL not in match.label_terms
        if same_table and is_new and match.label == chosen[0].label:
            chosen.append(match)
    order = terms(question)
    chosen.sort(key=lambda match: min((at for at, term in enumerate(order) if term in match.label_terms), default=0))
    return [match for match in chosen if _same_period(question, match)]


def as_number(cell: str) -> str | None:
    number = _PLAIN_NUMBER.fullmatch(cell.replace("−", "-"))
    return re.sub("[, ]", "", number[1]) if number else None


def _row(passage: StoredPassage) -> Row:
    return Row(passage.heading, [(header, value) for header, value in json.loads(passage.table_row or "[]")])


def _key_terms(text: str) -> frozenset[str]:
    return frozenset(terms(_ASIDE.sub("", text)) or terms(text))


def _weight(found: frozenset[str]) -> float:
    # Beside another header's word, "total" seldom means the column of totals.
    return sum(0.4 if term == TOTAL else 1 for term in found)


def _matches(passage: StoredPassage, wanted: frozenset[str], *, several: bool) -> list[Match]:
    row, found = _row(passage), []
    for at, (_, value) in enumerate(row.cells):
        label = _key_terms(value)
        if label and _weight(label & wanted) > 0.66 * _weight(label) and (at == 0 or not is_figure(value)):
            columns = _columns(row, at, wanted - label, several=several)
            found.append(Match(passage, row, at, columns or _columns(row, at, label & {TOTAL}, several=False)))
    return found


def _columns(row: Row, label: int, wanted: frozenset[str], *, several: bool) -> list[int]:
    """The column whose header says most of what is asked and least else; of equals, the first."""
    fits = {}
    for at, (header, _) in enumerate(row.cells):
        own, key = frozenset(terms(header) or words(header)), _key_terms(header)
        if at != label and own & wanted and (len(own & wanted) >= len(key) / 2):
            fits[at] = (_weight(own & wanted), -len(key - wanted), -at), own & wanted
    chosen: list[int] = []
    for at in sorted(fits, key=lambda at: fits[at][0], reverse=True):
        if not chosen or (
            several and at and TOTAL not in fits[at][1] and not any(fits[at][1] & fits[c][1] for c in chosen)
        ):
            chosen.append(at)
    return sorted(chosen)


def _extreme(question: str, wanted: frozenset[str], passages: list[StoredPassage]) -> list[Match]:
    """ "Which … has the largest …?", worked out over the whole table."""
    asking = [
        (passage, row, at)
        for passage in passages
        for row in [_row(passage)]
        for at in _columns(row, 0, wanted, several=False)
    ]
    if not asking or not (extreme := _EXTREME.search(question)):
        return []
    passage, row, column = asking[0]
    values: list[tuple[float, Match]] = []
    for other in documents.table_rows(passage.path, passage.heading):
        headers = [header for header, _ in _row(other).cells]
        if headers[0] == row.cells[0][0] and row.cells[column][0] in headers:
            match = Match(other, _row(other), 0, [headers.index(row.cells[column][0])])
            if not match.values[0]:
                continue
            if (number := as_number(match.values[0])) is None:
                return []  # One value that can't be read might be the largest.
            values += [] if match.label_terms & {TOTAL, "sum", stem("average")} else [(float(number), match)]
    best = (max if extreme[1] else min)((value for value, _ in values), default=None)
    found = [match for value, match in values if value == best and _same_period(question, match)]
    return [replace(match, extreme=extreme[0]) for match in found]


def _same_period(question: str, match: Match) -> bool:
    """False where the table's title names another year or month than the question does."""
    asked, stated = words(question), words(f"{match.row.title} {match.row.labelled}")
    for is_period in (re.compile(r"(?:19|20)\d\d").fullmatch, lambda word: word in CALENDAR and word != "may"):
        own, table = set(filter(is_period, asked)), set(filter(is_period, stated))
        if own and table and not own & table:
            return False
    return True
