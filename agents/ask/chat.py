"""The chat's prompt: reads a line, has it answered, shows the answer."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress

from agents.ask.conversation import Conversation, Turn
from agents.ask.report import UNSOURCED, AskReport, answers
from agents.ask.result import ToolResult
from agents.ask.session import Session
from agents.runner.console import complain
from agents.runner.execution import Outcome
from memory import chats
from memory.errors import DaybreakError, UsageError
from tools.report import text
from tools.report.blocks import Bullets, Emphasis, Paragraph, Table
from tools.text import one_line, plural, printable, shorten

TURNS_SHOWN = 3
HELP = """Ask about your documents, tasks, files, sums, share prices or the web; or say "brief me", "research X",
"draft a post on Y", "remember that ..." or "forget ...".
  /new    start afresh      /facts  what is remembered
  /chats  earlier chats     /exit   leave (or Ctrl-D)"""


class Screen:
    """Shows a turn as it happens."""

    def __init__(self, *, as_json: bool) -> None:
        self.as_json, self._streamed = as_json, False

    def call(self, line: str) -> None:
        if not self.as_json:
            self._end_line()
            print(f"\033[2m{line}\033[0m" if sys.stdout.isatty() else line, flush=True)

    def text(self, piece: str) -> None:
        if not self.as_json:
            print(printable(piece), end="", flush=True)
            self._streamed = True

    def outcome(self, outcome: Outcome) -> None:
        if self.as_json:
            print(json.dumps(outcome.data, ensure_ascii=False), flush=True)
            return
        *blocks, _footer = outcome.blocks
        if self._end_line():
            # Only the warnings, and whose words they were, are still to show.
            blocks = [
                block for block in blocks if isinstance(block, Bullets) or block == Paragraph(Emphasis(UNSOURCED))
            ]
        print(text.render(blocks) if blocks else "", flush=True)

    def _end_line(self) -> bool:
        streamed, self._streamed = self._streamed, False
        if streamed:
            print()
        return streamed


def converse(conversation: Conversation, screen: Screen, answer: Callable[[str, Conversation], Outcome]) -> int:
    """Until the input ends. Returns the exit status: piped in, that of the last turn in trouble; typed, 0."""
    status, typed = 0, sys.stdin.isatty()
    if typed and not screen.as_json:
        for turn in conversation.turns[-TURNS_SHOWN:]:
            print(f"> {shorten(turn.request, 200)}\n{shorten(turn.reply, 300)}\n")
        print("Daybreak is listening. /help lists what it can do.")
    for line in _lines("> " if typed else ""):
        if line.lower() in ("/exit", "/quit", "exit", "quit"):
            break
        if line == "/new":
            conversation = Conversation()
            complain("A new chat has begun.")
        elif line.startswith("/") and line[1:].isalpha():
            (complain if screen.as_json else print)({"/facts": _facts, "/chats": listing}.get(line, lambda: HELP)())
        else:
            try:
                outcome = answer(line, conversation)
                screen.outcome(outcome)
                status = outcome.status or status
            except DaybreakError as error:
                complain(f"Error: {error}")
                status = error.status
            except KeyboardInterrupt:
                if not typed:
                    raise
                complain("\nStopped.")
    return 0 if typed else status


def _lines(prompt: str) -> Iterator[str]:
    if prompt:
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives `input` line editing and history.
    with suppress(EOFError):
        while True:
            if line := one_line(input(prompt)):
                yield line


def remember_turn(session: Session, report: AskReport) -> None:
    """Add the turn to the conversation, and keep it once its run is logged."""
    conversation = session.conversation
    last = told[-1] if (told := answers(session)) else ToolResult(report.answer)
    turn = Turn(
        request=session.request,
        question=session.question,
        reply=last.in_full,
        told=report.unsourced,
        outside=conversation.outside,
        private=conversation.private,
    )
    conversation.turns.append(turn)
    chat = conversation.id = conversation.id or session.run.id
    session.run.after_write(lambda: chats.add_turn(chat, session.run.id, turn.model_dump_json()))


def resume(chat: int | None) -> Conversation:
    """That chat, or the one last used."""
    conversation = Conversation.resumed(chat or next((last.id for last in chats.recent(1)), 0))
    if not conversation.turns:
        raise UsageError(
            f"There is no {f'chat {chat}' if chat else 'chat'} to resume. `daybreak chat --list` shows them."
        )
    return conversation


def listing() -> str:
    rows = [
        [
            str(chat.id),
            chat.last_used[:10],
            plural(chat.turns, "turn"),
            shorten(Turn.model_validate_json(chat.first_turn).request, 60),
        ]
        for chat in chats.recent(20)
    ]
    return (
        text.render([Table(["Chat", "Last used", "Length", "Began with"], rows)]).rstrip()
        if rows
        else "There are no chats yet."
    )


def _facts() -> str:
    return text.render([Bullets(chats.facts())]).rstrip() or "Nothing is remembered yet. Say “remember that …”."
