"""Finds every agent's declaration, and loads the settings with every agent's table."""

from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import Field, create_model, field_validator

from agents import BUILT_IN
from agents.runner.declaration import Declaration
from memory import outputs
from memory.home import home
from tools.settings import Settings, read_settings
from tools.text import suggest


@cache
def built_in() -> dict[str, Declaration]:
    """The declarations of the built-in agents, by every name that they run under."""
    declared: list[Declaration] = [import_module(f"agents.{name}.declaration").DECLARATION for name in BUILT_IN]
    declared += [replace(agent, command=name, settings=None) for agent in declared for name in agent.also_runs_as]
    return {agent.command: agent for agent in declared}


def declaration(agent: str) -> Declaration:
    """The declaration of the agent with that name. Any name that is not built in is a user's own agent."""
    return built_in().get(agent) or Declaration(agent)


def daily_agents() -> list[str]:
    """The names of the built-in agents that can be part of a morning, in running order."""
    daily = [agent for agent in built_in().values() if agent.in_morning]
    return [agent.command for agent in sorted(daily, key=lambda agent: agent.leads)]


def own_agents() -> dict[str, Path]:
    return {script.stem: script for script in sorted((home() / "agents").glob("[!_.]*.py"))}


class _CheckedSettings(Settings, extra="forbid"):
    @field_validator("models")
    @classmethod
    def _refuse_unknown_agents(cls, models: dict[str, str]) -> dict[str, str]:
        known = {*built_in(), *own_agents()}
        for name in sorted(models.keys() - known):
            raise ValueError(f"there is no agent {name!r}.{suggest(name, known)}")
        return models


@cache
def all_settings() -> type[Settings]:
    """The class of the whole daybreak.toml: the shared settings, and a table for each agent that declares one."""
    kinds = {name: agent.settings for name, agent in built_in().items() if agent.settings}
    tables: dict[str, Any] = {name: (kind, Field(default_factory=kind)) for name, kind in kinds.items()}
    return create_model("AllSettings", __base__=_CheckedSettings, **tables)


def load_settings() -> Settings:
    return read_settings(all_settings())


def open_home() -> Settings:
    """Load the settings, and correct the stored paths of earlier files if the output folder has moved."""
    settings = load_settings()
    outputs.follow(settings.output_dir)
    return settings
