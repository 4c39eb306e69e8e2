"""Finds an agent by its command."""

from functools import partial
from importlib import import_module

from agents import BUILT_IN
from agents.runner.agent import Agent
from agents.runner.catalog import declaration, own_agents
from memory.errors import UsageError
from memory.home import home
from tools.text import suggest


def load_agent(name: str) -> Agent:
    """Any agent by its command, built in or the user's."""
    if name in BUILT_IN:
        agent: Agent = import_module(f"agents.{declaration(name).script}").AGENT
        return agent
    scripts = own_agents()
    if name not in scripts:
        advice = suggest(name, [*scripts, *BUILT_IN]) or f" `daybreak new {name}` starts one."
        raise UsageError(f"There is no agent {name!r} in {home() / 'agents'}.{advice}")
    from agents.runner.own.script import run_script

    return Agent(declaration(name), partial(run_script, script=scripts[name]))
