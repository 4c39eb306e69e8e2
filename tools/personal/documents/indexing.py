"""Keeps the index in step with the files. Words come first and vectors after, so each can go on where it stopped."""

import hashlib
import json
import math
import re
import time
from collections.abc import Iterator
from pathlib import Path

from memory import documents
from memory.documents import IndexedFile, NewPassage
from memory.errors import DaybreakError
from tools.evidence.passages import split_passages
from tools.evidence.terms import terms
from tools.files import read_limited
from tools.formats.scans import tesseract
from tools.formats.sections import OFFICE_SUFFIXES, FileSection
from tools.outputs import without_own_text
from tools.personal.documents.reading import read_sections
from tools.run import Run
from tools.text import shorten

LARGEST_PACKED_BYTES = 200_000_000  # of a PDF or a word processor's file
LARGEST_TEXT_BYTES = 20_000_000
READER = "6"  # raise it when files would be read differently: all are then read again
# A short line without a full stop, between a sentence and a paragraph, heads a clause, though no markup says so.
_PLAIN_HEADING = re.compile(r"(?<=[.!?)\d])\n(?=[^\W_][^\n:]{1,50}[^\W\d_]\n[^\n]{70})")
_STRUCK_OUT = re.compile(r"(?<!~)~~(?=[^\s~])[^~\n]+~~ ?")  # A small model gives the old figure as the answer.
PASSAGES_A_BATCH = 64
VECTOR_TYPE = "float16"  # half the bytes to read, and the same order of results


def index_words(run: Run, files: list[Path]) -> list[IndexedFile]:
    """Index the words of these files, and return their entries. Others go if their file or their reader is gone."""
    known = documents.known()
    stamps = {str(file): stamp for file in files if (stamp := _stamp(file))}
    others = [old for path, old in known.items() if path not in stamps]
    documents.remove([old.id for old in others if not (old.stamp.startswith(READER) and _stamp(Path(old.path)))])
    changed = [path for path, stamp in stamps.items() if path not in known or known[path].stamp != stamp]
    if changed:
        for path in run.track(changed, "Reading documents", len(changed)):
            _index_file(Path(path), stamps[path], known.get(path))
        known = documents.known()
    return [known[path] for path in stamps if path in known]


def index_meaning(run: Run, indexed: list[IndexedFile], *, afresh: bool = False, seconds: float = math.inf) -> None:
    """Embed, for at most `seconds`, the passages that have no vector from the present model, or `afresh` all."""
    name, deadline = run.model.embed_name, time.monotonic() + seconds
    documents.set_embedder([document.id for document in indexed if afresh or document.embedder != name], name)
    missing = documents.without_vector([document.id for document in indexed])
    starts = range(0, len(missing), PASSAGES_A_BATCH)
    for start in run.track(starts, "Indexing documents", len(starts)) if missing else ():
        if time.monotonic() > deadline:
            run.hint(f"{len(missing) - start:,} passages were searched by words alone. Each request indexes more.")
            break
        batch = documents.passages(missing[start : start + PASSAGES_A_BATCH])
        vectors = run.model.embed([f"{passage.heading}\n{passage.text}" for passage in batch], cache=False)
        rows = zip(batch, vectors.astype(VECTOR_TYPE), strict=True)
        documents.save_vectors((passage.id, vector.tobytes()) for passage, vector in rows)


def _reader_version(file: Path) -> str:
    """The version of the code that reads this file. For a PDF, it changes when tesseract is installed."""
    return f"{READER}t" if file.suffix.lower() == ".pdf" and tesseract() else READER


def _stamp(file: Path) -> str:
    """A string that changes whenever the file or its reader does. Empty if the file can't be reached."""
    try:
        status = file.stat()
    except (OSError, UnicodeError):
        return ""
    # The change time also catches an edit that kept the size and put the old time back, and new permissions.
    return f"{_reader_version(file)} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _index_file(file: Path, stamp: str, old: IndexedFile | None) -> None:
    suffix, digest = file.suffix.lower(), ""
    try:
        data = read_limited(file, LARGEST_PACKED_BYTES if suffix in (".pdf", *OFFICE_SUFFIXES) else LARGEST_TEXT_BYTES)
        digest = f"{_reader_version(file)} {hashlib.sha256(data).hexdigest()}"
        if old and old.digest == digest:
            documents.restamp(old.id, stamp)
            return
        sections = read_sections(without_own_text(file, data), suffix)
        problem = _scan_warning(file, sections)
    except DaybreakError as error:
        sections, problem = [], f"{file}: {error}." if digest else str(error)
    documents.store(str(file), stamp, digest, problem, list(_new_passages(file, sections)))


def _scan_warning(file: Path, pages: list[FileSection]) -> str:
    numbers = shorten(", ".join(str(page.page) for page in pages if page.is_scanned), 60)
    which = f"pages {numbers} are" if "," in numbers else f"page {numbers} is"
    advice = "OCR (ocrmypdf) may add the text" if tesseract() else "install tesseract to have scans read"
    return numbers and f"{file}: {which} scanned or only a picture, and not searched; {advice}."


def _new_passages(file: Path, sections: list[FileSection]) -> Iterator[NewPassage]:
    for section in sections:
        parts = _PLAIN_HEADING.split(_STRUCK_OUT.sub("", section.prose))
        prose = (text for part in parts for text in split_passages(part))
        pieces: list[tuple[str, str, str | None]] = [(section.heading, text, None) for text in prose]
        pieces += [(row.title, row.labelled, json.dumps(row.cells)) for row in section.rows]
        for heading, text, cells in pieces:
            yield NewPassage(section.page, heading, text, cells, " ".join(terms(f"{file.stem} {heading} {text}")))
