"""What a script printed, as a report."""

import datetime
from itertools import groupby

from pydantic import Field

from memory.secrets import without_secrets
from tools.own.printing import MARK
from tools.report.blocks import Block, Bullets, Heading, Markdown, Paragraph, Report
from tools.run import Run


class PrintedReport(Report):
    agent: str
    date: datetime.date
    time: str
    text: str
    body: list[Block] = Field(exclude=True)

    def file_name(self, day: datetime.date) -> str:
        return f"{self.agent}_{day:%Y%m%d}.md"

    def blocks(self) -> list[Block]:
        return [Heading(f"{self.agent} — {self.date} {self.time}", 1), *self.body]


def printed_report(run: Run, printed: str) -> PrintedReport:
    # Calls of print_markdown that follow each other are one text, so that a table can be printed row by row.
    parts = without_secrets(printed).replace(MARK * 2, "").split(MARK)
    body = [block for at, part in enumerate(parts) for block in ([Markdown(part)] if at % 2 else _from_text(part))]
    return PrintedReport(agent=run.agent, date=run.today, time=f"{run.now:%H:%M}", text="".join(parts), body=body)


def _from_text(text: str) -> list[Block]:
    """Headings and bullets are kept. All else is text, as it may come from a page or a model."""
    blocks: list[Block] = []
    lines = filter(None, map(str.strip, text.splitlines()))
    for bulleted, group in groupby(lines, lambda line: line.startswith(("- ", "* "))):
        if bulleted:
            blocks.append(Bullets([line[2:] for line in group]))
        else:
            blocks += [Heading(line.lstrip("# ")) if line.lstrip("#")[:1] == " " else Paragraph(line) for line in group]
    return blocks
