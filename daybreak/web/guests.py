"""Research for a guest, a caller without the token: it leaves only a log row, and the reply names no local path."""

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
    """A report that is written to no file, which keeps its run out of every edition."""

    _blocks: list[Block]

    def file_name(self, day: date) -> None:
        return None

    def blocks(self) -> list[Block]:
        return self._blocks


def without_file(agent: Agent) -> Agent:
    """A copy of the agent whose report is written to no file."""

    def run_unfiled(run: Run, **options: Any) -> Report:
        report = agent.function(run, **options)
        copy = UnfiledReport(**report.model_dump(mode="json"))
        copy._blocks = report.blocks()
        return copy

    return replace(agent, function=run_unfiled)


def is_guests_run(run: Interaction) -> bool:
    """Whether the run is research that a guest asked for: any other research has a file."""
    return run.agent == "research" and not run.file


def without_local_paths(message: str) -> str:
    """The message, or a general one if it names a path. It goes whole, as a path with spaces has no clear end."""
    return WITHHELD if _PATH_SEPARATOR.search(_WEB_ADDRESS.sub("", message)) else message


def public_reply(outcome: Outcome) -> dict[str, Any]:
    """The API's reply to a guest: the run's data and Markdown, without the footer and without local paths."""
    warnings, hints = (
        list(dict.fromkeys(map(without_local_paths, outcome.data[kind]))) for kind in ("warnings", "hints")
    )
    model = outcome.data["model"]
    *blocks, _footer = framed(outcome.report.blocks(), warnings, hints, Usage(""), 0)
    return outcome.data | {
        "warnings": warnings,
        "hints": hints,
        "model": model | {"name": model["name"] and _PATH_SEPARATOR.split(model["name"])[-1]},  # It may be a file.
        "report_markdown": markdown.render(blocks),
    }
