"""Renders a report as Markdown, in which outside text can't become markup."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from tools.report import blocks
from tools.report.blocks import Block, Line, Link, Span, inline, spans_of
from tools.text import printable

# No more is escaped than could be markup, Obsidian's included, since these files are also read as they are.
_MARKUP = re.compile(r"[\\`*\[\]<|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w{1,32};)|(?<!\S)#|!$|=(?==)|%(?=%)|(?<=\{)[{%]")
_BARE_ADDRESS = re.compile(r"(?i):(?=//)|(?<=www)\.")
_CITATION = re.compile(r"\\\[(\d[\d, ]{0,30})\\\](?![(:])")
_LINE_START = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=>|[-+](?:[- ]|$)))")


def escape(text: str) -> str:
    """The text on one line, with a backslash before each character that could be Markdown."""
    return _MARKUP.sub(r"\\\g<0>", inline(text))


def render(content: Sequence[Block]) -> str:
    parts = []
    for block, following in zip(content, [*content[1:], None], strict=False):
        if rendered := _render_block(block):
            parts += [
                rendered,
                "\n" if isinstance(block, blocks.Checkbox) and isinstance(following, blocks.Checkbox) else "\n\n",
            ]
    # It takes two dollar signs to make a formula.
    lines = "".join(parts[:-1]).split("\n")
    return "".join((line.replace("\\$", "$") if line.count("$") == 1 else line) + "\n" for line in lines)


def _render_block(block: Block) -> str:
    match block:
        case blocks.Heading():
            return f"{'#' * block.level} {_render_line(block.text)}"
        case blocks.Paragraph():
            return escape_line(block.spans)
        case blocks.Quote():
            return f"> {escape_line(block.spans)}"
        case blocks.Bullets():
            return "\n".join(f"- {escape_line(item)}" for item in block.items)
        case blocks.Table() if not any(block.header) and len(block.header) == 2:
            return "\n".join(_labelled_bullet(label, text) for label, text in block.rows)
        case blocks.Table():
            rows = [[_render_line(cell) for cell in row] for row in [block.header, *block.rows]]
            rows.insert(1, ["---"] * len(block.header))
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        case blocks.Checkbox():
            return f"- [ ] {escape(block.label)} <!-- {block.key} -->"
        case blocks.Image():
            return f"![{escape(block.alt)}]({quote(block.file)})"
        case blocks.Markdown():
            return printable(block.source).strip("\n")


def _labelled_bullet(label: Line, text: Line) -> str:
    plain = "".join(span if isinstance(span, str) else span.text for span in spans_of(label))
    return f"- {escape_line([blocks.Strong(plain), ' ', *spans_of(text)])}" if label else f"    - {escape_line(text)}"


def escape_line(text: Line) -> str:
    """The line as Markdown, escaped so that its start can't open a list or a quote either."""
    return _LINE_START.sub(r"\1\\", _render_line(text))


def _render_line(line: Line) -> str:
    return "".join(map(_render_span, spans_of(line))).strip()


def _render_span(span: Span) -> str:
    if isinstance(span, Link) and span.target:
        return f"[{escape(span.text)}]({span.target})"
    text = _BARE_ADDRESS.sub(r"\\\g<0>", escape(span if isinstance(span, str) else span.text))
    if isinstance(span, str):
        return _CITATION.sub(r"[\1]", text)
    if isinstance(span, Link):
        return text
    mark, words = "**" if isinstance(span, blocks.Strong) else "*", text.strip()
    return text.replace(words, f"{mark}{words}{mark}", 1) if words else text
