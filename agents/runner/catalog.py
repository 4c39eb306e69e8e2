"""Every agent's declaration, and the settings with all their tables."""

from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, create_model, field_validator

from agents import BUILT_IN
from agents.runner.declaration import Declaration
from memory import outputs
from memory.home import home
from tools.settings import Settings, read_settings
from tools.text import suggest


@cache
def built_in() -> dict[str, Declaration]:
    """By every name that one runs under."""
    found: list[Declaration] = [import_module(f"agents.{name}.declaration").DECLARATION for name in BUILT_IN]
    found += [replace(one, command=name, settings=None) for one in found for name in one.also_runs_as]
    return {one.command: one for one in found}


def declaration(agent: str) -> Declaration:
    return built_in().get(agent) or Declaration(agent)


def daily_agents() -> list[str]:
    """In running order."""
    daily = [one for one in built_in().values() if one.in_morning]
    return [one.command for one in sorted(daily, key=lambda one: one.leads)]


def own_agents() -> dict[str, Path]:
    """The user's own agents, by name."""
    return {script.stem: script for script in sorted((home() / "agents").glob("[!_.]*.py"))}


class _CheckedSettings(Settings):
    model_config = ConfigDict(extra="forbid")

    @field_validator("models")
    @classmethod
    def _known_agents(cls, models: dict[str, str]) -> dict[str, str]:
        known = {*built_in(), *own_agents()}
        for name in sorted(models.keys() - known):
            raise ValueError(f"there is no agent {name!r}.{suggest(name, known)}")
        return models


@cache
def all_settings() -> type[Settings]:
    tables: dict[str, Any] = {
        name: (one.settings, Field(default_factory=one.settings)) for name, one in built_in().items() if one.settings
    }
    return create_model("AllSettings", __base__=_CheckedSettings, **tables)


def load_settings() -> Settings:
    return read_settings(all_settings())


def open_home() -> Settings:
    """The settings, for whatever reads earlier files: their records follow an output folder that has moved."""
    settings = load_settings()
    outputs.follow(settings.output_dir)
    return settings
