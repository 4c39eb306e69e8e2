"""Tasks in JSON or JSON Lines: tasks.json, and the exports of Taskwarrior, Google Tasks, To Do, Todoist and Trello."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

from memory.errors import DaybreakError
from tools.personal.tasks import records
from tools.personal.tasks import vocabulary as words
from tools.personal.tasks.records import Record, due_columns, first_column, record_title
from tools.personal.tasks.task import TaskFile
from tools.tables import column_name

_LIST_KEYS = ("tasks", "todos", "todo", "items", "cards", "reminders", "value", "results", "data")
_SUBTASK_KEYS = ("subtasks", "children", "tasks")
# Strings are matched so that they are skipped. The rest is what people leave in JSON that they type or paste.
_NOT_JSON = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|(//[^\n]*|(?m:^```\w*)|/\*(?s:.*?)(?:\*/|\Z)|,(?=\s*+[\]}]))')
_STRING_BRACE_OR_BREAK = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\n]')
_EMPTY_LIST = re.compile(rf'(?i)^\s*+(\[\s*+\]|\{{\s*+\}})|"({"|".join(_LIST_KEYS)})"\s*+:\s*+\[\s*+\]|"tasks#')
_key_name = lru_cache(maxsize=1024)(column_name)

Found = tuple[int, Record | None, str]  # line, the record (None if it has no title), the state its list implies


class _ObjectWithLine(dict[str, Any]):
    def __init__(self, lines: Iterator[int], fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.line = next(lines)  # of its opening brace


def read_json(text: str, file: TaskFile) -> None:
    """Add the tasks of a JSON or JSON Lines text to `file`. Raises DaybreakError if it holds no list."""
    try:
        found = list(_tasks_in(_parse_leniently(text, file), 1, "open", in_list=True))
    except RecursionError:
        raise DaybreakError("it is nested too deeply to be a task list") from None
    records.settle_spellings(file, [record for _, record, _ in found if record])
    for line, record, state in found:
        if record is None:
            file.refuse(line, "", 'an entry has no "title"')
        elif plain := records.plain_record(record, file):
            records.add_record(file, line, plain, state)
    if not found and not file.problems and not _EMPTY_LIST.search(text):
        raise DaybreakError('it holds no tasks; write them as [{"title": "…", "due": "YYYY-MM-DD"}]')


def is_task_json(text: str) -> bool:
    """Whether JSON that lies in a folder has a field that only tasks have."""
    keys = {_key_name(key) for key in re.findall(r'"([^"\n]{1,30})"\s*:', text)}
    has_detail = first_column(keys, words.DUE_COLUMNS) or {"status", "priority"} <= keys or {"uuid", "entry"} <= keys
    return "tasks#task" in text or bool(has_detail and first_column(keys, words.TITLE_COLUMNS))


def _parse_leniently(text: str, file: TaskFile) -> object:
    """The value of JSON that may have comments and trailing commas, or the list of objects in JSON Lines."""
    text = _NOT_JSON.sub(lambda match: re.sub(r"[^\n]", " ", match[1]) if match[1] else match[0], text)
    if not text.strip():
        raise DaybreakError("it is empty; an empty list is written []")
    try:
        return _decode_with_lines(text, 1)
    except json.JSONDecodeError as error:
        lines = [(number, line.strip().rstrip(",")) for number, line in enumerate(text.split("\n"), 1)]
        entries = [(number, line) for number, line in lines if line not in ("", "[", "]")]
        # With an object on each line, a broken line spoils no other.
        if sum(line[0] + line[-1] == "{}" for _, line in entries) * 2 < max(len(entries), 2):
            raise DaybreakError(f"it is not valid JSON at line {error.lineno} ({error.msg}); mend that line") from None
    objects = []
    for number, line in entries:
        try:
            objects.append(_decode_with_lines(line, number))
        except json.JSONDecodeError as error:
            file.refuse(number, line, f"not valid JSON ({error.msg})")
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        file.refuse(entries[-1][0], "", "the list is never closed, so the file may be cut short")
    return objects


def _decode_with_lines(text: str, first_line: int) -> object:
    with_line = partial(_ObjectWithLine, _object_lines(text, first_line))
    return json.loads(text, strict=False, parse_int=lambda digits: int(digits[:30]), object_hook=with_line)


def _object_lines(text: str, line: int) -> Iterator[int]:
    """The line on which each JSON object opens, in the order in which they close, as `json` finishes them."""
    opened = []
    for match in _STRING_BRACE_OR_BREAK.finditer(text):
        if match[0] == "{":
            opened.append(line)
        elif match[0] == "}":
            yield opened.pop()
        else:
            line += match[0].count("\n")


def _tasks_in(node: object, line: int, state: str, *, in_list: bool) -> Iterator[Found]:
    """The tasks in `node`, however they are wrapped. `in_list` is set where an entry can only be a task."""
    if isinstance(node, list):
        for entry in node:
            if isinstance(entry, str) and in_list:
                yield line, {"title": entry}, state
            elif isinstance(entry, _ObjectWithLine):
                yield from (found := list(_tasks_in_object(entry, state)))
                is_untitled = in_list and entry and not found and entry.get("kind") != "tasks#taskList"
                if is_untitled and not any(_key_name(key) in _LIST_KEYS for key in entry):  # An empty list is no fault.
                    yield entry.line, None, state
            elif isinstance(entry, list):
                yield from _tasks_in(entry, line, state, in_list=False)
            elif in_list and entry is not None:
                yield line, None, state
    elif isinstance(node, _ObjectWithLine):
        yield from _tasks_in_object(node, state)


def _tasks_in_object(node: _ObjectWithLine, state: str) -> Iterator[Found]:
    """The object as a task with its subtasks or, if it is a wrapper, the tasks in its lists."""
    record = {_key_name(key): value for key, value in node.items()}
    lists = [key for key in _LIST_KEYS if isinstance(record.get(key), list | dict)]
    has_state = due_columns(tuple(record)) or first_column(record, words.STATUS_COLUMNS)
    is_titled = any(isinstance(record.get(name), str | int | float) for name in words.TITLE_COLUMNS)
    if is_titled and (has_state or not lists) and record.get("kind") != "tasks#taskList":
        is_blank = not record_title(record).strip() and record.get("kind") != "tasks#task" and not has_state
        yield node.line, None if is_blank and len(record) > 1 else record, state
        for key in _SUBTASK_KEYS:
            if isinstance(record.get(key), list):
                inherited = words.read_state(record.get("status") or record.get("done") or record.get("completed"))
                yield from _tasks_in(record[key], node.line, inherited or state, in_list=True)
        return
    if record.get("kind") == "tasks#taskList":
        for line, task, implied_state in _tasks_in(record.get("items"), node.line, state, in_list=True):
            yield line, task and {**task, "project": record.get("title")}, implied_state
        return
    # Beside a list of tasks stand labels and projects, which have names too.
    for key in [key for key in record if key in lists or words.named_state(key)] if lists else record:
        implied = words.named_state(key)
        yield from _tasks_in(record[key], node.line, implied or state, in_list=key in lists or implied is not None)
