"""What every agent returns."""

from abc import abstractmethod
from datetime import date

from pydantic import BaseModel

from tools.report.blocks import Block


class Report(BaseModel):
    """Its fields are the keys of `--json`; its blocks are rendered as text, Markdown and HTML."""

    @abstractmethod
    def file_name(self, day: date) -> str | None:
        """The name in the output folder, ending in .txt or .md; None to write only the log."""

    @abstractmethod
    def blocks(self) -> list[Block]: ...
