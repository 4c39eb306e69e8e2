"""Reading and writing files as tools."""

from contextlib import suppress
from pathlib import Path

from agents.ask.commands import told_to_overwrite
from agents.ask.result import ToolResult
from agents.ask.session import Session
from memory.errors import DaybreakError
from tools import workspace
from tools.evidence.passages import ANSWER_WORDS, Document, Passage
from tools.evidence.terms import terms
from tools.personal.documents.access import AllowedFiles
from tools.personal.documents.reading import SUFFIXES
from tools.report.blocks import Block, Paragraph, Quote
from tools.text import plural, shorten

MOST_SHOWN_LINES = 60
LONGEST_LINE_CHARACTERS = 1000
MOST_NAMED_FILES = 8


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
