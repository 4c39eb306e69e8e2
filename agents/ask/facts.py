"""Facts that the user asked to have remembered. Only their own words keep or drop one."""

from agents.ask.commands import states_a_fact, told_to_forget, told_to_remember
from agents.ask.result import ToolResult
from agents.ask.session import Session
from memory import chats
from memory.errors import DaybreakError
from tools.report.blocks import Bullets
from tools.text import plural

LONGEST_FACT_CHARACTERS = 500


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
        raise DaybreakError(
            f"A fact may have {LONGEST_FACT_CHARACTERS} characters. Put longer text among your documents."
        )
    run.after_write(lambda: chats.add_fact(fact))
    return ToolResult("A rehearsal remembers nothing." if run.rehearsal else f"I will remember: “{fact}”")


def may_remember(session: Session) -> bool:
    """Whether the request has the user's own "remember", without which no fact is kept."""
    return bool(told_to_remember(session.request))
