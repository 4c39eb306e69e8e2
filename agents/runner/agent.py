"""Turns an agent's function, which takes a `Run` and options and returns a report, into a script and a command."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Annotated, Any, NoReturn

import typer

from agents.runner.console import app_of, complain, print_json, run_app
from agents.runner.declaration import Declaration
from agents.runner.execution import DEGRADED, Outcome, execute
from agents.runner.schedule.ledger import SlotFilled, Trigger
from memory import interactions
from memory.errors import UsageError
from memory.secrets import is_address, keep_secret
from tools import progress
from tools.report import text
from tools.report.blocks import Report

DateOption = Annotated[
    str | None,
    typer.Option("--date", metavar="YYYY-MM-DD", help="Rehearse as on that day: write its file, remember nothing."),
]
NoModelOption = Annotated[bool, typer.Option("--no-model", help="Make no call of any kind to a model.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the report as one JSON object.")]


@dataclass(frozen=True)
class Agent:
    declaration: Declaration
    function: Callable[..., Report]

    def run(
        self,
        day: date | None = None,
        no_model: bool = False,
        on_stage: Callable[[str], None] = progress.say,
        trigger: Trigger | None = None,
        **options: Any,
    ) -> Outcome:
        """Run the agent with these options and write its report. With a `day`, the run is a rehearsal of that day."""
        given = _options_that_are_set(options)
        if self.declaration.private:
            _hide_addresses(given)
        command, work = self.declaration.command, partial(self.function, **options)
        return execute(command, work, given, day, no_model, on_stage, trigger or Trigger())

    def run_as_command(self, day: str | None, no_model: bool, as_json: bool, **options: Any) -> NoReturn:
        trigger = Trigger("request" if as_json or _options_that_are_set(options) or progress.at_terminal() else "line")
        try:
            outcome = self.run(parse_day(day), no_model, trigger=trigger, **options)
        except SlotFilled as filled:
            raise typer.Exit(show_earlier(filled.run)) from None
        show(outcome, as_json=as_json)
        raise typer.Exit(outcome.status)

    def app(self) -> typer.Typer:
        """The agent's command line: the function's own options, then those that every agent takes."""

        def command(
            *, day: DateOption = None, no_model: NoModelOption = False, as_json: JsonOption = False, **options: Any
        ) -> None:
            self.run_as_command(day, no_model, as_json, **options)

        own_options = list(inspect.signature(self.function, eval_str=True).parameters.values())[1:]
        parameters = own_options + list(inspect.signature(command).parameters.values())[:-1]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        command.__doc__ = self.function.__doc__
        return app_of(command, self.declaration.command)

    def main(self) -> None:
        run_app(self.app())


def _options_that_are_set(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, [], False)}


def _hide_addresses(options: dict[str, Any]) -> None:
    """Keep the addresses among the options out of the logs: a private one, such as a calendar's, is a password."""
    for value in options.values():
        for item in value if isinstance(value, list) else [value]:
            # Sources come as lists. A single text with a space is a question.
            if isinstance(item, str) and is_address(item) and (isinstance(value, list) or " " not in item):
                keep_secret(item)


def parse_day(value: str | None) -> date | None:
    if value is None:
        return None
    try:
        day = date.fromisoformat(value)
    except ValueError:
        raise UsageError(f"--date {value!r} is not a date. Write it as YYYY-MM-DD, such as 2026-12-31.") from None
    if not 1900 <= day.year <= 2999:
        raise UsageError(f"--date {value} is out of range. Choose a year from 1900 to 2999.")
    return day


def show(outcome: Outcome, *, as_json: bool = False, whole: bool = True) -> None:
    """Print the report as JSON if `as_json`, or as text if it has no file or `whole` is set at a terminal.

    Otherwise print its file's path, and its warnings to stderr.
    """
    if as_json:
        print_json(outcome.data)
    elif outcome.file is None:
        print(text.render(outcome.blocks), end="")
    elif whole and sys.stdout.isatty():
        print(text.render(outcome.blocks), outcome.file, sep="\n")
    else:
        print(outcome.file)
        for warning in outcome.warnings:
            complain(f"Warning: {warning}")


def show_earlier(run: int | None) -> int:
    """Print the file of a run that `catch-up` has just made in place of this one, and return its exit status."""
    earlier = interactions.get(run or 0)
    print(earlier.file)
    return DEGRADED if earlier.warnings else 0
