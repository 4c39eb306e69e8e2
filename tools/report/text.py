"""Renders a report as plain text, for .txt files, terminals and mail."""

import textwrap
from collections.abc import Sequence

from tools.report import blocks
from tools.report.blocks import Block, Line, Link, Span, inline, spans_of
from tools.text import printable

LINE_CHARACTERS = 100


def render(content: Sequence[Block]) -> str:
    parts = []
    for block in content:
        if rendered := _render_block(block):
            parts += [rendered, "\n" if isinstance(block, blocks.Heading) and block.level > 1 else "\n\n"]
    return "".join(parts[:-1]) + "\n"


def _render_block(block: Block) -> str:
    match block:
        case blocks.Heading():
            return _render_line(block.text)
        case blocks.Paragraph():
            return _wrapped(block.spans, "", "")
        case blocks.Quote():
            return _wrapped(block.spans, "  | ", "  | ")
        case blocks.Bullets():
            return "\n".join(_wrapped(item, "  - ", "    ") for item in block.items)
        case blocks.Table():
            return _render_table(block)
        case blocks.Checkbox():
            return ""  # Only the Markdown file's boxes can be ticked.
        case blocks.Image():
            return f"{_render_line(block.alt)}: {block.file}"
        case blocks.Markdown():
            return printable(block.source).strip("\n")


def _render_table(table: blocks.Table) -> str:
    rows = [[_render_line(cell) for cell in row] for row in [table.header, *table.rows] if any(row)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
    if not any(table.header) and len(widths) == 2:
        starts = [f"  {label.ljust(widths[0])}  " for label, _ in rows]
        lines = (_wrapped(row[1], start, " " * len(start)) or start for row, start in zip(rows, starts, strict=True))
        return "\n".join(map(str.rstrip, lines))
    return "\n".join(("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows)


def _wrapped(line: Line, first_indent: str, later_indent: str) -> str:
    wrapper = textwrap.TextWrapper(LINE_CHARACTERS, break_long_words=False, break_on_hyphens=False)
    wrapper.initial_indent, wrapper.subsequent_indent = first_indent, later_indent
    return wrapper.fill(_render_line(line))


def _render_line(line: Line) -> str:
    return "".join(map(_render_span, spans_of(line))).strip()


def _render_span(span: Span) -> str:
    if isinstance(span, str):
        return inline(span)
    if isinstance(span, blocks.FileLink):
        return inline(span.text)
    # A link to quoted words is too long to read; its page is in the report's list of sources.
    if isinstance(span, Link) and span.target and span.url != span.text and ":~:" not in span.target:
        return f"{inline(span.text)} <{span.target}>"
    return inline(span.text)
