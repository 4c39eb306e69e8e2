"""The lines of a note that are worth reading before the next meeting: what was decided, and what is still to do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import chain, zip_longest
from pathlib import Path

from agents.briefing.parts import Quotation
from agents.briefing.prep.people import Person
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import rank
from tools.model.client import Model
from tools.personal.notes.entries import FIELD, Entry, listed_names
from tools.personal.notes.markup import without_markup
from tools.personal.notes.outline import BULLET, Note, Part
from tools.personal.tasks.formats import note_text, read_file
from tools.personal.tasks.task import Reader, Task
from tools.report.wording import day_name
from tools.text import WRAPPED_LINE_CHARACTERS, is_wrapped, one_line, printable, shorten

_MOST_QUOTES = 8
_MOST_TASKS = 4
_MOST_CHARACTERS = 560
_MOST_RANKED = 12
_RANKED_CHARACTERS = 120
_LONGEST = 400
_QUESTIONS = ("decisions: what was decided and agreed?", "actions: what are the next steps?")
_TICKED = re.compile(r"\[[^ /]\] ")
_NO_PROSE = re.compile(r"\s*(?:\||!\[|\{\{|[-*_=]{3,}\s*$)|[^\w]*$|(?:\s*#[\w/-]+)+\s*$")
_LABELLED = re.compile(r"[^:]{1,30}:$")


@dataclass
class _Line:
    number: int
    heading: str
    quote: str
    task: Task | None


def quotations(entry: Entry, people: list[Person], reader: Reader, model: Model) -> list[Quotation]:
    """In the note's order. Raises DaybreakError for a note that can't be read."""
    path = Path(entry.file)
    tasks = {task.line: task for task in read_file(path, reader, named=False).tasks}
    found = list(_quotable(Note(note_text(path), is_org=path.suffix.lower() == ".org"), entry, tasks, reader.today))
    found = [line for line in found if not _says_who_came(line, people, is_first=line is found[0])]
    return [
        Quotation(
            quote=line.quote,
            file=printable(entry.file),
            line=line.number,
            note=entry.title or printable(path.parent.name),
            day=entry.day,
            heading=shorten(line.heading, 30),
            text=_shown(line, reader.today),
        )
        for line in _best(found, model)
    ]


def _best(lines: list[_Line], model: Model) -> list[_Line]:
    """Of a long note: its open tasks, and what stands under the headings that best answer the questions."""
    if _fit(lines):
        return lines
    chosen = [line for line in lines if line.task][:_MOST_TASKS]
    sections: dict[str, list[_Line]] = {}
    for line in lines:
        sections.setdefault(line.heading, []).append(line)
    # What stands before the first heading is the preamble.
    own = [section for heading, section in sections.items() if heading] or [lines]
    if len(own) > len(_QUESTIONS):
        own = _ranked(own, model)[: len(_QUESTIONS)]
    rest = [line for section in own for line in section if line not in chosen]
    if not _fit(chosen + rest):
        rest = [line for (line,) in _ranked([[line] for line in rest], model)]
    for line in rest:
        chosen += [line] * _fit([*chosen, line])
    return sorted(chosen, key=lambda line: line.number)


def _fit(lines: list[_Line]) -> bool:
    return len(lines) <= _MOST_QUOTES and sum(min(len(line.quote), _LONGEST) for line in lines) <= _MOST_CHARACTERS


def _ranked(pieces: list[list[_Line]], model: Model) -> list[list[_Line]]:
    """The best for each question in turn. Conclusions tend to come last, so the later wins where nothing decides."""
    passages = {
        Passage(" ".join(line.quote for line in piece)[:_RANKED_CHARACTERS], Document("", ""), piece[0].heading): piece
        for piece in reversed(pieces)
    }
    answers = zip_longest(*(rank(question, list(passages), model, _MOST_RANKED) for question in _QUESTIONS))
    return [passages[passage] for passage in dict.fromkeys([*chain(*answers), *passages]) if passage]


def _quotable(note: Note, entry: Entry, tasks: dict[int, Task], today: date) -> Iterator[_Line]:
    """The entry's prose and open tasks, each line with the heading above it. `tasks` are the note's, by line."""
    lines, parts = note.lines[: entry.end], note.parts
    labels: list[tuple[str, int]] = []  # each with the line at which it ends
    last: _Line | None = None
    skipped_until = entry.start
    for at in range(entry.start, len(lines)):
        line, part, task = lines[at], parts.get(at), tasks.get(at + 1)
        words = one_line(part.heading if part else line.lstrip(" \t>"))
        labels = [label for label in labels if label[1] > at]
        previous, last = last, None
        if (task and not _is_open_action(task, today)) or _TICKED.match(words):
            skipped_until = max(skipped_until, part.end if part else 0)
        elif at < skipped_until or FIELD.match(line) or _NO_PROSE.match(words):
            continue
        elif not task and _is_label(part, words, leads_a_list=at + 1 in parts and parts[at + 1].is_bullet):
            labels.append((without_markup(words).rstrip(":"), part.end if part else _end_of_list(lines, at)))
        elif previous and not part and not previous.task and _goes_on(lines[at - 1], words):
            previous.quote += f" {words}"
            last = previous
        else:
            yield (last := _Line(at + 1, labels[-1][0] if labels else "", words, task))


def _says_who_came(line: _Line, people: list[Person], *, is_first: bool) -> bool:
    names = [] if line.task else listed_names(line.quote)
    return (is_first and len(names) > 1) or any(person.is_written_as(name) for person in people for name in names)


def _is_open_action(task: Task, today: date) -> bool:
    """What one is waiting for is worth raising at a meeting."""
    return not task.closed and (task.can_start(today) or task.hold == "waiting")


def _is_label(part: Part | None, words: str, *, leads_a_list: bool) -> bool:
    """A heading, a short bullet with others below it, or a line such as "Decisions:" or "**Decisions**"."""
    if part:
        return not part.is_bullet or (bool(part.parts) and len(words.split()) <= 3)
    if leads_a_list and re.fullmatch(r"\w+(?: [^\W\dA-Z]+)?", words):
        return True
    return bool(_LABELLED.match(without_markup(words)) or re.fullmatch(r"\*\*[^*]{1,30}\*\*", words))


def _end_of_list(lines: list[str], label: int) -> int:
    later = range(label + 2, len(lines))
    return next((at for at in later if lines[at][:1].strip() and not BULLET.match(lines[at])), len(lines))


def _goes_on(above: str, words: str) -> bool:
    """Whether one sentence runs over the two lines. At a wider margin than usual, a small letter shows that."""
    is_wide = len(above) >= WRAPPED_LINE_CHARACTERS.start and words[0].islower()
    return (is_wide or is_wrapped(above, words)) and not above.rstrip().endswith((".", "!", "?", ":"))


def _shown(line: _Line, today: date) -> str:
    if not (task := line.task):
        return shorten(without_markup(line.quote), _LONGEST)
    state = "waiting" if task.hold else f"due {day_name(task.due, today)}" if task.due else "open"
    return f"{shorten(task.title, _LONGEST)} ({state})"
