"""The commands `daybreak new` and `daybreak run`, which start and run an agent of the user's own."""

import re
from pathlib import Path
from typing import Annotated

import typer

from agents.runner.agent import DateOption, JsonOption, NoModelOption
from agents.runner.catalog import declaration
from agents.runner.loader import load_agent
from daybreak.cli import COMMANDS
from memory import outputs
from memory.errors import UsageError
from memory.home import home
from tools.files import write_atomic

TEMPLATE = Path(__file__).parents[1] / "setup" / "agent.py.txt"


def new(name: Annotated[str, typer.Argument(help="Letters, digits, - and _.")]) -> None:
    """Write a short working agent into the home, for you to change.

    \b
    Example:
      daybreak new journal && daybreak run journal
    """
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,39}", name):
        raise UsageError(f"{name!r} can't name an agent. Use up to 40 letters, digits, - and _, a letter first.")
    if name.lower() in (*COMMANDS, "report", outputs.EDITION, outputs.ATTACHMENT):
        raise UsageError(f"Daybreak uses the name {name!r} itself. Choose another.")
    script = home() / "agents" / f"{name}.py"
    if script.exists():
        raise UsageError(f"{script} exists already. Edit it, or choose another name.")
    write_atomic(script, TEMPLATE.read_text("utf-8").replace("NAME", name))
    print(f"{script}\nRun it with `daybreak run {name}`.")


def run(
    name: Annotated[str, typer.Argument(help="The script's name in the home's agents folder.")],
    day: DateOption = None,
    no_model: NoModelOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run an agent of your own, with the same lock, log and dated file as the built-in ones.

    \b
    Example:
      daybreak run journal
    """
    if declaration(name).on_request:
        raise UsageError(f"{name} needs a question. Run `daybreak {name} QUESTION`.")
    load_agent(name).run_as_command(day, no_model, as_json)
