"""Reading and writing files as tools."""

import re
from typing import Any

from agents.ask.result import ToolResult
from agents.ask.session import Session
from agents.ask.spoken_sums import numbers_in
from agents.ask.tool import Limited
from agents.ask.wording import TO_BE_FOUND, parts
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
_FILE = re.compile(
    r"""["“'`]([^"“”'`\n]{1,200}\.[a-z]\w{0,7})["”'`]"""
    r"|(?<![\w/.~@:-])((?:[\w/.~-]{0,200}\.(?:txt|md|pdf|html?|csv|json|toml|ya?ml|log|py|sh|ics|org|env|db))"
    r"|~?\.{0,2}/[\w./-]+)(?!\w)",
    re.IGNORECASE,
)
_READS = re.compile(r"(?i)\b(?:read|show|open|print|display|view|cat|contents?|what(?:'s|’s|s| is) (?:in|on|inside))\b")
_WRITES = re.compile(r"(?i)\b(?:write|overwrite|save|store|put|create|make|append|add|record|jot|note down)\b")
_READING_WORDS = frozenset(
    terms("read show open print display view cat contents file list note say tell please inside")
)
_QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|“([^”]+)”|'(.+?)'|‘([^’]+)’)(?!\w)""", re.DOTALL)
_INTRODUCED = re.compile(
    r"(?is)(?::\s|\b(?:saying|that says|which says|containing|(?:(?<=FILE )|(?<=note ))that|with(?: the (?:text"
    r"|words|line|contents?))?):? )\s*(.+)"
)
_OBJECT = re.compile(
    rf"(?is){_WRITES.pattern[4:]}(?: down)?(?: the (?:text|words?|line|phrase|sentence"
    rf"|number(?= \d)))? (.+) (?:to|in|into|as|on)\b"
)
_THE_RESULT = re.compile(r"(?i)it|that|this|them|(?:the|that|this|your) (?:results?|answer|table|number|reply|list)")


def read_file(session: Session, path: str) -> ToolResult:
    """Show the text of a file."""
    file = workspace.readable(path, session.library.roots)
    text = workspace.read_file(file, session.library.roots)
    lines = [shorten(line, LONGEST_LINE) for line in text.splitlines() if line.strip()]
    if not lines:
        return ToolResult(f"{file.name} is empty.")
    blocks: list[Block] = [Quote(line) for line in lines[:MOST_LINES]]
    blocks += [Paragraph(f"And {plural(len(lines) - MOST_LINES, 'more line')}.")] if lines[MOST_LINES:] else []
    start = " ".join(" ".join(lines[:ANSWER_WORDS]).split()[:ANSWER_WORDS])
    quote = Passage(start, Document(file.name, start, str(file), page=1))
    return ToolResult(start, {quote: ""}, blocks, numbers_in(start), brief=f"{file.name} says:")


def write_file(session: Session, path: str, text: str) -> ToolResult:
    """Save text to a file in the workspace. A file that exists gets the text at its end."""
    file = workspace.writable(path)
    if not text.strip():
        raise DaybreakError(f"There is no text for {file.name}. Say what to write.")
    if file.suffix.lower() == ".pdf":
        raise DaybreakError(f"{file.name} would be a PDF, and only text can be written. Name a .txt or .md file.")
    replaces = file.exists() and _told_to_overwrite(session, file.name)
    before = workspace.read_file(file, []) if file.exists() and not replaces else ""
    earlier = workspace.versions(file)
    ending = "\r\n" if "\r\n" in before else "\n"
    start = before if not before or before.endswith("\n") else before + ending
    workspace.write_file(file, start + text.rstrip("\n").replace("\n", ending) + ending)
    kept = "".join(f" The old version is {copy}." for copy in workspace.versions(file) if copy not in earlier)
    return ToolResult(f"{'Added' if before else 'Wrote'} “{shorten(text, 120)}” to {file}.{kept}")


def _told_to_overwrite(session: Session, name: str) -> bool:
    """Only as the opening command, with the file's name: elsewhere the word may be part of the text."""
    command = rf"""(?i)(?:please,? )?overwrite (?:the file )?["“'`]?(?:\S*/)?{re.escape(name)}(?!\.?\w)"""
    return any(re.match(command, part) for part in parts(session.task))


def read_applies(session: Session) -> bool:
    """Only for a whole file: a question about what it says is for the search."""
    if write_applies(session) or not (name := _file_to_read(session)):
        return False
    rest = set(terms(session.task)) - _READING_WORDS - set(terms(name))
    return not rest or not session.library.holds(name)


def narrow_read(session: Session) -> dict[str, Any]:
    return {"path": _file_to_read(session)}


def _file_to_read(session: Session) -> str | None:
    if named := _named(session.task):
        return named[0]
    if not _READS.search(session.task):
        return None
    said = set(terms(session.task))
    files = AllowedFiles([workspace.workspace(), *session.library.roots]).files(SUFFIXES)
    fitting = [file for file in files if (own := set(terms(file.stem))) and own <= said <= own | _READING_WORDS]
    return str(fitting[0]) if fitting else None


def write_applies(session: Session) -> bool:
    has_target = _named(session.task) or re.search(
        r"(?i)\b(?:to|in|into|as|create|make|save|write) a (?:new )?(?:file|note)\b", session.task
    )
    is_question = re.match(r"(?i)(?:what|which|who|when|where|why|how|does|did|is|are|according)\b", session.task)
    is_ready = session.results or not TO_BE_FOUND.match(session.task)
    return bool(_WRITES.search(session.task) and has_target and is_ready and not is_question)


def narrow_write(session: Session) -> dict[str, Any]:
    name_limits = {"pattern": "^[a-z0-9_-]{1,30}[.](txt|md)$"}
    named = _named(_INTRODUCED.sub("", _QUOTED.sub(_if_file, session.task))) or _named(session.task)
    path = named[-1] if named else Limited("Write the file's name.", name_limits)
    return {"path": path, "text": _text_to_write(session) or Limited("Write the file's text.", {"maxLength": 1500})}


def _if_file(quoted: re.Match[str]) -> str:
    return quoted[0] if _FILE.fullmatch(quoted[0]) else ""


def _text_to_write(session: Session) -> str | None:
    """The user's own words or the last result, unless the model is asked to compose something."""
    task = _FILE.sub("FILE", session.task)
    if quoted := _QUOTED.search(task):
        return _verbatim(next(filter(None, quoted.groups())), session.task)
    if introduced := _INTRODUCED.search(task):
        return _verbatim(re.sub(r"\s+(?:in it|inside)\W*$", "", introduced[1]), session.task)
    thing = _OBJECT.search(task.rpartition("FILE")[0] or task)
    if not thing or _THE_RESULT.fullmatch(thing[1]) or (session.results and re.match(r"(?i)the ", thing[1])):
        turns = session.conversation.turns
        done = [step.text for step in session.steps if step.result and step.result.answer]
        return done[-1] if done else turns[-1].reply if turns and thing else None
    return None if re.match(r"(?i)(?:an?|some) ", thing[1]) else _verbatim(thing[1], session.task)


def _verbatim(text: str, task: str) -> str:
    """With the names of files put back."""
    found = re.search(re.escape(text).replace("FILE", r".{1,200}?\.\w+['\"”]?"), task)
    return found[0] if found else text


def _named(task: str) -> list[str]:
    return [quoted or bare for quoted, bare in _FILE.findall(task)]
