"""The assistant: `ask` answers one request with tools and your documents, and `chat` holds a conversation."""

import sys
from datetime import date
from pathlib import Path
from typing import Annotated, Any

if not __package__:  # Run as a script, it uses the packages beside it, whatever is installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from agents.runner.script_guard import guard_script

    guard_script("ask")

import typer

from agents.ask import consent, loop
from agents.ask.chat import Screen, chats_listing, converse, record_turn, resume
from agents.ask.commands import Route, route
from agents.ask.conversation import Conversation
from agents.ask.declaration import DECLARATION
from agents.ask.report import AskReport, write_report
from agents.ask.session import Session, ToolCall, ToolResult
from agents.ask.toolbox.keeping import remember_or_forget
from agents.runner.agent import Agent, DateOption, JsonOption, NoModelOption, parse_day
from agents.runner.catalog import declaration
from agents.runner.console import app_of, run_app
from agents.runner.execution import Outcome
from agents.runner.loader import load_agent
from memory.errors import DaybreakError, UsageError
from tools.files import typed_path
from tools.run import Run
from tools.text import one_line

LONGEST_REQUEST_CHARACTERS = 2000

Question = Annotated[str, typer.Argument(metavar="QUESTION")]
Documents = Annotated[
    list[str] | None,
    typer.Option(metavar="PATH", help="A file or folder to answer from. Nothing is sent to the web. Repeatable."),
]
ChatId = Annotated[int | None, typer.Option("--chat", min=1, max=2**53, metavar="ID", help="Go on with that chat.")]
Web = Annotated[bool, typer.Option("--web", help="Search the web without asking first.")]


def ask(run: Run, question: Question, documents: Documents = None, web: Web = False) -> AskReport:
    """Answer from your documents, notes, tables, tasks and calendar, or with a tool.

    \b
    Examples:
      daybreak ask "How much notice does my lease require?" --documents ~/papers
      daybreak ask "which invoices havent been paid"
      daybreak ask "add a task to call the plumber on friday"
    """
    request = usable_request(question)
    return answer(Session(run, request, named_documents=_document_paths(documents, web), web_option=web))


def answer(session: Session) -> AskReport:
    said = remember_or_forget(session)
    if not said and not session.offline and (job := route(session.request)):
        said = _run_other_agent(session, job)
    if not said:
        loop.use_tools(session)
    return write_report(session, said)


def _run_other_agent(session: Session, job: Route) -> ToolResult:
    """Run another agent. Its report is shown, but only a researched answer enters the conversation."""
    run = session.run
    if job.options:  # The others fetch only what the settings name.
        given = {name: value for name, value in job.options.items() if value}
        consent.require_for_sending(session, str(ToolCall(job.agent, given)), session.request)
    session.show(f"daybreak {job.agent}")
    outcome = load_agent(job.agent).run(run.today if run.rehearsal else None, run.model.off, **job.options)
    for warning in outcome.warnings:
        run.warn(warning)
    found = outcome.data.get("answer")
    session.conversation.outside |= bool(found)
    place = f"The {job.agent} is in {outcome.file}." if outcome.file else f"The {job.agent} had nothing new to write."
    return ToolResult(f"{found} {place}" if found else place, blocks=outcome.report.blocks(), brief=place)


def chat(
    documents: Documents = None,
    web: Web = False,
    last: Annotated[bool, typer.Option("--resume", help="Go on with the chat last used.")] = False,
    number: ChatId = None,
    list_chats: Annotated[bool, typer.Option("--list", help="List earlier chats.")] = False,
    day: DateOption = None,
    no_model: NoModelOption = False,
    as_json: JsonOption = False,
) -> None:
    """A conversation with the assistant. Each turn is a logged run; with --json, a line of JSON.

    \b
    Examples:
      daybreak chat --documents ~/papers
      daybreak chat --resume
    """
    if list_chats:
        print(chats_listing())
        return
    paths, rehearsed, screen = _document_paths(documents, web), parse_day(day), Screen(as_json=as_json)

    def take_turn(line: str, conversation: Conversation) -> Outcome:
        shown = {"on_call": screen.show_call, "on_text": screen.show_text}
        return chat_turn(line, conversation, rehearsed, no_model, named_documents=paths, web_option=web, **shown)

    raise typer.Exit(converse(resume(number) if last or number else Conversation(), screen, take_turn))


def chat_turn(
    line: str, conversation: Conversation, day: date | None = None, no_model: bool = False, **options: Any
) -> Outcome:
    """Answer one line of a chat, as a logged run. The options are those of `Session`."""

    def turn(run: Run, question: str) -> AskReport:
        session = Session(run, usable_request(question), conversation, **options)
        report = answer(session)
        record_turn(session, report)
        return report

    return Agent(declaration("chat"), turn).run(day, no_model, question=line)


def usable_request(text: str) -> str:
    if not (request := one_line(text)):
        raise UsageError('The question is empty. Put it in quotes: daybreak ask "What is 15% of 240?"')
    if len(request) > LONGEST_REQUEST_CHARACTERS:
        advice = "Pass longer text with --documents."
        raise UsageError(f"A request may have {LONGEST_REQUEST_CHARACTERS:,} characters. {advice}")
    return request


def _document_paths(named: list[str] | None, web: bool) -> list[Path]:
    if named and web:
        raise UsageError("With --documents, nothing is sent to the web. Leave out either that or --web.")
    if not all(name.strip() for name in named or []):
        raise UsageError("--documents is empty. Name a file or a folder.")
    paths = [typed_path(name).absolute() for name in named or []]
    for path in paths:
        if not path.exists():
            raise DaybreakError(f"{path} does not exist. Check the path after --documents.")
    return paths


AGENT = Agent(DECLARATION, ask)

if __name__ == "__main__":
    command = sys.argv.pop(1) if sys.argv[1:2] in (["ask"], ["chat"]) else "ask"
    run_app(app_of(chat, "chat") if command == "chat" else AGENT.app())
