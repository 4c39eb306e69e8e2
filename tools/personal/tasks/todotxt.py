"""todo.txt: a task on each line."""

import re

from tools.dates import TYPED_DATE, settle_order
from tools.personal.tasks.phrases import undated_repeat
from tools.personal.tasks.task import Plan, TaskFile
from tools.personal.tasks.vocabulary import UNMARKED, is_on_hold, lettered, without_tags

_DAY = r"(?:\d{4}-\d\d-\d\d +)?"
_START = re.compile(rf"(?:[-*•] +)?(?P<done>x +)?{_DAY}{_DAY}(?:\((?P<letter>[A-Z])\) +)?{_DAY}")
_DUE = re.compile(rf"(?<!\S)due: ?({TYPED_DATE}|\S+)", re.IGNORECASE)
_PRIORITY = re.compile(r"(?<!\S)pri:([A-Za-z])(?!\S)")
_FIELD = re.compile(r"(?<!\S)(?!mailto:|tel:|re:)[a-z][a-z_-]*:(?!//)[^\s:]+(?!\S)")
_TAG = re.compile(r"[+@][^\W\d]\S*")
TODOTXT_SIGNS = re.compile(r"^\([A-Z]\) |^x \d{4}-\d\d-\d\d | due:\d", re.MULTILINE)


def read_todotxt(text: str, file: TaskFile) -> None:
    file.order = settle_order(_DUE.findall(text), file.reader.date_order)
    for number, raw in enumerate(text.split("\n"), start=1):
        line = " ".join(raw.split())
        start = _START.match(line)
        if not start or not re.search(r"\w", line) or line.startswith(("# ", "## ", "//", "```")):
            continue
        body = line[start.end() :]
        due, letter = _DUE.search(body), _PRIORITY.search(body)
        letter_text = start["letter"] or (letter[1] if letter else "")
        title = without_tags(_FIELD.sub("", _DUE.sub("", body)), _TAG) or body
        priority, state = lettered(letter_text) if letter_text else UNMARKED, "done" if start["done"] else "open"
        file.add(number, title, due[1] if due else None, priority, state, _read_plan(body, file, is_due=bool(due)))


def _read_plan(body: str, file: TaskFile, *, is_due: bool) -> Plan:
    # `t:` is the day from which a task shows. For a repeat without a due date, that is the day it comes round.
    fields = dict(field.split(":") for field in _FIELD.findall(body))
    tags, repeat, starts = _TAG.findall(body), fields.get("rec", "").lstrip("+"), fields.get("t")
    rule = {"d": "day", "b": "weekday"}.get(repeat.removeprefix("1"), "")
    return Plan(
        project=", ".join(tag[1:] for tag in tags if tag[0] == "+"),
        scheduled=(starts or undated_repeat(rule, file)) if repeat and not is_due else None,
        starts=starts,
        repeats=bool(repeat),
        hold="hidden" if fields.get("h") == "1" else "waiting" if any(map(is_on_hold, tags)) else "",
    )
