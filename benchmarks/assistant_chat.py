"""`daybreak chat`, with its input piped in."""

import io
import json
from contextlib import redirect_stdout, suppress
from typing import Any
from unittest.mock import patch

from daybreak.cli import main


def chat(lines: list[str], *options: str) -> list[dict[str, Any]]:
    """The JSON of each turn."""
    printed = io.StringIO()
    with patch("sys.stdin", io.StringIO("\n".join(lines))), redirect_stdout(printed), suppress(SystemExit):
        main(["chat", "--json", *options])
    return [json.loads(line) for line in printed.getvalue().split("\n") if line]
