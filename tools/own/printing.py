"""Lets a user's script print Markdown. Whatever else it prints is plain text."""

import secrets
import sys
import textwrap
from string import Formatter

from memory.errors import DaybreakError
from tools.own import current
from tools.report import markdown
from tools.report.blocks import Link

# Around Markdown in a run's output. It is random, so that no text from a page or a model can hold it.
MARKDOWN_MARK = f"\0{secrets.token_hex(16)}\0"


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
    mark = MARKDOWN_MARK if current.script_run else ""
    sys.stdout.write(f"{mark}{text}\n{mark}")  # In one piece, since threads may print at once.


class _EscapingFormatter(Formatter):
    """Fills in values as `str.format` does, but escaped, so that none becomes Markdown."""

    def format_field(self, value: object, format_spec: str) -> str:
        return markdown.escape_line(value if isinstance(value, Link) else format(value, format_spec))
