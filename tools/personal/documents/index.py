"""Searches the documents in some files and folders: by words, by meaning, and by a clause's number."""

import mimetypes
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from memory import documents
from memory.documents import IndexedFile, StoredPassage
from tools.evidence.figures import VOCABULARY
from tools.evidence.passages import Document, Passage, split_passages
from tools.evidence.ranking import by_words
from tools.evidence.terms import stem, terms
from tools.model.errors import ModelError
from tools.outputs import is_own_output
from tools.personal.documents.access import AllowedFiles, real
from tools.personal.documents.indexing import VECTOR_TYPE, index_meaning, index_words
from tools.personal.documents.reading import SUFFIXES
from tools.personal.folders import visible_files
from tools.run import Run
from tools.text import STOP_WORDS, one_line, printable, words

MOST_TERMS = 40
MOST_ROWS = 50
MOST_LISTED = 5
MOST_FILES_FOR_A_CLAUSE = 20
LEAST_TYPO_LETTERS = 6  # Shorter words are often one slip from another.
INDEXING_SECONDS = 60  # for one request
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?([01]\d)[-_.]?([0-3]\d)(?!\d)")
ClauseNumber = tuple[str, ...]  # 2.1(b) is ("2", "1", "b")

_PART = rf"(?i:\b(?:{'|'.join(VOCABULARY['document_parts'].split())})\.? |§ ?)"
_BRACKETED = r"\((?:\d\d?|[a-zA-Z]|[ivx]{2,5})\)"
_SIMPLE = r"(?:\d{1,3}|[IVX]{2,6}|[ivx]{2,6}|[a-zA-Z])"
_NUMBER = rf"(?:{_SIMPLE}(?:\.{_SIMPLE}){{0,8}}(?!\w)|{_BRACKETED})(?: ?{_BRACKETED}){{0,8}}"
_CITED = re.compile(rf"(?:{_PART}(?!a )|(?<!\S)(?=[\d.]+{_BRACKETED}))({_NUMBER})(?![.,]?\d)")
# "3 eggs" and "A tenant" begin no clause.
_OPENING = re.compile(rf"(?:{_PART}|(?!\d+ [^A-Z]|[a-zA-Z] ))({_NUMBER})[.):]?(?:\s|$)")


class DocumentIndex:
    def __init__(self, run: Run, roots: Sequence[Path]) -> None:
        self._run, self.roots = run, list(roots)  # files and folders, which are indexed at first use

    @cached_property
    def _readable_files(self) -> list[Path]:
        return AllowedFiles(self.roots).files(SUFFIXES)

    @cached_property
    def documents(self) -> list[IndexedFile]:
        """The indexed files inside the roots. Their words are brought up to date first."""
        named = set(map(real, self.roots))
        files = [file for file in self._readable_files if _has_valid_name(file)]
        # Daybreak's own reports are no evidence, unless the user points at one.
        evidence = [file for file in files if file in named or not is_own_output(file)]
        return index_words(self._run, evidence)

    def problems(self) -> list[str]:
        """A sentence for each file or page that should have been searched and was not, with the cause."""
        misnamed = [file for file in self._readable_files if not _has_valid_name(file)]
        found = [document.problem for document in self.documents if document.problem]
        cause = "its name is not in this locale's encoding"
        return found + [f"{file} was not searched: {cause}. Rename it." for file in misnamed]

    def problems_with_roots(self) -> list[str]:
        """A sentence for each root that does not exist, or is itself a file that could not be searched in full."""
        named = set(map(real, self.roots))
        found = [document.problem for document in self.documents if document.problem and Path(document.path) in named]
        for root in self.roots:
            if not root.exists():
                found.append(f"{root} does not exist. Check the path.")
            elif root.is_file() and real(root) not in self._readable_files:
                found.append(f"{root} was not searched: files of its kind are not read. Save it as PDF or text.")
        return found

    def other_kinds(self) -> str:
        """A sentence that names the files whose kinds are not read, pictures last. Empty if there are none."""
        others = [file for root in self.roots for file in visible_files(root) if file.suffix.lower() not in SUFFIXES]
        others.sort(key=lambda file: (mimetypes.guess_type(file)[0] or "").startswith("image"))
        more = f" and {len(others) - MOST_LISTED:,} more" if others[MOST_LISTED:] else ""
        names = ", ".join(printable(file.name) for file in others[:MOST_LISTED])
        return names and f"Not searched, since files of their kind are not read: {names}{more}."

    def named_in(self, question: str) -> list[IndexedFile]:
        """The documents whose file names the question contains, and not just as the end of a longer name."""
        named = []
        for document in self.documents:
            before, found, _ = question.casefold().partition(Path(document.path).name.casefold())
            if found and not (before[-1:].isalnum() or before.endswith(("_", "-"))):
                named.append(document)
        return named

    def respelt(self, question: str) -> str:
        """The question, followed by the files' spelling of each word that is a typo of theirs or half of one."""
        stems = [term for term in dict.fromkeys(terms(question)) if len(term) >= LEAST_TYPO_LETTERS and term.isalpha()]
        joined = [stem(first + second) for first, second in pairwise(words(question)) if first not in STOP_WORDS]
        initials = {term[0] for term in stems + joined} if self.documents else set()
        known = {letter: documents.terms_starting_with(letter) for letter in initials}
        near = (process.extractOne(term, known.get(term[0], []), scorer=OSA.distance, score_cutoff=1) for term in stems)
        joined = [term for term in joined if term in known.get(term[0], [])]
        return " ".join([question, *(found[0] for found in near if found and found[1]), *joined])

    def gather(self, question: str, count: int) -> list[StoredPassage]:
        """For `rank` to order, that many each of: the best prose by words, table rows by words, prose by meaning."""
        wanted, among = list(dict.fromkeys(terms(question)))[:MOST_TERMS], self._searched_ids(question)
        ids = [found for rows in (False, True) for found in documents.matching(wanted, among, count, rows=rows)]
        with suppress(ModelError):
            ids += self._nearest_in_meaning(question, count) if among else []
        return documents.passages(sorted(set(ids)))

    def rows_with(self, wanted: Collection[str]) -> list[StoredPassage]:
        """The table rows that best match these terms, best first."""
        among = [document.id for document in self.documents]
        return documents.passages(documents.matching(sorted(wanted)[:MOST_TERMS], among, MOST_ROWS, rows=True))

    def cited_clauses(self, question: str) -> list[Passage]:
        """The clauses with the number that the question cites, those that share most words with it first."""
        if not (number := cited_number(question)):  # To a search by words, 1.2 and 2.1 are the same.
            return []
        wanted = terms(question)[:MOST_TERMS]
        matching = documents.matching(wanted, self._searched_ids(question), MOST_FILES_FOR_A_CLAUSE, rows=False)
        paths = [passage.path for passage in documents.passages(matching)]
        paths += [document.path for document in self.named_in(question) or self.documents]
        likeliest = list(dict.fromkeys(paths))[:MOST_FILES_FOR_A_CLAUSE]
        found = [clause for path in likeliest for clause in clauses_numbered(number, documents.of_file(path))]
        return list(by_words(question, as_passages(found)))[:MOST_LISTED]

    def _searched_ids(self, question: str) -> list[int]:
        return [document.id for document in self.named_in(question) or self.documents]

    def _nearest_in_meaning(self, question: str, count: int) -> list[int]:
        import numpy as np

        # The question goes first: a model that is down must not cost the vectors of the one before it.
        query = self._run.model.embed([question], cache=False)[0]
        index_meaning(self._run, self.documents, seconds=INDEXING_SECONDS)
        self.documents = [replace(document, embedder=self._run.model.embed_name) for document in self.documents]
        best: list[tuple[float, int]] = []
        for passages, joined in documents.vectors(self._searched_ids(question)):
            vectors = np.frombuffer(joined, dtype=VECTOR_TYPE)
            if len(vectors) != len(passages) * len(query):  # The same name now stands for another model.
                index_meaning(self._run, self.documents, afresh=True, seconds=INDEXING_SECONDS)
                return self._nearest_in_meaning(question, count)
            closeness = vectors.reshape(len(passages), -1).astype(np.float32) @ query
            best += [(float(closeness[at]), passages[at]) for at in np.argsort(-closeness)[:count]]
        return [passage for _, passage in sorted(best, reverse=True)[:count]]


def as_passages(stored: Sequence[StoredPassage]) -> list[Passage]:
    """Stored passages as passages to rank and quote. Those of one page of a file share a document."""
    by_page: dict[tuple[str, int], list[StoredPassage]] = {}
    for passage in stored:
        by_page.setdefault((passage.path, passage.page), []).append(passage)
    pages = {}
    for (path, page), passages in by_page.items():
        title = one_line(re.sub("[_-]", " ", _DAY.sub("", Path(path).stem)))
        text = "\n".join(passage.text for passage in passages)
        pages[path, page] = Document(title, text, path, published=_stated_day(passages[-1]), page=page)
    return [Passage(passage.text, pages[passage.path, passage.page], passage.heading) for passage in stored]


def _stated_day(passage: StoredPassage) -> date | None:
    """The date in a file's name, or in a mail's heading, if any. A file's own time changes when it is copied."""
    for found in _DAY.findall(passage.heading if passage.path.lower().endswith(".eml") else Path(passage.path).stem):
        with suppress(ValueError):
            return date(*map(int, found))
    return None


def _has_valid_name(file: Path) -> bool:
    return not any("\ud800" <= letter <= "\udfff" for letter in str(file))  # Such bytes can't go into the database.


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
