"""Adds and marks tasks, and remembers and forgets facts.

The home's own tasks.json is the only list that Daybreak writes. Only the user's own words keep or drop a fact.
"""

import json

from agents.ask.commands import states_a_fact, told_to_forget, told_to_remember
from agents.ask.session import Session, ToolResult
from agents.briefing.marking import Choice, Markable, mark, markables
from memory import chats
from memory.errors import DaybreakError
from tools.days import ANY_TIME, When, form_of, span_of
from tools.evidence.terms import share_in, terms
from tools.files import read_limited, write_atomic
from tools.judge.verdicts import chances, place_of
from tools.locks import held
from tools.report.blocks import Bullets
from tools.report.wording import long_date, quoted
from tools.tables import MAX_BYTES
from tools.text import decode, one_line, plural

MOST_OFFERED_ITEMS = 3
LEAST_CHANCE_OF_THE_SAME_ITEM = 0.2  # A small model is slow to say yes.
LONGEST_FACT_CHARACTERS = 500


def add_task(session: Session, title: str, words: str = "", when: When = ANY_TIME) -> ToolResult:
    """a new task or reminder put on their to-do list

    "title": what is to be done, in the user's words, without the day. "words": copy the user's words that say when it
    is due, or "" if there are none. "when": that day, such as tomorrow, friday, in 10 days or 3 may; else "any time".
    """
    title, turns, today = one_line(title), session.conversation.turns[-1:], session.run.today
    if set(terms(title)).isdisjoint(terms(" ".join([session.request, *(f"{t.request} {t.reply}" for t in turns)]))):
        raise DaybreakError("No task was added, since its title is not clear. Say what is to be done.")
    day = None
    if when != ANY_TIME:
        if not any(place_of(words, said)[1] for said in [session.request, *(turn.request for turn in turns)]):
            raise DaybreakError(f"No task was added, since no words of the request give “{when}” as its day.")
        day = span_of(form_of(words, today, ahead=True) or when, today, ahead=True).last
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


def mark_item(session: Session, title: str, choice: Choice = "done") -> ToolResult:
    """a task or mail that they have marked as done or ticked off, put off until tomorrow, or opened again

    "title": the user's words for the task or mail. "choice": done, not today, or undo to open it again.
    """
    run, said = session.run, " ".join(f"{turn.request} {turn.reply}" for turn in session.conversation.turns[-1:])
    if set(terms(title)).isdisjoint(terms(f"{session.request} {said}")):
        raise DaybreakError("Nothing was marked, since it is not clear what is meant. Name the task or the mail.")
    shares = {item: share_in(title, str(item)) for item in markables(run, choice)}
    best = max(shares.values(), default=0)
    nearest = [item for item, share in shares.items() if share == best > 0]
    meant = [item for item in nearest[:MOST_OFFERED_ITEMS] if is_meant(session, item)]
    if not meant:
        raise DaybreakError(f"Nothing was marked, since no task or mail is {quoted(title)}.")
    if meant[1:] or nearest[MOST_OFFERED_ITEMS:]:
        raise DaybreakError(f"Nothing was marked, since several fit: {'; '.join(map(str, nearest[:5]))}. Say which.")
    return ToolResult("A rehearsal marks nothing." if run.rehearsal else mark(run, meant[0], choice))


def is_meant(session: Session, item: Markable) -> bool:
    """Whether the model takes the request to name this task or mail."""
    listed = f"{item.title} ({item.detail})" if item.key.startswith("done:") else item.title
    asked = f'Request: "{session.request}"\nTo-do item: {listed}\n\nDo both name the same thing?'
    return chances(session.run.model, asked, {"yes": "", "no": ""})["yes"] >= LEAST_CHANCE_OF_THE_SAME_ITEM


def remember_or_forget(session: Session) -> ToolResult | None:
    """Carry out "remember that…" or "forget…". None for any other request, and where there is no such fact."""
    run = session.run
    if states_a_fact(session.request):
        return remember(session)
    if not (gone := told_to_forget(session.request, chats.facts())):
        if gone is not None:
            run.hint("Nothing was forgotten: no fact that I keep has those words.")
        return None
    if run.rehearsal:
        return ToolResult("A rehearsal forgets nothing.")
    run.after_write(lambda: chats.remove_facts(gone))
    return ToolResult(f"I forgot {plural(len(gone), 'fact')}.", blocks=[Bullets(gone)])


def remember(session: Session) -> ToolResult:
    """a fact kept for later, which is nothing that has to be done"""
    run, fact = session.run, told_to_remember(session.request)
    if len(fact) > LONGEST_FACT_CHARACTERS:
        advice = "Put longer text among your documents."
        raise DaybreakError(f"A fact may have {LONGEST_FACT_CHARACTERS} characters. {advice}")
    run.after_write(lambda: chats.add_fact(fact))
    return ToolResult("A rehearsal remembers nothing." if run.rehearsal else f"I will remember: “{fact}”")


def may_remember(session: Session) -> bool:
    """Whether the request has the user's own "remember", without which no fact is kept."""
    return bool(told_to_remember(session.request))
