"""Org mode: headings with a TODO keyword, due on their DEADLINE and planned for their SCHEDULED day."""

import re
from collections.abc import Iterator

from tools.dates import TYPED_DATE, settle_order
from tools.personal.notes.markup import without_markup
from tools.personal.notes.outline import ORG_HEADING, Note
from tools.personal.tasks.places import with_headings
from tools.personal.tasks.priorities import UNMARKED, Priority, lettered, read_priority
from tools.personal.tasks.task import Plan, TaskFile
from tools.personal.tasks.vocabulary import KEYWORDS, is_on_hold, named_state, names_a_project
from tools.text import shorten

_KEYWORD_LINE = re.compile(r"^[ \t]*#\+(?:SEQ_|TYP_)?TODO:(.*)", re.IGNORECASE | re.MULTILINE)
_DEADLINE = re.compile(rf"\bDEADLINE:[ \t]*[<\[]?({TYPED_DATE}|[^>\]]*)")
_SCHEDULED = re.compile(rf"\bSCHEDULED:[ \t]*[<\[]?({TYPED_DATE})")
_PLANNING = re.compile(r"\s*(?:(?:DEADLINE|SCHEDULED|CLOSED):|<\d{4}-)")
_PLAIN_TIMESTAMP = re.compile(r"(?<!DEADLINE: )(?<!DEADLINE:)<(\d{4}-\d\d-\d\d)")
_REPEATER = re.compile(r"\+\d+[hdwmy]\b[^<>]{0,20}>")
_CATEGORY = re.compile(r"^#\+(?:CATEGORY|TITLE): *(.+)", re.IGNORECASE | re.MULTILINE)
_PRIORITY = re.compile(r"\[#([A-Za-z]|\d{1,2})\]")
_DEFAULT_PRIORITY = re.compile(r"^#\+(?i:PRIORITIES): +[A-Z] +[A-Z] +([A-Z])", re.MULTILINE)
_EXTRAS = re.compile(r" :[\w@#%:]+:$|\[\d*(?:%|/\d*)\]|(?:DEADLINE|SCHEDULED): ?<[^<>]*>|<\d{4}-[^<>]*>")


def read_org(note: Note, file: TaskFile) -> None:
    """Add the tasks of an Org file to `file`."""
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
                file.notes.append(
                    f"{file.name}, line {line}: “{shorten(heading, 60)}”{due} has no "
                    "keyword that the file declares, so it is not counted; add TODO, or a #+TODO: line"
                )
            continue
        mark = _PRIORITY.search(rest)
        priority = _priority_of_mark(mark[1].upper(), usual) if mark else UNMARKED
        title = without_markup(_EXTRAS.sub("", _PRIORITY.sub("", rest)))
        tags = heading.rpartition(" ")[2].split(":")[1:-1]
        plan = Plan(
            scheduled=_planned_day(planning, file) if state == "open" else None,
            repeats=bool(_REPEATER.search(planning)),
            hold="waiting" if any(map(is_on_hold, [keyword, *tags])) else "",
        )
        plan = with_headings(plan, note.parents_of(line - 1), file)
        file.add(line, title, deadline[1] if deadline else None, priority, state, plan)


def _planned_day(planning: str, file: TaskFile) -> str | None:
    """The day that a task is planned for, as written: its SCHEDULED day, else a timestamp that has not passed.

    Org's agenda carries a SCHEDULED task forward, but shows one with a plain timestamp only on its day.
    """
    if match := _SCHEDULED.search(planning):
        return match[1]
    match = _PLAIN_TIMESTAMP.search(planning)
    return match[1] if match and (_REPEATER.search(planning) or match[1] >= str(file.today())) else None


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
            yield index + 1, heading, " ".join([heading, *filter(_PLANNING.match, lines[index + 1 : end])])
