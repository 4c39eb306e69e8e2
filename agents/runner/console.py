"""Starts and ends every command line, whether a script's or `daybreak`'s."""

import atexit
import gc
import json
import sys
from collections.abc import Callable
from typing import Any

import typer

from memory import database
from memory.errors import DaybreakError
from memory.secrets import redact
from tools.progress import prepare_streams


def new_app(**options: Any) -> typer.Typer:
    # Plain help starts quickly, and plain tracebacks show no local variables, which may be secrets.
    context = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
    return typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False, context_settings=context, **options)


def app_of(function: Callable[..., Any], name: str) -> typer.Typer:
    app = new_app(add_completion=False)
    app.command(name)(function)
    return app


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def complain(message: object) -> None:
    """Print a message to stderr, without secrets or control characters."""
    from tools.text import printable  # Its patterns take long to compile, and `--help` needs none.

    print(printable(redact(str(message))), file=sys.stderr)


def run_app(app: typer.Typer, args: list[str] | None = None, name: str | None = None) -> None:
    """Run the command line, and end a fault that the user can mend with its message and exit status."""
    # Most objects are those of imported libraries, and searching them for garbage took a sixth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    atexit.register(database.close)  # Left to the collector, agent.db would keep its last changes in a second file.
    prepare_streams()
    try:
        app(args, prog_name=name)
    except DaybreakError as error:
        complain(f"Error: {error}")
        sys.exit(error.status)
    finally:
        database.checkpoint()
