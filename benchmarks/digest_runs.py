"""A digest run in this process, so that many runs load the small models once."""

import io
import json
from contextlib import redirect_stdout, suppress
from typing import Any

from daybreak.cli import main

# Ollama refuses a model that it does not have at once, which leaves a digest everything but its written summaries.
NO_CHAT = {"OLLAMA_MODEL": "no-such-model"}


def digest_in_process(*options: str) -> dict[str, Any]:
    with redirect_stdout(io.StringIO()) as output, suppress(SystemExit):
        main(["digest", "--json", *options])
    return dict(json.loads(output.getvalue()))
