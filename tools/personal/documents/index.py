"""Some files and folders, searched by words and by meaning."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from memory import documents
from memory.documents import IndexedFile, StoredPassage
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import CANDIDATES
from tools.evidence.terms import terms
from tools.model.errors import ModelError
from tools.outputs import is_own_output
from tools.personal.documents.access import AllowedFiles, real
from tools.personal.documents.indexing import VECTOR_TYPE, index_meaning, index_words
from tools.personal.documents.reading import SUFFIXES
from tools.run import Run

GATHERED = CANDIDATES // 2  # by words, and as many by meaning, so that the ranker reads them all
MOST_TERMS = 40


class DocumentIndex:
    def __init__(self, run: Run, roots: Sequence[Path]) -> None:
        self._run, self.roots = run, list(roots)

    @cached_property
    def _files(self) -> list[Path]:
        return AllowedFiles(self.roots).files(SUFFIXES)

    @cached_property
    def documents(self) -> list[IndexedFile]:
        """Those inside the roots, with their words indexed as the files are now."""
        named, output = set(map(real, self.roots)), real(self._run.settings.output_dir)
        files = [file for file in self._files if _is_storable(file)]
        # Daybreak's own reports are no evidence, unless the user points at one.
        theirs = [file for file in files if file in named or not (file.is_relative_to(output) and is_own_output(file))]
        return index_words(self._run, theirs)

    def problems(self) -> list[str]:
        """Each root and file that can't be searched, and why."""
        paths = [Path(document.path) for document in self.documents]
        found = [document.problem for document in self.documents if document.problem]
        odd = [file for file in self._files if not _is_storable(file)]
        found += [f"{file} was not searched: its name is not in this locale's encoding. Rename it." for file in odd]
        for root in self.roots:
            inside = real(root)
            if not root.exists():
                found.append(f"{root} does not exist. Check the path.")
            elif not any(path.is_relative_to(inside) for path in paths):
                found.append(f"{root} has nothing to search: only visible PDF, Markdown, text and HTML files are read.")
        return found

    def holds(self, name: str) -> bool:
        return any(Path(document.path).name == Path(name).name for document in self.documents)

    def named_in(self, question: str) -> list[IndexedFile]:
        return [document for document in self.documents if _is_named(Path(document.path).name, question)]

    def by_words(self, question: str, *, rows: bool) -> list[StoredPassage]:
        """Table rows, or else prose. It calls no model."""
        return documents.passages(self._matching(question, rows=rows))

    def gather(self, question: str) -> list[Passage]:
        """The prose that is nearest in words or in meaning, for `rank` or `answer_question` to order."""
        ids = self._matching(question, rows=False)
        with suppress(ModelError):
            ids += self._nearest(question)
        return as_passages([found for found in documents.passages(sorted(set(ids))) if found.table_row is None])

    def _ids(self, question: str) -> list[int]:
        return [document.id for document in self.named_in(question) or self.documents]

    def _matching(self, question: str, *, rows: bool) -> list[int]:
        wanted = list(dict.fromkeys(terms(question)))[:MOST_TERMS]
        return documents.matching(wanted, self._ids(question), GATHERED, rows=rows)

    def _nearest(self, question: str) -> list[int]:
        import numpy as np

        # The question goes first: a model that is down must not cost the vectors of the one before it.
        query = self._run.model.embed([question], cache=False)[0]
        index_meaning(self._run, self.documents)
        self.documents = [replace(document, embedder=self._run.model.embed_name) for document in self.documents]
        best: list[tuple[float, int]] = []
        for passages, joined in documents.vectors(self._ids(question)):
            vectors = np.frombuffer(joined, dtype=VECTOR_TYPE)
            if len(vectors) != len(passages) * len(query):  # The same name now stands for another model.
                index_meaning(self._run, self.documents, afresh=True)
                return self._nearest(question)
            closeness = vectors.reshape(len(passages), -1).astype(np.float32) @ query
            best += [(float(closeness[at]), passages[at]) for at in np.argsort(-closeness)[:GATHERED]]
        return [passage for _, passage in sorted(best, reverse=True)[:GATHERED]]


def as_passages(stored: Sequence[StoredPassage]) -> list[Passage]:
    """Each page of a file is a document, whose text is these passages of it."""
    texts: dict[tuple[str, int], list[str]] = {}
    for one in stored:
        texts.setdefault((one.path, one.page), []).append(one.text)
    pages = {
        (path, page): Document(re.sub("[_-]", " ", Path(path).stem), "\n".join(own), path, page=page)
        for (path, page), own in texts.items()
    }
    return [Passage(one.text, pages[one.path, one.page], one.heading) for one in stored]


def _is_storable(file: Path) -> bool:
    return not any("\ud800" <= letter <= "\udfff" for letter in str(file))


def _is_named(file_name: str, question: str) -> bool:
    before, found, _ = question.casefold().partition(file_name.casefold())
    return bool(found) and not (before[-1:].isalnum() or before.endswith(("_", "-")))
