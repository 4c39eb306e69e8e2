"""The tool loop for a model that has tool calls of its own."""

from contextlib import suppress

from agents.ask import talk
from agents.ask.calls import take_step
from agents.ask.registry import TOOLS
from agents.ask.session import Session
from tools.model.errors import ModelError
from tools.model.provider import Message, Reply
from tools.model.tokens import clip

RESULT_TOKENS = 220
REPLY_TOKENS = 400
HISTORY_TOKENS = 700


def work(session: Session) -> str | None:
    """Run the tools that the model calls. Returns its last words, unchecked if any tool ran."""
    messages = opening(session)
    # After a tool's result, words must pass the whole evidence check, so only a reply without one streams.
    speaker = talk.Speaker(session) if talk.applies(session) else None
    with suppress(ModelError):
        while not session.out_of_steps:
            reply = next_turn(session, messages, None if session.steps else speaker)
            if not reply.calls:
                return reply.text if session.steps else speaker.finish() if speaker else None
            fresh = [call for call in reply.calls if not _was_made(session, call.name, call.arguments)]
            if not fresh:
                break  # It goes round in a circle.
            messages.append(Message("assistant", reply.text, fresh))
            for call in fresh:
                if not session.out_of_steps:
                    messages.append(Message("tool", clip(take_step(session, call).text, RESULT_TOKENS), [call]))
    return None


def opening(session: Session) -> list[Message]:
    history = session.conversation.messages(HISTORY_TOKENS)
    return [Message("system", talk.system_prompt(session)), *history, Message("user", session.request)]


def next_turn(session: Session, messages: list[Message], speaker: talk.Speaker | None = None) -> Reply:
    may_send = session.wants_web or session.run.interactive  # Otherwise the call would only be refused.
    tools = [tool.spec for tool in TOOLS.values() if tool.usable(session) and (may_send or not tool.sends(session))]
    return session.run.model.call_tools(messages, tools, max_tokens=REPLY_TOKENS, on_text=speaker and speaker.hear)


def _was_made(session: Session, name: str, arguments: object) -> bool:
    return any((step.call.name, step.call.arguments) == (name, arguments) for step in session.steps)
