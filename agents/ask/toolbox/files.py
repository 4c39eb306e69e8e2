"""Reading and writing files as tools."""

import re
from contextlib import suppress
from difflib import SequenceMatcher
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

MOST_LINES = 60
LONGEST_LINE = 1000


def read_file(session: Session, path: str) -> ToolResult:
    """a file shown

    "path": the name of the file to show.
    """
    file = workspace.readable(_by_name(session, path), session.library.roots)
    text = workspace.read_file(file, session.library.roots)
    lines = [shorten(line, LONGEST_LINE) for line in text.splitlines() if line.strip()]
    if not lines:
        return ToolResult(f"{file.name} is empty.")
    blocks: list[Block] = [Quote(line) for line in lines[:MOST_LINES]]
    blocks += [Paragraph(f"And {plural(len(lines) - MOST_LINES, 'more line')}.")] if lines[MOST_LINES:] else []
    start = " ".join(" ".join(lines[:ANSWER_WORDS]).split()[:ANSWER_WORDS])
    quote = Passage(start, Document(file.name, start, str(file), page=1))
    return ToolResult(start, {quote: ""}, blocks, brief=f"{file.name} says:")


def _by_name(session: Session, path: str) -> str | Path:
    """A model knows a file by its name at best, and not its folder or ending."""
    with suppress(DaybreakError):
        return workspace.readable(path, session.library.roots)
    said = set(terms(Path(path).stem)) if Path(path).name == path else set()
    files = AllowedFiles([workspace.workspace(), *session.library.roots]).files(SUFFIXES)
    fitting = [file for file in files if (own := set(terms(file.stem))) and own <= said]
    return max(fitting, key=lambda file: len(file.stem), default=path)


def _as_dictated(text: str, request: str) -> str:
    """A model embroiders what it is to copy. Where most of its words are the request's, the request's own are taken."""
    said, given = list(re.finditer(r"\w+", request)), re.findall(r"\w+", text.casefold())
    blocks = SequenceMatcher(None, [word[0].casefold() for word in said], given, autojunk=False).get_matching_blocks()
    runs = [block for block in blocks if block.size]
    if text.strip() in request or len(given) < 4 or 2 * sum(run.size for run in runs) <= len(given):
        return text
    return request[said[runs[0].a].start() : said[runs[-1].a + runs[-1].size - 1].end()]


def write_file(session: Session, path: str, text: str) -> ToolResult:
    """text saved to a file

    "path": the file's name. "text": the text to put in it, word for word as given.
    """
    file = workspace.writable(path)
    text = text if session.results else _as_dictated(text, session.request.replace(path, ""))
    if not text.strip():
        raise DaybreakError(f"There is no text for {file.name}. Say what to write.")
    if file.suffix.lower() == ".pdf":
        raise DaybreakError(f"{file.name} would be a PDF, and only text can be written. Name a .txt or .md file.")
    replaces = file.exists() and told_to_overwrite(session.request, file.name)
    before = workspace.read_file(file, []) if file.exists() and not replaces else ""
    earlier = workspace.versions(file)
    ending = "\r\n" if "\r\n" in before else "\n"
    start = before if not before or before.endswith("\n") else before + ending
    workspace.write_file(file, start + text.rstrip("\n").replace("\n", ending) + ending)
    kept = "".join(f" The old version is {copy}." for copy in workspace.versions(file) if copy not in earlier)
    return ToolResult(f"{'Added' if before else 'Wrote'} “{shorten(text, 120)}” to {file}.{kept}")
