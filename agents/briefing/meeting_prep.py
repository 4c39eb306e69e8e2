"""Gives each of today's meetings its prep: decisions and next steps from its last note, and its people's mail."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain, zip_longest
from pathlib import Path

from agents.briefing.facts import Facts
from agents.briefing.note_search import NoteSearch, Person, people_of
from agents.briefing.parts import Quotation
from agents.inbox.judging import without_greeting
from agents.inbox.marks import open_mail, unmarked
from agents.inbox.report import Item
from memory.errors import DaybreakError
from tools.days import WEEK
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import rank
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.personal.calendars.event import Event
from tools.personal.mail.accounts import read_mailbox
from tools.personal.notes.dated import FIELD, Entry, listed_names
from tools.personal.notes.markup import without_markup
from tools.personal.notes.outline import BULLET, Note, Part
from tools.personal.tasks.formats import note_text, read_file
from tools.personal.tasks.task import Reader, Task
from tools.report.wording import day_name
from tools.run import Run
from tools.text import WRAPPED_LINE_CHARACTERS, is_wrapped, one_line, printable, sentences, shorten

_MOST_MEETINGS, _MOST_MAILS_A_MEETING = 12, 2
_MAILBOX_FRESH_FOR = timedelta(hours=12)

_MOST_QUOTES = 8
_MOST_TASKS = 4
_MOST_CHARACTERS = 560
_MOST_RANKED = 12
_RANKED_CHARACTERS = 120
_LONGEST_QUOTE_CHARACTERS = 400
_QUESTIONS = ("decisions: what was decided and agreed?", "actions: what are the next steps?")
_TICKED = re.compile(r"\[[^ /]\] ")
_NO_PROSE = re.compile(r"\s*(?:\||!\[|\{\{|[-*_=]{3,}\s*$)|[^\w]*$|(?:\s*#[\w/-]+)+\s*$")
_LABELLED = re.compile(r"[^:]{1,30}:$")


def prep_by_meeting(facts: Facts, entries: list[Entry], reader: Reader, model: Model) -> dict[Event, list[Quotation]]:
    search, prep = NoteSearch(entries, facts.today, model), {}
    called_off = {notice.about for notice in facts.notices if notice.day == facts.today and notice.change != "moved"}
    attended = [event for event in facts.events if not (event.is_daily or event.calendar or event.title in called_off)]
    meetings = [event for event in attended if event.people or not event.all_day]  # not birthdays
    for event in meetings[:_MOST_MEETINGS]:
        try:
            entry = search.note_for(event)
        except ModelError:  # The run's warning tells of it.
            entry = search.note_with_its_title(event)
        with suppress(DaybreakError):  # It was there a moment ago.
            prep[event] = _quotations(entry, people_of(event), reader, model) if entry else []
    return prep


def mail_by_meeting(events: list[Event], run: Run) -> dict[Event, list[Item]]:
    """Up to two mails from each meeting's people, one a person: open requests first, then the last week's latest."""
    meetings = [event for event in events if event.people and not event.is_daily]
    if not (meetings and run.settings.mail.accounts):
        return {}
    mailbox = read_mailbox(run, fresh_for=_MAILBOX_FRESH_FOR)
    recent = [
        Item.of(mail, mail.sender, [" ".join(without_greeting(sentences(mail.text)))], run)
        for mail in reversed(mailbox.messages)
        if mail.kind == "personal" and mail.text and not mail.outgoing and run.now - mail.sent <= WEEK
        if any(to.address in mailbox.me for to in mail.to)
    ]
    items = [*open_mail(run.today), *unmarked(recent, run.today)]
    letters = {}
    for event in meetings:
        people, latest = people_of(event), dict[str, Item]()
        for item in items:
            if item.address in map(str.lower, event.people) or any(person.is_in_full(item.who) for person in people):
                latest.setdefault(item.address, item)
        letters[event] = list(latest.values())[:_MOST_MAILS_A_MEETING]
    return letters


@dataclass
class _Line:
    number: int
    heading: str
    quote: str
    task: Task | None


def _quotations(entry: Entry, people: list[Person], reader: Reader, model: Model) -> list[Quotation]:
    """The lines of a meeting's note to quote, in its order. Raises DaybreakError if the note can't be read."""
    path = Path(entry.file)
    tasks = {task.line: task for task in read_file(path, reader, named=False).tasks}
    note = Note(note_text(path), is_org=path.suffix.lower() == ".org")
    found = list(_quotable_lines(note, entry, tasks, reader.today))
    found = [line for line in found if not _says_who_came(line, people, is_first=line is found[0])]
    return [
        Quotation(
            quote=line.quote,
            file=printable(entry.file),
            line=line.number,
            note=entry.title or printable(path.parent.name),
            day=entry.day,
            heading=shorten(line.heading, 30),
            text=_display_text(line, reader.today),
        )
        for line in _best_lines(found, model)
    ]


def _best_lines(lines: list[_Line], model: Model) -> list[_Line]:
    """All the lines if they are few; else the open tasks, and the lines that best give decisions and next steps."""
    if _fit_under_a_meeting(lines):
        return lines
    chosen = [line for line in lines if line.task][:_MOST_TASKS]
    sections: dict[str, list[_Line]] = {}
    for line in lines:
        sections.setdefault(line.heading, []).append(line)
    # What stands before the first heading is the preamble.
    headed = [section for heading, section in sections.items() if heading] or [lines]
    if len(headed) > len(_QUESTIONS):
        headed = _ranked_by_questions(headed, model)[: len(_QUESTIONS)]
    rest = [line for section in headed for line in section if line not in chosen]
    if not _fit_under_a_meeting(chosen + rest):
        rest = [line for (line,) in _ranked_by_questions([[line] for line in rest], model)]
    for line in rest:
        if _fit_under_a_meeting([*chosen, line]):
            chosen.append(line)
    return sorted(chosen, key=lambda line: line.number)


def _fit_under_a_meeting(lines: list[_Line]) -> bool:
    characters = sum(min(len(line.quote), _LONGEST_QUOTE_CHARACTERS) for line in lines)
    return len(lines) <= _MOST_QUOTES and characters <= _MOST_CHARACTERS


def _ranked_by_questions(pieces: list[list[_Line]], model: Model) -> list[list[_Line]]:
    """The groups of lines, best for decisions and next steps in turn. Conclusions come last, and so win a tie."""
    passages = {
        Passage(" ".join(line.quote for line in piece)[:_RANKED_CHARACTERS], Document("", ""), piece[0].heading): piece
        for piece in reversed(pieces)
    }
    answers = zip_longest(*(rank(question, list(passages), model, _MOST_RANKED) for question in _QUESTIONS))
    return [passages[passage] for passage in dict.fromkeys([*chain(*answers), *passages]) if passage]


def _quotable_lines(note: Note, entry: Entry, tasks: dict[int, Task], today: date) -> Iterator[_Line]:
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
        # What is waited for is worth raising at a meeting.
        if (task and (task.closed or not (task.can_start(today) or task.hold == "waiting"))) or _TICKED.match(words):
            skipped_until = max(skipped_until, part.end if part else 0)
        elif at < skipped_until or FIELD.match(line) or _NO_PROSE.match(words):
            continue
        elif not task and _is_label(part, words, leads_a_list=at + 1 in parts and parts[at + 1].is_bullet):
            labels.append((without_markup(words).rstrip(":"), part.end if part else _end_of_list_below(lines, at)))
        elif previous and not part and not previous.task and _is_continued(lines[at - 1], words):
            previous.quote += f" {words}"
            last = previous
        else:
            yield (last := _Line(at + 1, labels[-1][0] if labels else "", words, task))


def _says_who_came(line: _Line, people: list[Person], *, is_first: bool) -> bool:
    names = [] if line.task else listed_names(line.quote)
    return (is_first and len(names) > 1) or any(person.is_written_as(name) for person in people for name in names)


def _is_label(part: Part | None, words: str, *, leads_a_list: bool) -> bool:
    """Whether a line only heads others: a heading, a short bullet with sub-bullets, or one such as "Decisions:"."""
    if part:
        return not part.is_bullet or (bool(part.parts) and len(words.split()) <= 3)
    if leads_a_list and re.fullmatch(r"\w+(?: [^\W\dA-Z]+)?", words):
        return True
    return bool(_LABELLED.match(without_markup(words)) or re.fullmatch(r"\*\*[^*]{1,30}\*\*", words))


def _end_of_list_below(lines: list[str], label: int) -> int:
    later = range(label + 2, len(lines))
    return next((at for at in later if lines[at][:1].strip() and not BULLET.match(lines[at])), len(lines))


def _is_continued(above: str, words: str) -> bool:
    """Whether one sentence runs over the two lines. At a wider margin than usual, a small letter shows that."""
    is_wide = len(above) >= WRAPPED_LINE_CHARACTERS.start and words[0].islower()
    return (is_wide or is_wrapped(above, words)) and not above.rstrip().endswith((".", "!", "?", ":"))


def _display_text(line: _Line, today: date) -> str:
    if not (task := line.task):
        return shorten(without_markup(line.quote), _LONGEST_QUOTE_CHARACTERS)
    state = "waiting" if task.hold else f"due {day_name(task.due, today)}" if task.due else "open"
    return f"{shorten(task.title, _LONGEST_QUOTE_CHARACTERS)} ({state})"
