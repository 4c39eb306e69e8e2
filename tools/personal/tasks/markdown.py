"""Markdown checkboxes, with the dates and priorities of Obsidian Tasks, Dataview, Kanban, TaskPaper and Logseq."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from tools.dates import TYPED_DATE, settle_order
from tools.personal.notes.markup import without_markup
from tools.personal.notes.outline import Note
from tools.personal.tasks.phrases import undated_repeat
from tools.personal.tasks.places import with_headings
from tools.personal.tasks.priorities import UNMARKED, Priority, lettered, read_priority
from tools.personal.tasks.task import NO_PLAN, Plan, TaskFile
from tools.personal.tasks.vocabulary import KEYWORDS, is_on_hold, named_state, without_tags

CHECKBOX = re.compile(r"^[ \t>]*+(?:(?:[-*+•]|\d{1,9}[.)])[ \t]*+\[(.?)\]|\[([ xX])\])(?![(\[:])(.*)", re.MULTILINE)
_LOGSEQ = re.compile(rf"^[ \t]*+- (?:#{{1,6}} )?({KEYWORDS}) (.*)", re.MULTILINE)
_CONTINUATION = re.compile(r"[ \t]++(?![-*+•](?:[\s\[]|$)|\d{1,9}[.)]|[\[>])")
_PLANNING = re.compile(r"\s*+(?:(?:DEADLINE|SCHEDULED): ?<[^<>]*> ?)+")
_KANBAN_ARCHIVE = re.compile(r"^\*\*\*\s*\n## |^(?:---|\* \* \*|___)\s*\n## Archive? *$", re.MULTILINE)
_KANBAN_DATE = re.compile(r"(?<!@)@(?:\{[^{}]*\}|\[\[[^\[\]]*\]\])")
_OPEN = ("open", "waiting", "moved")
_STATES = {**dict.fromkeys("xX✓✔", "done"), "-": "cancelled", **dict.fromkeys("<>→←»➡↪", "moved")}
_INVISIBLE = re.compile("[\ufe0e\ufe0f\u200b]")
_SIGNS = "📅📆🗓⏳⌛🛫➕✅❌🔁🆔⛔🏁🔺⏫🔼🔽⏬⏰"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_DAY_WORD = r"(?:next|tomorrow|\w+day)\b"
_WIKI_DATE = rf"(?:\[\[)?({TYPED_DATE})(?:\]\])?"

_DUE = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"[📅📆🗓] ?{_WIKI_DATE}",
        r"[\[(](?:due|due[ _-]?date|deadline) ?::? ?(?:\[\[)?([^\[\]()]{0,60}?)(?:\]\])? ?[\])]",
        r"@due\(([^()]{0,60})\)",
        r"(?<!@)@\{([^{}]{0,60})\}",
        rf"@\[\[(?:[^\[\]|]*[|/])??({TYPED_DATE})\]\]",
        rf"@\[({TYPED_DATE})\]\([^()]*\)",
        rf"\(@({TYPED_DATE})[ \d:]{{0,6}}\)",
        rf"\(?\b(?:due|deadline)(?: date| on| by)?(?:::?|=)? ?<?{_WIKI_DATE}(?: \w{{2,3}}[^<>]{{0,20}}>|>)?\)?",
        rf"\(?\bdue:? ((?:{_MONTH} \d\d?|\d\d?(?:st|nd|rd|th)? {_MONTH})(?:st|nd|rd|th)?|\d\d?/\d\d?)\b\)?",
        # What follows these marks is meant as a date even where it isn't one, and is then named.
        rf"(?<=\S) (?:[📅📆🗓]|due::?) ?(?=\d|{_MONTH}|{_DAY_WORD})([^{_SIGNS}#\[]{{1,40}})",
        r"(?<!\S)due:(?::\s?)?([^\s:]+)",
    )
)
_VERB_BEFORE_DUE = re.compile(r"(?:\b(?:is|are|was|were|been|falls?|fell|not)|['’]s) $", re.IGNORECASE)
_PRIORITY = re.compile(
    r"([🔺⏫🔼🔽⏬])|[\[(]priority ?::? ?([^\[\]()]{1,20})[\])]|@priority\((\w{1,20})\)", re.IGNORECASE
)
_LETTER = re.compile(r"^\(([A-Z])\) |\[#([A-Z])\]")
_FIELDS = re.compile(
    rf"[⏳⌛🛫➕✅❌⏰] ?{_WIKI_DATE}(?: \d\d:\d\d)?|🔁[^{_SIGNS}#\[]*|[🆔⛔🏁] ?[\w-]+(?: ?, ?[\w-]+)*"
    r"|[\[(][\w -]{1,30}::(?:\[\[[^\[\]]*\]\]|[^\[\]()])*+[\])]|@\w{1,20}\([^()]*\)|@@\{[^{}]*\}| \^[\w-]+$"
    rf"|SCHEDULED: ?<[^<>]*>|(?<!\S)scheduled:: ?{_WIKI_DATE}"
)
_SCHEDULED = re.compile(
    rf"(?:[⏳⌛]|[\[(]scheduled ?::?|@scheduled\(|(?<!\S)scheduled::) ?{_WIKI_DATE}|SCHEDULED: ?<({TYPED_DATE})",
    re.IGNORECASE,
)
_STARTS = re.compile(rf"(?:🛫|[\[(]start ?::?|@(?:start|defer)\() ?{_WIKI_DATE}", re.IGNORECASE)
_REPEAT = re.compile(rf"(?:🔁|[\[(]repeat ?::?) ?([^{_SIGNS}#\[\]()^]*)|<\d{{4}}-[^<>]*\+\d[^<>]*>")
_KEY = re.compile(r"(?:🆔|[\[(]id ?::) ?([\w-]+)")
_NEEDS = re.compile(r"(?:⛔|[\[(]dependsOn ?::) ?([\w-]+(?: ?, ?[\w-]+)*)")
_PROJECT = re.compile(r"[\[(]project ?:: ?(?:\[\[)?([^\[\]()]+)|@project\(([^()]+)\)", re.IGNORECASE)
_TAG = re.compile(r"#(?!\d+\b)[\w/-]+")


def read_markdown(note: Note, file: TaskFile, required: str) -> None:
    """Add a note's tasks to `file`. Except on a Kanban board, a checkbox counts only if it has the `required` text."""
    if not _has_tasks(note.text):
        return
    if _INVISIBLE.search(note.text):
        note = Note(_INVISIBLE.sub("", note.text))
    for block in note.code_blocks:
        if not block.is_closed and _has_tasks(block.code):
            file.refuse(block.start + 1, "", "a code block is never closed, so its checkboxes count; close it")
    is_board = any(line.startswith("kanban-plugin:") for line in note.lines[: note.body_start])
    lines = _lines_without_templates(note)
    if is_board and (archive := _KANBAN_ARCHIVE.search(note.text)):
        lines = lines[: note.text.count("\n", 0, archive.start())]
    items = [(*item, *_split_due(item[2])) for item in _task_lines(lines, is_board, "" if is_board else required)]
    days = [due for *_, due in items]
    days += [_first_group(pattern, whole) for _, _, whole, *_ in items for pattern in (_SCHEDULED, _STARTS)]
    file.order = settle_order(days, file.reader.date_order)
    titles: dict[int, str] = {}
    for line, state, whole, body, due in items:
        titles[line - 1] = _title_without_fields(body)
        plan = _read_plan(whole, state, file, is_due=bool(due)) if state in _OPEN else NO_PLAN
        parents = note.parents_of(line - 1)
        if parents and (parent := parents[0]).is_bullet:
            plan = replace(plan, parent=titles.get(parent.start) or without_markup(parent.heading[:200]))
        plan = with_headings(plan, parents, file)
        file.add(line, titles[line - 1], due, _read_priority_mark(body), "open" if state in _OPEN else state, plan)
    if required or is_board or "template::" in note.text:
        every = _task_lines(note.text.split("\n"), False, "")
        hidden = [whole for line, state, whole in every if state in _OPEN and line - 1 not in titles]
        file.uncounted += [_title_without_fields(_split_due(whole)[0]) for whole in hidden]


def _title_without_fields(body: str) -> str:
    """A task's words without its dates, priority, other fields, markup and outer tags."""
    words = without_markup(_FIELDS.sub(" ", _LETTER.sub("", _PRIORITY.sub(" ", body))))
    return without_tags(words, _TAG).rstrip(" ,—–-")


def _read_plan(body: str, state: str, file: TaskFile, *, is_due: bool) -> Plan:
    """The project, planned day, start, repeat and dependencies that a task's text gives."""
    scheduled: object = _first_group(_SCHEDULED, body)
    starts, repeat = _first_group(_STARTS, body), _REPEAT.search(body)
    if repeat and not (is_due or scheduled):
        scheduled = starts or undated_repeat(repeat[1] or "", file)
    return Plan(
        project=_first_group(_PROJECT, body) or "",
        scheduled=scheduled,
        starts=starts,
        repeats=bool(repeat),
        hold="waiting" if state == "waiting" or any(map(is_on_hold, _TAG.findall(body))) else "",
        key=_first_group(_KEY, body) or "",
        needs=tuple((_first_group(_NEEDS, body) or "").replace(",", " ").split()),
        moved=state == "moved",
    )


def _first_group(pattern: re.Pattern[str], body: str) -> str | None:
    """The first group that is filled in the pattern's first match, or None."""
    return next(filter(None, match.groups()), None) if (match := pattern.search(body)) else None


def _has_tasks(text: str) -> bool:
    return bool(CHECKBOX.search(text) or _LOGSEQ.search(text))


def _lines_without_templates(note: Note) -> list[str]:
    """The note's lines, blank in each block that has the property by which Logseq marks a template."""
    lines = note.lines.copy()
    for part in note.parts.values() if "template::" in note.text else ():
        block = lines[part.start : part.parts[0].start if part.parts else part.end]
        if part.is_bullet and any(line.lstrip(" \t-").startswith("template::") for line in block):
            lines[part.start : part.end] = [""] * (part.end - part.start)
    return lines


def _task_lines(lines: list[str], is_board: bool, required: str) -> Iterator[tuple[int, str, str]]:
    """The line number, state and text of each checkbox that has the `required` text, and of each Logseq task."""
    lane_state = "open"
    for number, line in enumerate(lines, start=1):
        rest = map(lines.__getitem__, range(number, len(lines)))
        below = takewhile(lambda more: not more or _CONTINUATION.match(more), rest)
        if box := CHECKBOX.match(line):
            state = _STATES.get(box[1] or box[2] or "")
            dates = _KANBAN_DATE.findall(" ".join(below)) if is_board and not _KANBAN_DATE.search(line) else []
            if required in line:
                words = [word for word in box[3].split() if word != required]
                yield number, state or lane_state, " ".join(words + dates[:1])
        elif item := _LOGSEQ.match(line):
            planning = [match[0].strip() for more in below if (match := _PLANNING.match(more))]
            state = "waiting" if is_on_hold(item[1]) else named_state(item[1]) or "open"
            yield number, state, " ".join(item[2].split() + planning)
        elif is_board and line.startswith(("#", "**Complete**")):
            lane_state = "open" if line[0] == "#" else "done"


def _split_due(body: str) -> tuple[str, str | None]:
    """A task's text without its due date, and that date as written. A date within a sentence stays in the text."""
    for pattern in _DUE:
        if match := pattern.search(body):
            if _is_part_of_a_sentence(match):
                return body, match[1].strip()
            return f"{body[: match.start()]} {body[match.end() :]}".strip(), match[1].strip()
    return body, None


def _is_part_of_a_sentence(due: re.Match[str]) -> bool:
    """Whether the title would be left in pieces without these words, as in "the licence was due 7 May"."""
    if not re.match(r"(?i)due \w", due[0]):
        return False
    before, after = due.string[: due.start()], _title_without_fields(due.string[due.end() :])
    return bool(_VERB_BEFORE_DUE.search(before)) or any(map(str.isalpha, after.split()))


def _read_priority_mark(body: str) -> Priority:
    if match := _PRIORITY.search(body):
        return read_priority(match[1] or match[2] or match[3])
    match = _LETTER.search(body)
    return lettered(match[1] or match[2]) if match else UNMARKED
