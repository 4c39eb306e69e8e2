"""Adds a task to the home's own tasks.json, the only list that Daybreak writes."""

import json

from agents.ask.result import ToolResult
from agents.ask.session import Session
from agents.ask.toolbox.days import ANY_TIME, When, span_of
from memory.errors import DaybreakError
from tools.evidence.terms import terms
from tools.files import read_limited, write_atomic
from tools.locks import held
from tools.report.wording import long_date
from tools.tables import MAX_BYTES
from tools.text import decode, one_line


def add_task(session: Session, title: str, words: str = "", when: When = ANY_TIME) -> ToolResult:
    """a new task or reminder added

    "title": what is to be done, in the user's words, without the day. "words": copy the words of the request that name
    the day, or "" if there are none. "when": those words in plain English; without them, "any time".
    """
    title, turns = one_line(title), session.conversation.turns
    said = " ".join([session.request, *(f"{turn.request} {turn.reply}" for turn in turns[-1:])])
    if set(terms(title)).isdisjoint(terms(said)):
        raise DaybreakError("No task was added, since its title is not clear. Say what is to be done.")
    day = span_of(when, session.run.today, ahead=True).last if when != ANY_TIME else None
    task = {"title": title[0].upper() + title[1:]} | ({"due": day.isoformat()} if day else {})
    file = session.run.settings.path("tasks.json")
    with held("tasks", 10, DaybreakError(f"{file} is being written by another run. Try again.")):
        text = decode(read_limited(file, MAX_BYTES)) if file.exists() else ""
        try:
            kept = json.loads(text) if text.strip() else []
            (kept["tasks"] if isinstance(kept, dict) else kept).append(task)
        except (ValueError, LookupError, AttributeError, RecursionError):
            raise DaybreakError(
                f"The task was not added, since {file} is not plain JSON, and rewriting it could lose something. "
                "Take out its comments and stray commas, or add the task by hand."
            ) from None
        write_atomic(file, json.dumps(kept, indent=2, ensure_ascii=False) + "\n")
    return ToolResult(f"Added “{task['title']}” to {file.name}, {f'due {long_date(day)}' if day else 'with no date'}.")
