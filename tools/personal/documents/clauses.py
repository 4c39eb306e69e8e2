"""Finds the clause that a question cites by its number. To a search by words, 1.2 and 2.1 are the same."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from memory.documents import StoredPassage
from tools.evidence.figures import VOCABULARY
from tools.evidence.passages import split_passages

ClauseNumber = tuple[str, ...]  # 2.1(b) is ("2", "1", "b")

_PART = rf"(?i:\b(?:{'|'.join(VOCABULARY['document_parts'].split())})\.? |§ ?)"
_BRACKETED = r"\((?:\d\d?|[a-zA-Z]|[ivx]{2,5})\)"
_SIMPLE = r"(?:\d{1,3}|[IVX]{2,6}|[ivx]{2,6}|[a-zA-Z])"
_NUMBER = rf"(?:{_SIMPLE}(?:\.{_SIMPLE}){{0,8}}(?!\w)|{_BRACKETED})(?: ?{_BRACKETED}){{0,8}}"
_CITED = re.compile(rf"(?:{_PART}(?!a )|(?<!\S)(?=[\d.]+{_BRACKETED}))({_NUMBER})(?![.,]?\d)")
# "3 eggs" and "A tenant" begin no clause.
_OPENING = re.compile(rf"(?:{_PART}|(?!\d+ [^A-Z]|[a-zA-Z] ))({_NUMBER})[.):]?(?:\s|$)")


def cited_number(question: str) -> ClauseNumber:
    """The clause number that a question cites, as in "clause 3", "§ 4 (2)" or "2.1(b)". Empty if it cites none."""
    return _clause_number(_CITED.search(question))


def clauses_numbered(wanted: ClauseNumber, passages: Sequence[StoredPassage]) -> Iterator[StoredPassage]:
    """The start of each clause of that number, with its sub-clauses, from one file's passages in their order."""
    for heading, group in groupby((p for p in passages if not p.table_row), lambda passage: passage.heading):
        section = list(group)
        lines = [(passage, line) for passage in section for line in passage.text.splitlines()]
        numbers = [_clause_number(_OPENING.match(line)) for _, line in lines]
        above = _clause_number(_OPENING.match(heading))
        if above == wanted:
            yield section[0]
            continue
        for start, number in enumerate(numbers):
            in_full = number if number[: len(above)] == above and number != above else above + number
            if number and (wanted == in_full or (wanted[0].isalpha() and wanted == number[-1:])):
                later = range(start + 1, len(lines))
                end = next((at for at in later if numbers[at] and numbers[at][: len(number)] != number), len(lines))
                text = "\n".join(line for _, line in lines[start:end])
                yield replace(lines[start][0], text=split_passages(text)[0])
                break


def _clause_number(match: re.Match[str] | None) -> ClauseNumber:
    """The parts of a matched clause number: ("2", "1", "b") for 2.1(b). Empty without a match."""
    return tuple(part.lstrip("0") for part in re.findall(r"\w+", match[1].lower())) if match else ()
