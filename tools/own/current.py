"""Finds the run that a user's script is part of, or makes one for a script that was started by itself."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from pydantic import ConfigDict, create_model

from tools.model.current import current_model
from tools.run import Run
from tools.settings import PersonalSources, Settings, read_settings

script_run: Run | None = None
"""Set by the runner in the process that it starts for a script, so all of the script's threads share it."""


@contextmanager
def current_run() -> Iterator[Run]:
    """Give the script's run. Outside the runner, give a new one, and print its warnings to stderr afterwards."""
    if script_run:
        yield script_run
        return
    settings = _settings_with_personal_sources()
    run = Run("", 0, settings, datetime.now(settings.zone), current_model())
    yield run
    for warning in run.warnings:
        print(f"Warning: {warning}", file=sys.stderr)


class _AnyTables(Settings):
    model_config = ConfigDict(extra="allow")


def _settings_with_personal_sources() -> Settings:
    """The shared settings, and the agent's table that has `tasks` or `calendars`, whatever that agent is called."""
    tables = read_settings(_AnyTables).model_extra or {}
    named = (name for name, table in tables.items() if isinstance(table, dict) and {"tasks", "calendars"} & set(table))
    fields: dict[str, Any] = {next(named, "personal_sources"): (PersonalSources, PersonalSources())}
    return read_settings(create_model("WithPersonalSources", __base__=Settings, **fields))
