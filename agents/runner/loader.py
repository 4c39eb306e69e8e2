"""Finds an agent by its command."""

from functools import partial
from importlib import import_module
from typing import NoReturn

import typer

from agents import BUILT_IN
from agents.runner.agent import Agent
from agents.runner.catalog import declaration, own_agents
from memory.errors import UsageError
from memory.home import home
from tools.run import Run
from tools.text import suggest


class _UnloadableAgent(Agent):
    def app(self) -> typer.Typer:
        """A command line that takes any options, since the agent's own are not known."""

        def command(context: typer.Context) -> None:
            self.run_as_command(None, no_model=True, as_json=False, with_arguments=bool(context.args))

        app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
        any_arguments = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}
        app.command(context_settings=any_arguments)(command)
        return app


def unloadable_agent(name: str, error: Exception) -> Agent:
    """An agent whose run fails with this error, so that it is logged, shown and sent like any failure."""

    def fail(run: Run, **options: object) -> NoReturn:
        raise error

    return _UnloadableAgent(declaration(name), fail)


def load_agent(name: str) -> Agent:
    if name in BUILT_IN:
        try:
            agent: Agent = import_module(f"agents.{declaration(name).script}").AGENT
        except Exception as error:
            return unloadable_agent(name, error)
        return agent
    scripts = own_agents()
    if name not in scripts:
        advice = suggest(name, [*scripts, *BUILT_IN]) or f" `daybreak new {name}` starts one."
        raise UsageError(f"There is no agent {name!r} in {home() / 'agents'}.{advice}")
    from agents.runner.own.script import run_script

    return Agent(declaration(name), partial(run_script, script=scripts[name]))
