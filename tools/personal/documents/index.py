"""Searches the documents in some files and folders, by words and by meaning."""

import mimetypes
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from memory import documents
from memory.documents import IndexedFile, StoredPassage
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import CANDIDATES, by_words
from tools.evidence.terms import stem, terms
from tools.model.errors import ModelError
from tools.outputs import is_own_output
from tools.personal.documents.access import AllowedFiles, real
from tools.personal.documents.clauses import cited_number, clauses_numbered
from tools.personal.documents.indexing import VECTOR_TYPE, index_meaning, index_words
from tools.personal.documents.reading import SUFFIXES
from tools.personal.folders import visible_files
from tools.run import Run
from tools.text import STOP_WORDS, one_line, printable, words

MOST_GATHERED = CANDIDATES // 2  # by words, and as many by meaning, so that the ranker reads them all
MOST_TERMS = 40
MOST_LISTED = 5
MOST_FILES_FOR_A_CLAUSE = 20
LEAST_TYPO_LETTERS = 6  # Shorter words are often one slip from another.
INDEXING_SECONDS = 60  # for one request
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?([01]\d)[-_.]?([0-3]\d)(?!\d)")


class DocumentIndex:
    """The searchable documents in some files and folders, its `roots`. They are indexed at first use."""

    def __init__(self, run: Run, roots: Sequence[Path]) -> None:
        self._run, self.roots = run, list(roots)

    @cached_property
    def _readable_files(self) -> list[Path]:
        return AllowedFiles(self.roots).files(SUFFIXES)

    @cached_property
    def documents(self) -> list[IndexedFile]:
        """The indexed files inside the roots. Their words are brought up to date first."""
        named = set(map(real, self.roots))
        files = [file for file in self._readable_files if _is_storable(file)]
        # Daybreak's own reports are no evidence, unless the user points at one.
        evidence = [file for file in files if file in named or not is_own_output(file)]
        return index_words(self._run, evidence)

    def problems(self) -> list[str]:
        """A sentence for each file or page that should have been searched and was not, with the cause."""
        misnamed = [file for file in self._readable_files if not _is_storable(file)]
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
        """The documents whose file names the question contains."""
        return [document for document in self.documents if _is_named(Path(document.path).name, question)]

    def respelt(self, question: str) -> str:
        """The question, followed by the files' spelling of each word that is a typo of theirs or half of one."""
        stems = [term for term in dict.fromkeys(terms(question)) if len(term) >= LEAST_TYPO_LETTERS and term.isalpha()]
        joined = [stem(first + second) for first, second in pairwise(words(question)) if first not in STOP_WORDS]
        initials = {term[0] for term in stems + joined} if self.documents else set()
        known = {letter: documents.terms_starting_with(letter) for letter in initials}
        near = (process.extractOne(term, known.get(term[0], []), scorer=OSA.distance, score_cutoff=1) for term in stems)
        joined = [term for term in joined if term in known.get(term[0], [])]
        return " ".join([question, *(found[0] for found in near if found and found[1]), *joined])

    def gather(self, question: str) -> list[StoredPassage]:
        """The prose and table rows that are nearest in words or in meaning, for `rank` to order."""
        wanted, among = list(dict.fromkeys(terms(question)))[:MOST_TERMS], self._searched_ids(question)
        ids = documents.matching(wanted, among, MOST_GATHERED, rows=False)
        ids += documents.matching(wanted, among, MOST_GATHERED // 3, rows=True)
        with suppress(ModelError):
            ids += self._nearest_in_meaning(question) if among else []
        return documents.passages(sorted(set(ids)))

    def cited_clauses(self, question: str) -> list[Passage]:
        """The clauses with the number that the question cites, those that share most words with it first."""
        if not (number := cited_number(question)):
            return []
        wanted = terms(question)[:MOST_TERMS]
        matching = documents.matching(wanted, self._searched_ids(question), MOST_GATHERED, rows=False)
        paths = [passage.path for passage in documents.passages(matching)]
        paths += [document.path for document in self.named_in(question) or self.documents]
        likeliest = list(dict.fromkeys(paths))[:MOST_FILES_FOR_A_CLAUSE]
        found = [clause for path in likeliest for clause in clauses_numbered(number, documents.of_file(path))]
        return list(by_words(question, as_passages(found)))[:MOST_LISTED]

    def _searched_ids(self, question: str) -> list[int]:
        """The ids of the documents that the question names, or else of all."""
        return [document.id for document in self.named_in(question) or self.documents]

    def _nearest_in_meaning(self, question: str) -> list[int]:
        """The ids of the passages whose vectors are nearest to the question's. Missing vectors are made first."""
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
                return self._nearest_in_meaning(question)
            closeness = vectors.reshape(len(passages), -1).astype(np.float32) @ query
            best += [(float(closeness[at]), passages[at]) for at in np.argsort(-closeness)[:MOST_GATHERED]]
        return [passage for _, passage in sorted(best, reverse=True)[:MOST_GATHERED]]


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


def _is_storable(file: Path) -> bool:
    """Whether a file's path is valid text. One with bytes of another encoding can't go into the database."""
    return not any("\ud800" <= letter <= "\udfff" for letter in str(file))


def _is_named(file_name: str, question: str) -> bool:
    """Whether the question contains the file's name, and not just as the end of a longer name."""
    before, found, _ = question.casefold().partition(file_name.casefold())
    return bool(found) and not (before[-1:].isalnum() or before.endswith(("_", "-")))
