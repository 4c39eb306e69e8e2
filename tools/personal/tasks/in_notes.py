"""Tasks in notes: Markdown checkboxes as Obsidian, Dataview, Kanban, TaskPaper and Logseq write them, and Org mode."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import lru_cache
from itertools import takewhile

from tools.dates import TYPED_DATE, DateOrder, settle_order
from tools.personal.notes.dated import split_day
from tools.personal.notes.markup import without_markup
from tools.personal.notes.outline import ORG_HEADING, Note, Part
from tools.personal.tasks.phrases import undated_repeat
from tools.personal.tasks.task import Hold, Plan, TaskFile
from tools.personal.tasks.vocabulary import (
    KEYWORDS,
    UNMARKED,
    Priority,
    is_on_hold,
    lettered,
    named_state,
    names_a_project,
    read_priority,
    without_tags,
)
from tools.text import shorten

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
_PRIORITY = re.compile(r"(?i)([🔺⏫🔼🔽⏬])|[\[(]priority ?::? ?([^\[\]()]{1,20})[\])]|@priority\((\w{1,20})\)")
_LETTER = re.compile(r"^\(([A-Z])\) |\[#([A-Z])\]")
_FIELDS = re.compile(
    rf"[⏳⌛🛫➕✅❌⏰] ?{_WIKI_DATE}(?: \d\d:\d\d)?|🔁[^{_SIGNS}#\[]*|[🆔⛔🏁] ?[\w-]+(?: ?, ?[\w-]+)*"
    r"|[\[(][\w -]{1,30}::(?:\[\[[^\[\]]*\]\]|[^\[\]()])*+[\])]|@\w{1,20}\([^()]*\)|@@\{[^{}]*\}| \^[\w-]+$"
    rf"|SCHEDULED: ?<[^<>]*>|(?<!\S)scheduled:: ?{_WIKI_DATE}"
)
_SCHEDULED = re.compile(
    rf"(?i)(?:[⏳⌛]|[\[(]scheduled ?::?|@scheduled\(|(?<!\S)scheduled::) ?{_WIKI_DATE}|SCHEDULED: ?<({TYPED_DATE})"
)
_STARTS = re.compile(rf"(?:🛫|[\[(]start ?::?|@(?:start|defer)\() ?{_WIKI_DATE}", re.IGNORECASE)
_REPEAT = re.compile(rf"(?:🔁|[\[(]repeat ?::?) ?([^{_SIGNS}#\[\]()^]*)|<\d{{4}}-[^<>]*\+\d[^<>]*>")
_KEY = re.compile(r"(?:🆔|[\[(]id ?::) ?([\w-]+)")
_NEEDS = re.compile(r"(?:⛔|[\[(]dependsOn ?::) ?([\w-]+(?: ?, ?[\w-]+)*)")
_PROJECT = re.compile(r"[\[(]project ?:: ?(?:\[\[)?([^\[\]()]+)|@project\(([^()]+)\)", re.IGNORECASE)
_TAG = re.compile(r"#(?!\d+\b)[\w/-]+")

_TASK_MARK = re.compile(rf"^(?:\[.?\]|{KEYWORDS}) ")

# Org mode
_KEYWORD_LINE = re.compile(r"^[ \t]*#\+(?:SEQ_|TYP_)?TODO:(.*)", re.IGNORECASE | re.MULTILINE)
_DEADLINE = re.compile(rf"\bDEADLINE:[ \t]*[<\[]?({TYPED_DATE}|[^>\]]*)")
_ORG_SCHEDULED = re.compile(rf"\bSCHEDULED:[ \t]*[<\[]?({TYPED_DATE})")
_ORG_PLANNING = re.compile(r"\s*(?:(?:DEADLINE|SCHEDULED|CLOSED):|<\d{4}-)")
_PLAIN_TIMESTAMP = re.compile(r"(?<!DEADLINE: )(?<!DEADLINE:)<(\d{4}-\d\d-\d\d)")
_REPEATER = re.compile(r"\+\d+[hdwmy]\b[^<>]{0,20}>")
_CATEGORY = re.compile(r"^#\+(?:CATEGORY|TITLE): *(.+)", re.IGNORECASE | re.MULTILINE)
_ORG_PRIORITY = re.compile(r"\[#([A-Za-z]|\d{1,2})\]")
_DEFAULT_PRIORITY = re.compile(r"^#\+(?i:PRIORITIES): +[A-Z] +[A-Z] +([A-Z])", re.MULTILINE)
_EXTRAS = re.compile(r" :[\w@#%:]+:$|\[\d*(?:%|/\d*)\]|(?:DEADLINE|SCHEDULED): ?<[^<>]*>|<\d{4}-[^<>]*>")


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
        plan = _read_plan(whole, state, file, is_due=bool(due)) if state in _OPEN else Plan()
        parents = note.parents_of(line - 1)
        if parents and (parent := parents[0]).is_bullet:
            plan = replace(plan, parent=titles.get(parent.start) or without_markup(parent.heading[:200]))
        plan = _with_headings(plan, parents, file)
        file.add(line, titles[line - 1], due, _read_priority_mark(body), "open" if state in _OPEN else state, plan)
    if required or is_board or "template::" in note.text:
        every = _task_lines(note.text.split("\n"), False, "")
        hidden = [whole for line, state, whole in every if state in _OPEN and line - 1 not in titles]
        file.uncounted += [_title_without_fields(_split_due(whole)[0]) for whole in hidden]


def _title_without_fields(body: str) -> str:
    words = without_markup(_FIELDS.sub(" ", _LETTER.sub("", _PRIORITY.sub(" ", body))))
    return without_tags(words, _TAG).rstrip(" ,—–-")


def _read_plan(body: str, state: str, file: TaskFile, *, is_due: bool) -> Plan:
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


def _with_headings(plan: Plan, parents: list[Part], file: TaskFile) -> Plan:
    """The plan with the section, project, day and hold that the headings and bullets above its task give it."""
    section, noted, hold = _read_headings(tuple(part.heading for part in parents), file.reader.date_order)
    project = plan.project or file.project or section
    return replace(plan, project=project, section=section, noted=noted, hold=plan.hold or hold)


@lru_cache(maxsize=256)
def _read_headings(above: tuple[str, ...], order: DateOrder | None) -> tuple[str, date | None, Hold]:
    """The section's name, the day of a heading that is only a date, and whether a heading puts its tasks on hold."""
    split = [split_day(without_markup(_TASK_MARK.sub("", heading[:200])), order) for heading in above]
    names = (name for name, _ in split if re.search(r"[^\W\d]", name))
    section = next((name for name in names if names_a_project(name) and not named_state(name)), "")
    noted = next((day for name, day in split if day and not name), None)
    return shorten(section, 60), noted, "waiting" if any(map(is_on_hold, above)) else ""


def read_org(note: Note, file: TaskFile) -> None:
    """Add the headings with a TODO keyword to `file`, due on their DEADLINE and planned for their SCHEDULED day."""
    text, keywords = note.text, _states_by_keyword(note.text)
    usual = match[1] if (match := _DEFAULT_PRIORITY.search(text)) else "B"
    file.order = settle_order(_DEADLINE.findall(text), file.reader.date_order)
    if (category := _CATEGORY.search(text)) and not file.day and names_a_project(category[1]):
        file.project = category[1]
    for line, heading, planning in _live_headings(text.split("\n")):
        keyword, _, rest = heading.partition(" ")
        deadline = _DEADLINE.search(planning)
        state = keywords.get(keyword)
        # Keywords may also be set in Emacs itself, where we can't see them. Org's agenda shows their dates anyway.
        if state is None and (deadline or "SCHEDULED:" in planning) and keyword.isupper():
            state = named_state(keyword)
        if state is None:
            is_usual = keyword in KEYWORDS.split("|") and named_state(keyword) == "open"
            if (deadline or is_usual) and "CLOSED:" not in planning:
                due = f" (due {deadline[1]})" if deadline else ""
                cause = "has no keyword that the file declares, so it is not counted; add TODO, or a #+TODO: line"
                file.notes.append(f"{file.name}, line {line}: “{shorten(heading, 60)}”{due} {cause}")
            continue
        mark = _ORG_PRIORITY.search(rest)
        priority = _priority_of_mark(mark[1].upper(), usual) if mark else UNMARKED
        title = without_markup(_EXTRAS.sub("", _ORG_PRIORITY.sub("", rest)))
        tags = heading.rpartition(" ")[2].split(":")[1:-1]
        planned, repeats = _ORG_SCHEDULED.search(planning), bool(_REPEATER.search(planning))
        # Org's agenda carries a SCHEDULED task forward, but shows one with a plain timestamp only on its day.
        if state == "open" and not planned and (stamp := _PLAIN_TIMESTAMP.search(planning)):
            planned = stamp if repeats or stamp[1] >= str(file.today()) else None
        is_held = any(map(is_on_hold, [keyword, *tags]))
        plan = Plan(scheduled=planned and planned[1], repeats=repeats, hold="waiting" if is_held else "")
        plan = _with_headings(plan, note.parents_of(line - 1), file)
        file.add(line, title, deadline[1] if deadline else None, priority, state, plan)


def _priority_of_mark(mark: str, usual: str) -> Priority:
    """The priority of a mark such as A or 1, where a task without a mark has the `usual` letter."""
    if mark.isdigit():
        return read_priority(mark)
    return lettered(mark) if mark < usual else Priority(UNMARKED.rank + ord(mark) - ord(usual), mark)


def _states_by_keyword(text: str) -> dict[str, str]:
    """The state of each keyword that the file declares. Those after the bar, or else the last, close a task."""
    keywords = {"TODO": "open", "DONE": "done"}
    for declared in _KEYWORD_LINE.findall(text):
        names = re.sub(r"\([^()]*\)", "", declared).replace("|", " | ").split()
        bar = names.index("|") if "|" in names else len(names) - 1
        keywords |= dict.fromkeys(names[:bar], "open")
        keywords |= {name: "cancelled" if named_state(name) == "cancelled" else "done" for name in names[bar:]}
    keywords.pop("|", None)
    return keywords


def _live_headings(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """The line number, text and timestamps of each heading outside commented and archived trees."""
    starts = [(index, match) for index, line in enumerate(lines) if (match := ORG_HEADING.match(line))]
    hidden_below = 0
    for (index, match), end in zip(starts, [index for index, _ in starts[1:]] + [len(lines)], strict=False):
        level, heading = len(match[1]), " ".join(match[2].split())
        if hidden_below and level > hidden_below:
            continue
        hidden_below = level if "COMMENT" in heading.split()[:2] or ":ARCHIVE:" in heading else 0
        if not hidden_below:
            yield index + 1, heading, " ".join([heading, *filter(_ORG_PLANNING.match, lines[index + 1 : end])])
