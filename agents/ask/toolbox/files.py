"""Reading, writing and summarising a file, as tools."""

import math
from contextlib import suppress
from pathlib import Path

from agents.ask.commands import told_to_overwrite
from agents.ask.session import Session, ToolResult
from memory import documents
from memory.errors import DaybreakError
from tools import workspace
from tools.evidence.language import language_of
from tools.evidence.passages import ANSWER_WORDS, Document, Passage, first_words, word_count
from tools.evidence.terms import terms
from tools.model.tokens import estimate_tokens
from tools.personal.documents.access import AllowedFiles
from tools.personal.documents.index import as_passages
from tools.personal.documents.reading import SUFFIXES
from tools.report.blocks import Block, Bullets, Paragraph, Quote
from tools.text import plural, shorten
from tools.writer.piece import as_quotation, sentences_of, whole_sentences
from tools.writer.writing import Writer

MOST_SHOWN_LINES = 60
LONGEST_LINE_CHARACTERS = 1000
MOST_NAMED_FILES = 8
SUMMARY_SENTENCES, SUMMARY_WORDS = 5, 100
SUMMARY_TASK = f"Summarise this document in {SUMMARY_SENTENCES} short sentences, with its main facts. Add nothing."


def read_file(session: Session, path: str) -> ToolResult:
    """a whole file shown

    "path": the name of the file to show.
    """
    file = file_named(session, path)
    text = workspace.read_file(file, session.library.roots)
    lines = [shorten(line, LONGEST_LINE_CHARACTERS) for line in text.splitlines() if line.strip()]
    if not lines:
        return ToolResult(f"{file.name} is empty.")
    blocks: list[Block] = [Quote(line) for line in lines[:MOST_SHOWN_LINES]]
    if rest := lines[MOST_SHOWN_LINES:]:
        blocks.append(Paragraph(f"And {plural(len(rest), 'more line')}."))
    start = " ".join(" ".join(lines[:ANSWER_WORDS]).split()[:ANSWER_WORDS])
    quote = Passage(start, Document(file.name, start, str(file), page=1))
    return ToolResult(start, {quote: ""}, blocks, brief=f"{file.name} says:")


def file_named(session: Session, name: str) -> Path:
    """The readable file with this name, or else the only one whose name has much the same words. Raises if none."""
    roots = session.library.roots
    with suppress(DaybreakError):
        return workspace.readable(name, roots)
    said = set(terms(Path(name).stem)) if Path(name).name == name else set()
    words = {file: set(terms(file.stem)) for file in AllowedFiles([workspace.workspace(), *roots]).files(SUFFIXES)}
    fitting = [file for file, in_name in words.items() if in_name and said and (in_name <= said or said <= in_name)]
    fitting = [file for file in fitting if words[file] == said] or fitting
    if fitting[1:]:
        raise DaybreakError(f"Which file is meant? {', '.join(file.name for file in fitting[:MOST_NAMED_FILES])}")
    return workspace.readable(fitting[0] if fitting else name, roots)


def write_file(session: Session, path: str, text: str) -> ToolResult:
    """text saved to a file

    "path": the file's name. "text": the text to put in it, word for word as given.
    """
    file = workspace.writable(path)
    if not text.strip():
        raise DaybreakError(f"There is no text for {file.name}. Say what to write.")
    replaces = file.exists() and told_to_overwrite(session.request, file.name)
    before = workspace.read_file(file, []) if file.exists() and not replaces else ""
    earlier = workspace.versions(file)
    ending = "\r\n" if "\r\n" in before else "\n"
    start = before if not before or before.endswith("\n") else before + ending
    workspace.write_file(file, start + text.rstrip("\n").replace("\n", ending) + ending)
    kept = "".join(f" The old version is {copy}." for copy in workspace.versions(file) if copy not in earlier)
    return ToolResult(f"{'Added' if before else 'Wrote'} “{shorten(text, 120)}” to {file}.{kept}")


def summarise(session: Session, path: str) -> ToolResult:
    """a summary of a document

    "path": its name, or words of its name.
    """
    model, indexed = session.run.model, session.library.documents
    file = Path(indexed[0].path) if len(indexed) == 1 and session.offline else file_named(session, path)
    if not (whole := as_passages(documents.of_file(str(file)))):
        raise DaybreakError(f"{file.name} has no text among your documents.")
    step = math.ceil(sum(estimate_tokens(passage.text) for passage in whole) / (model.budget.evidence * 3 // 2)) or 1
    read = [*whole[:2], *whole[1 + step :: step]]  # Most texts say what they are in their first two passages.
    if len(read) < len(whole):
        session.run.hint(f"The summary rests on {len(read)} of the file's {len(whole):,} passages, spread over it.")
    told = sentences_of(Writer(model, language_of(whole[0].text)).write(SUMMARY_TASK, read, SUMMARY_WORDS))
    openings = [first for passage in read for first in whole_sentences(passage)[:1] or passage.sentences()[:1]]
    told = told or list(map(as_quotation, openings[:SUMMARY_SENTENCES]))
    lines = list(dict.fromkeys(sentence.text for sentence in told))
    fitting = [line for at, line in enumerate(lines) if word_count(" ".join(lines[: at + 1])) <= ANSWER_WORDS]
    quotes = {sentence.quotes[0]: sentence.text for sentence in told if sentence.quotes}
    answer = " ".join(fitting) or first_words(" ".join(lines))
    return ToolResult(answer, quotes, [Bullets(lines)], brief=f"{file.name}, in short:")
