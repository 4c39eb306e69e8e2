"""Renders a report as plain text, for .txt files, terminals and mail."""

import textwrap
from collections.abc import Sequence

from tools.report.blocks import (
    Block,
    Bullets,
    Checkbox,
    FileLink,
    Heading,
    Image,
    Line,
    Link,
    Markdown,
    Paragraph,
    Quote,
    Span,
    Table,
    inline,
    spans_of,
)
from tools.text import printable

LINE_CHARACTERS = 100


def render(blocks: Sequence[Block]) -> str:
    """The blocks as plain text, wrapped at 100 characters."""
    parts = []
    for block in blocks:
        if rendered := _render_block(block):
            parts += [rendered, "\n" if isinstance(block, Heading) and block.level > 1 else "\n\n"]
    return "".join(parts[:-1]) + "\n"


def _render_block(block: Block) -> str:
    match block:
        case Heading():
            return _render_line(block.text)
        case Paragraph():
            return _wrapped(block.spans, "", "")
        case Quote():
            return _wrapped(block.spans, "  | ", "  | ")
        case Bullets():
            return "\n".join(_wrapped(item, "  - ", "    ") for item in block.items)
        case Table():
            return _render_table(block)
        case Checkbox():
            return ""  # Only the Markdown file's boxes can be ticked.
        case Image():
            return f"{_render_line(block.alt)}: {block.file}"
        case Markdown():
            return printable(block.source).strip("\n")


def _render_table(table: Table) -> str:
    """The table in aligned columns. In a list of labels and texts, the texts are wrapped."""
    rows = [[_render_line(cell) for cell in row] for row in [table.header, *table.rows] if any(row)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
    if not any(table.header) and len(widths) == 2:
        starts = [f"  {label.ljust(widths[0])}  " for label, _ in rows]
        lines = (_wrapped(row[1], start, " " * len(start)) or start for row, start in zip(rows, starts, strict=True))
        return "\n".join(map(str.rstrip, lines))
    return "\n".join(("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows)


def _wrapped(line: Line, first_indent: str, later_indent: str) -> str:
    """The line as wrapped text, with one indent before its first row and another before the rest."""
    return textwrap.fill(
        _render_line(line),
        LINE_CHARACTERS,
        initial_indent=first_indent,
        subsequent_indent=later_indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _render_line(line: Line) -> str:
    return "".join(map(_render_span, spans_of(line))).strip()


def _render_span(span: Span) -> str:
    if isinstance(span, str):
        return inline(span)
    if isinstance(span, FileLink):
        return inline(span.text)
    # A link to quoted words is too long to read; its page is in the report's list of sources.
    if isinstance(span, Link) and span.target and span.url != span.text and ":~:" not in span.target:
        return f"{inline(span.text)} <{span.target}>"
    return inline(span.text)
