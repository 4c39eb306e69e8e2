"""Makes a report of what a user's script printed."""

import datetime
from itertools import groupby

from pydantic import Field

from memory.secrets import without_secrets
from tools.report.blocks import Block, Bullets, Heading, Markdown, Paragraph, Report
from tools.run import Run


class PrintedReport(Report):
    """The report of a user's own agent: its printed text, and the blocks made from that text."""

    agent: str
    date: datetime.date
    time: str
    text: str
    body: list[Block] = Field(exclude=True)

    def file_name(self, day: datetime.date) -> str:
        return f"{self.agent}_{day:%Y%m%d}.md"

    def blocks(self) -> list[Block]:
        return [Heading(f"{self.agent} — {self.date} {self.time}", 1), *self.body]


def printed_report(run: Run, printed: str, markdown_mark: str) -> PrintedReport:
    """The report for a script's output, in which text between two marks is Markdown and the rest is plain."""
    # Calls of print_markdown that follow each other are one text, so that a table can be printed row by row.
    parts = without_secrets(printed).replace(markdown_mark * 2, "").split(markdown_mark)
    body = [
        block for at, part in enumerate(parts) for block in ([Markdown(part)] if at % 2 else _blocks_from_text(part))
    ]
    return PrintedReport(agent=run.agent, date=run.today, time=f"{run.now:%H:%M}", text="".join(parts), body=body)


def _blocks_from_text(text: str) -> list[Block]:
    """Plain lines as headings, bullets and paragraphs. No other markup counts: it may be a page's."""
    blocks: list[Block] = []
    lines = filter(None, map(str.strip, text.splitlines()))
    for bulleted, group in groupby(lines, lambda line: line.startswith(("- ", "* "))):
        if bulleted:
            blocks.append(Bullets([line[2:] for line in group]))
        else:
            blocks += [Heading(line.lstrip("# ")) if line.lstrip("#")[:1] == " " else Paragraph(line) for line in group]
    return blocks
