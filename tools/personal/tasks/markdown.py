"""Markdown checkboxes, with the dates and priorities of Obsidian Tasks, Dataview, Kanban, TaskPaper and Logseq."""

import re
from collections.abc import Iterator

from tools.dates import TYPED_DATE, settle_order
from tools.personal.tasks.priorities import UNMARKED, Priority, lettered, read_priority
from tools.personal.tasks.task import TaskFile
from tools.personal.tasks.titles import without_markup, without_tags
from tools.personal.tasks.vocabulary import named_state

CHECKBOX = re.compile(r"^[ \t>]*+(?:(?:[-*+•]|\d{1,9}[.)])[ \t]*+\[(.?)\]|\[([ xX])\])(?![(\[:])(.*)", re.MULTILINE)
_LOGSEQ = re.compile(r"\s*+- (TODO|DOING|NOW|LATER|WAITING|DONE|CANCELL?ED) (.*)")
_FENCE = re.compile(r"[ \t>]*+(`{3,}(?!.*`)|~{3,})")
_COMMENT = re.compile(r"<!--.{0,5000}?-->|%%.{0,5000}?%%", re.DOTALL)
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
        r"@\{([^{}]{0,60})\}",
        rf"\(@({TYPED_DATE})[ \d:]{{0,6}}\)",
        rf"\(?\b(?:due|deadline)(?: date| on| by)?(?:::?|=)? ?<?{_WIKI_DATE}(?: \w{{2,3}}[^<>]{{0,20}}>|>)?\)?",
        rf"\(?\bdue:? ((?:{_MONTH} \d\d?|\d\d?(?:st|nd|rd|th)? {_MONTH})(?:st|nd|rd|th)?|\d\d?/\d\d?)\b\)?",
        # What follows these marks is meant as a date even where it isn't one, and is then named.
        rf"(?<=\S) (?:[📅📆🗓]|due::?) ?(?=\d|{_MONTH}|{_DAY_WORD})([^{_SIGNS}#\[]{{1,40}})",
        r"(?<!\S)due:(?::\s?)?([^\s:]+)",
    )
)
_PRIORITY = re.compile(
    r"([🔺⏫🔼🔽⏬])|[\[(]priority ?::? ?([^\[\]()]{1,20})[\])]|@priority\((\w{1,20})\)", re.IGNORECASE
)
_LETTER = re.compile(r"^\(([A-Z])\) |\[#([A-Z])\]")
_FIELDS = re.compile(
    rf"[⏳⌛🛫➕✅❌⏰] ?{_WIKI_DATE}(?: \d\d:\d\d)?|🔁[^{_SIGNS}#\[]*|[🆔⛔🏁] ?[\w,-]+"
    r"|[\[(][\w -]{1,30}::(?:\[\[[^\[\]]*\]\]|[^\[\]()])*+[\])]|@\w{1,20}\([^()]*\)|@@\{[^{}]*\}| \^[\w-]+$"
)
_TAG = re.compile(r"#(?!\d+\b)[\w/-]+")


def read_markdown(text: str, file: TaskFile) -> None:
    items = [(line, state, *_split_due(body)) for line, state, body in _items(text)]
    file.order = settle_order([due for *_, due in items], file.reader.date_order)
    for line, state, body, due in items:
        words = without_markup(_FIELDS.sub(" ", _LETTER.sub("", _PRIORITY.sub(" ", body))))
        file.add(line, without_tags(words, _TAG).rstrip(" ,—–-"), due, _priority(body), state)


def _items(text: str) -> Iterator[tuple[int, str, str]]:
    """Line, state and text of each task outside code blocks and comments."""
    lines = _COMMENT.sub(lambda match: "\n" * match[0].count("\n"), _INVISIBLE.sub("", text)).split("\n")
    fence = ""
    for index, line in enumerate(lines):
        if marker := _FENCE.match(line):
            fence = "" if fence and marker[1].startswith(fence) else fence or marker[1]
        elif fence:
            continue
        elif box := CHECKBOX.match(line):
            state = {"x": "done", "✓": "done", "✔": "done", "-": "cancelled"}.get((box[1] or box[2] or "").lower())
            yield index + 1, state or "open", " ".join(box[3].split())
        elif item := _LOGSEQ.match(line):
            below = [extra for extra in lines[index + 1 : index + 3] if extra.lstrip().startswith(("DEADL", "SCHED"))]
            deadline = [extra for extra in below if "DEADLINE" in extra and lines[index + 1] in below]
            yield index + 1, named_state(item[1]) or "open", " ".join(" ".join([item[2], *deadline]).split())


def _split_due(body: str) -> tuple[str, str | None]:
    for pattern in _DUE:
        if match := pattern.search(body):
            return f"{body[: match.start()]} {body[match.end() :]}".strip(), match[1].strip()
    return body, None


def _priority(body: str) -> Priority:
    if match := _PRIORITY.search(body):
        return read_priority(match[1] or match[2] or match[3])
    match = _LETTER.search(body)
    return lettered(match[1] or match[2]) if match else UNMARKED
