"""Finds or makes the run that a user's script is part of, and lets the script print Markdown into its report."""

import secrets
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from string import Formatter
from typing import Any

from pydantic import create_model

from memory.errors import DaybreakError
from tools.model.current import current_model
from tools.report import markdown
from tools.report.blocks import Link
from tools.run import Run
from tools.settings import PersonalSources, Settings, read_settings

script_run: Run | None = None  # The runner sets it in a script's process, so all of its threads share it.
# Around Markdown in a run's output. It is random, so that no text from a page or a model can hold it.
MARKDOWN_MARK = f"\0{secrets.token_hex(16)}\0"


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


class _AnyTables(Settings, extra="allow"):
    pass


def _settings_with_personal_sources() -> Settings:
    """The shared settings, and the agent's table that has `tasks` or `calendars`, whatever that agent is called."""
    tables = read_settings(_AnyTables).model_extra or {}
    named = (name for name, table in tables.items() if isinstance(table, dict) and {"tasks", "calendars"} & set(table))
    fields: dict[str, Any] = {next(named, "personal_sources"): (PersonalSources, PersonalSources())}
    return read_settings(create_model("WithPersonalSources", __base__=Settings, **fields))


def print_markdown(text: str = "", *values: object, **named: object) -> None:
    """Print `text` as Markdown. Each `{}` or `{name}` takes a value, which stays text, or a `Link`."""
    if not isinstance(text, str):
        text, values = "{}", (text,)
    if text.startswith("\n"):  # An indented block in triple quotes would be code.
        text = textwrap.dedent(text)
    if values or named:
        try:
            text = _EscapingFormatter().vformat(text, values, named)
        except (LookupError, ValueError) as error:
            advice = "Give each {} a value, and double any other braces."
            raise DaybreakError(f"print_markdown() can't fill in {text[:60]!r}: {error}. {advice}") from None
    mark = MARKDOWN_MARK if script_run else ""
    sys.stdout.write(f"{mark}{text}\n{mark}")  # In one piece, since threads may print at once.


class _EscapingFormatter(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        return markdown.escape_line(value if isinstance(value, Link) else format(value, format_spec))
