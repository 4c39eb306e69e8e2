"""Facts that the user asked to have remembered. Only their own words keep or drop one; a model can only look."""

from agents.ask.commands import told_to_forget, told_to_remember
from agents.ask.result import ToolResult
from agents.ask.session import Session
from memory import chats
from memory.errors import DaybreakError
from tools.report.blocks import Bullets
from tools.text import plural

LONGEST_FACT = 500


def keep_or_drop(session: Session) -> ToolResult | None:
    """Carry out "remember that…" or "forget…"; None for any other request."""
    run, request = session.run, session.request
    if fact := told_to_remember(request):
        if len(fact) > LONGEST_FACT:
            raise DaybreakError(f"A fact may have {LONGEST_FACT} characters. Put longer text among your documents.")
        run.after_write(lambda: chats.add_fact(fact))
        return ToolResult("A rehearsal remembers nothing." if run.rehearsal else f"I will remember: “{fact}”")
    if (gone := told_to_forget(request, chats.facts())) is None:
        return None
    if run.rehearsal or not gone:
        return ToolResult("A rehearsal forgets nothing." if gone else "I have kept no such fact.")
    run.after_write(lambda: chats.remove_facts(gone))
    return ToolResult(f"I forgot {plural(len(gone), 'fact')}.", blocks=[Bullets(gone)])
