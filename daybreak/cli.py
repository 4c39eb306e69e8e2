"""The `daybreak` command. A command's module is imported only when it runs, so help and cron ticks start quickly."""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_command

from agents import BUILT_IN
from agents.runner.console import app_of, new_app, run_app

# name: (module:attribute, what it is for)
COMMANDS = {
    "start": ("daybreak.commands.start:start", "Set everything up, and write the first edition."),
    "morning": ("daybreak.commands.morning:morning", "Run the configured agents, then the briefing."),
    **{name: ("agents.runner.loader:load_agent", summary) for name, summary in BUILT_IN.items()},
    "chat": ("agents.assistant:chat", "A conversation with the assistant."),
    "serve": ("daybreak.commands.serve:serve", "Read your morning and act on it in a browser."),
    "done": ("daybreak.commands.marks:done", "Mark a task or a mail as done."),
    "not-today": ("daybreak.commands.marks:not_today", "Put a task or a mail off until tomorrow."),
    "reply": ("daybreak.commands.marks:reply", "Draft a reply to a mail from a few words."),
    "rate": ("daybreak.commands.ratings:rate", "Ask for more or less of a story, or follow it."),
    "taste": ("daybreak.commands.ratings:taste", "See or reset what the digest has learnt."),
    "history": ("daybreak.commands.history:history", "List, search and show past runs."),
    "approve": ("daybreak.commands.history:approve", "Mark a run as good."),
    "reject": ("daybreak.commands.history:reject", "Mark a run as bad."),
    "forget": ("daybreak.commands.forget:forget", "Remove runs from the log, by age or agent."),
    "schedule": ("daybreak.commands.schedule:app", "Install, show or remove the schedule."),
    "catch-up": ("daybreak.commands.catch_up:catch_up", "Run whatever is due and has not run."),
    "status": ("daybreak.commands.schedule:status", "Each agent's last and next run, and what failed."),
    "doctor": ("daybreak.commands.doctor:doctor", "Check settings, inputs, server and models."),
    "model": ("daybreak.commands.model:app", "Add and list models."),
    "compare": ("daybreak.commands.compare:compare", "Measure models on this machine, side by side."),
    "new": ("daybreak.commands.morning:new", "Start an agent of your own."),
    "run": ("daybreak.commands.morning:run", "Run an agent of your own."),
}


class LazyCommands(TyperGroup):
    """A group that lists every command from `COMMANDS`, and imports only the one that is called."""

    def __init__(self, **attributes: Any) -> None:
        super().__init__(**attributes)
        for name, (_, summary) in COMMANDS.items():
            self.add_command(TyperCommand(name, short_help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            name = args[0]
            module, _, attribute = COMMANDS[name][0].partition(":")
            target = getattr(import_module(module), attribute)
            if not isinstance(target, typer.Typer):
                target = target(name).app() if attribute == "load_agent" else app_of(target, name)
            self.add_command(get_command(target), name)
        return super().resolve_command(ctx, args)


app = new_app(cls=LazyCommands, no_args_is_help=True)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"Daybreak {version('daybreak')}")
        raise typer.Exit


@app.callback()
def daybreak(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Personal agents on a local model, leaving dated files to read with your coffee.

    \b
    Examples:
      daybreak start
      daybreak briefing --tasks todo.txt --calendar work.ics
      daybreak research "Why is the sky blue?"
      daybreak ask "What is the notice period?" --documents lease.pdf
    """
    from daybreak.heartbeat import moved_from

    if old_home := moved_from():
        import_module("daybreak.commands.schedule").follow_move(old_home)


def main(args: list[str] | None = None) -> None:
    run_app(app, args, "daybreak")
