"""One standalone script an agent."""

from importlib import import_module

from memory.errors import UsageError
from memory.home import home
from tools.runtime.agent import Agent
from tools.runtime.own_agent import own_agent
from tools.runtime.settings import own_agents
from tools.text import suggest

SCRIPTS = {
    "briefing": "morning_briefing",
    "digest": "research_digest",
    "research": "research_report",
    "draft": "content_drafter",
    "market": "market_report",
    "ask": "assistant",
}


def load_agent(name: str) -> Agent:
    """Any agent by its command, built in or the user's."""
    if name in SCRIPTS:
        agent: Agent = import_module(f"agents.{SCRIPTS[name]}").AGENT
        return agent
    scripts = own_agents()
    if name not in scripts:
        advice = suggest(name, [*scripts, *SCRIPTS]) or f" `daybreak new {name}` starts one."
        raise UsageError(f"There is no agent {name!r} in {home() / 'agents'}.{advice}")
    return own_agent(scripts[name])
