"""The chat's prompt: reads a line, has it answered, shows the answer."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress

from agents.ask.conversation import Conversation, Turn
from agents.ask.report import UNSOURCED, AskReport, answers
from agents.ask.session import Session, ToolResult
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
    """Prints a chat's turn as it happens: each tool call, any streamed talk, and then the answer."""

    def __init__(self, *, as_json: bool) -> None:
        self.as_json, self._streamed = as_json, False

    def show_call(self, line: str) -> None:
        if not self.as_json:
            self._end_streamed_line()
            print(f"\033[2m{line}\033[0m" if sys.stdout.isatty() else line, flush=True)

    def show_text(self, piece: str) -> None:
        if not self.as_json:
            print(printable(piece), end="", flush=True)
            self._streamed = True

    def show_outcome(self, outcome: Outcome) -> None:
        """Print a finished turn as JSON, or as text without what has been streamed already."""
        if self.as_json:
            print(json.dumps(outcome.data, ensure_ascii=False), flush=True)
            return
        *blocks, _footer = outcome.blocks
        if self._end_streamed_line():
            # Only the warnings, and whose words they were, are still to show.
            whose_words = Paragraph(Emphasis(UNSOURCED))
            blocks = [block for block in blocks if isinstance(block, Bullets) or block == whose_words]
        print(text.render(blocks) if blocks else "", flush=True)

    def _end_streamed_line(self) -> bool:
        streamed, self._streamed = self._streamed, False
        if streamed:
            print()
        return streamed


def converse(conversation: Conversation, screen: Screen, answer: Callable[[str, Conversation], Outcome]) -> int:
    """Answer each line of the input until it ends, and return the exit status.

    The status is 0 at a terminal. With piped input it is that of the last turn that had trouble.
    """
    status, typed = 0, sys.stdin.isatty()
    if typed and not screen.as_json:
        for turn in conversation.turns[-TURNS_SHOWN:]:
            print(f"> {shorten(turn.request, 200)}\n{shorten(turn.reply, 300)}\n")
        print("Daybreak is listening. /help lists what it can do.")
    for line in _input_lines("> " if typed else ""):
        if line.lower() in ("/exit", "/quit", "exit", "quit"):
            break
        if line == "/new":
            conversation = Conversation()
            complain("A new chat has begun.")
        elif line.startswith("/") and line[1:].isalpha():
            reply = {"/facts": _facts_listing, "/chats": chats_listing}.get(line, lambda: HELP)()
            (complain if screen.as_json else print)(reply)
        else:
            try:
                outcome = answer(line, conversation)
                screen.show_outcome(outcome)
                status = outcome.status or status
            except DaybreakError as error:
                complain(f"Error: {error}")
                status = error.status
            except KeyboardInterrupt:
                if not typed:
                    raise
                complain("\nStopped.")
    return 0 if typed else status


def _input_lines(prompt: str) -> Iterator[str]:
    if prompt:
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives `input` line editing and history.
    with suppress(EOFError):
        while True:
            if line := one_line(input(prompt)):
                yield line


def record_turn(session: Session, report: AskReport) -> None:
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
    """The stored conversation with that id or, given None, the one last used. Raises UsageError if there is none."""
    conversation = Conversation.resumed(chat or next((last.id for last in chats.recent(1)), 0))
    if not conversation.turns:
        wanted = f"chat {chat}" if chat else "chat"
        raise UsageError(f"There is no {wanted} to resume. `daybreak chat --list` shows them.")
    return conversation


def chats_listing() -> str:
    rows = []
    for chat in chats.recent(20):
        opening = shorten(Turn.model_validate_json(chat.first_turn).request, 60)
        rows.append([str(chat.id), chat.last_used[:10], plural(chat.turns, "turn"), opening])
    table = Table(["Chat", "Last used", "Length", "Began with"], rows)
    return text.render([table]).rstrip() if rows else "There are no chats yet."


def _facts_listing() -> str:
    return text.render([Bullets(chats.facts())]).rstrip() or "Nothing is remembered yet. Say “remember that …”."
