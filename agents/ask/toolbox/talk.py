"""Ordinary talk. The model sees no source here, and its words are marked as its own."""

from agents.ask.result import ToolResult
from agents.ask.session import Session
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens
from tools.report.blocks import Block, Paragraph

HISTORY_TOKENS = 900


def talk(session: Session) -> ToolResult:
    """small talk, proofreading or an explanation of a general idea

    Never for anything about the user's own affairs.
    """
    model = session.run.model
    text = prompt(__file__, "talk", messages=session.conversation.messages(HISTORY_TOKENS), request=session.request)
    reply = model.ask(
        text,
        system=prompt(__file__, "talker", today=f"{session.run.today:%A, %d %B %Y}"),
        max_tokens=3 * model.budget.reply + estimate_tokens(session.request),  # Proofreading gives the text back.
        stop=["\nUser:"],
        on_text=session.on_text,
    )
    first, *rest = [line for line in reply.splitlines() if line.strip()] or [""]
    blocks: list[Block] = list(map(Paragraph, rest))
    return ToolResult(reply or None, blocks=blocks, brief=first or None, unsourced=True)
