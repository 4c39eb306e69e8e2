"""From a request to the results that answer it."""

from contextlib import suppress

from agents.ask import guided, native
from agents.ask.conversation import Turn
from agents.ask.report import AskReport
from agents.ask.result import ToolResult
from agents.ask.session import MOST_STEPS, Session
from memory import chats
from tools.evidence.claims import is_supported
from tools.evidence.passages import ANSWER_WORDS, word_count
from tools.model.errors import ModelError
from tools.report import text
from tools.run import Run


def use_tools(session: Session) -> ToolResult | None:
    """Let the model work. Returns its own words, where they passed their check."""
    model = session.run.model
    words = native.work(session) if model.has_tools else None
    only_errors = all(step.result is None and not step.refused for step in session.steps)
    # A model that answers from memory, or can't get any call right, is led to a source.
    if only_errors and (session.steps or not words):
        words = guided.work(session)
    elif words and session.steps:
        evidence = "\n".join(step.text for step in session.steps if step.result and step.result.answer)
        passed = (
            bool(evidence)
            and word_count(words) <= ANSWER_WORDS
            and is_supported(words, f"{session.request}\n{evidence}", model)
        )
        # The request may lend its wording, but no claim may rest on it alone.
        passed = passed and not is_supported(words, session.request, model)
        model.count(kept=passed)
        words = words if passed else None
    if session.out_of_steps:
        session.run.hint(f"The assistant takes {MOST_STEPS} steps at most; this is the best answer so far.")
    return ToolResult(words) if words else None


def choose_tool(run: Run, request: str) -> str | None:
    """The tool that a model with tool calls takes first, or None for none. No tool is run."""
    session = Session(run, request, web_option=True)
    with suppress(ModelError):
        return next((call.name for call in native.next_turn(session, native.opening(session)).calls), None)
    return None


def remember_turn(session: Session, report: AskReport) -> None:
    """Add the turn to the conversation, and keep it once its run is logged."""
    conversation, results = session.conversation, session.results
    earlier = conversation.turns[-1].question if conversation.turns else ""
    turn = Turn(
        request=session.request,
        question=session.question or earlier,
        reply=text.render(session.results[-1].blocks).strip()
        if results and results[-1].brief
        else report.answer or "Not found.",
        numbers=results[-1].numbers if results else [],
        outside=conversation.outside,
        private=conversation.private,
    )
    conversation.turns.append(turn)
    chat = conversation.id = conversation.id or session.run.id
    session.run.after_write(lambda: chats.add_turn(chat, session.run.id, turn.model_dump_json()))
