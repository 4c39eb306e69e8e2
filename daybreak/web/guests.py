"""A guest is a caller without the token. Its research leaves only a log row, and it is told no local path."""

import re
from dataclasses import replace
from datetime import date
from typing import Any

from agents.runner.agent import Agent
from agents.runner.execution import Outcome
from agents.runner.frame import framed
from memory.interactions import Interaction
from tools.model.client import Usage
from tools.report import markdown
from tools.report.blocks import Block, Report
from tools.run import Run

WITHHELD = "Something failed on this machine. Send the server's token to be told what."
_WEB_ADDRESS = re.compile(r"https?://\S+")
_PATH_SEPARATOR = re.compile(r"[/\\]")


class UnfiledReport(Report, extra="allow"):
    """With no file, a run is in no edition."""

    _blocks: list[Block]

    def file_name(self, day: date) -> None:
        return None

    def blocks(self) -> list[Block]:
        return self._blocks


def unfiled(agent: Agent) -> Agent:
    def without_file(run: Run, **options: Any) -> Report:
        report = agent.function(run, **options)
        copy = UnfiledReport(**report.model_dump(mode="json"))
        copy._blocks = report.blocks()
        return copy

    return replace(agent, function=without_file)


def asked(run: Interaction) -> bool:
    """Whether a guest asked for it: any other research has a file."""
    return run.agent == "research" and not run.file


def told(message: str) -> str:
    """Withheld whole, as a path with spaces in it has no clear end."""
    return WITHHELD if _PATH_SEPARATOR.search(_WEB_ADDRESS.sub("", message)) else message


def reply(outcome: Outcome) -> dict[str, Any]:
    warnings, hints = (list(dict.fromkeys(map(told, outcome.data[kind]))) for kind in ("warnings", "hints"))
    model = outcome.data["model"]
    *blocks, _footer = framed(outcome.report.blocks(), warnings, hints, Usage(""), 0)
    return outcome.data | {
        "warnings": warnings,
        "hints": hints,
        "model": model | {"name": model["name"] and _PATH_SEPARATOR.split(model["name"])[-1]},  # It may be a file.
        "report_markdown": markdown.render(blocks),
    }
