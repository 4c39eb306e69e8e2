"""Renders a report as an HTML fragment that loads nothing."""

from collections.abc import Sequence
from html import escape
from urllib.parse import quote

from tools.report import blocks
from tools.report.blocks import Block, Line, Link, Span, inline, spans_of


def render(content: Sequence[Block]) -> str:
    return "\n".join(filter(None, map(_render_block, content)))


def _render_block(block: Block) -> str:
    match block:
        case blocks.Heading():
            return _element(f"h{block.level}", block.text)
        case blocks.Paragraph():
            return _element("p", block.spans)
        case blocks.Quote():
            return _element("blockquote", block.spans)
        case blocks.Bullets():
            return f"<ul>{_elements('li', block.items)}</ul>"
        case blocks.Table():
            head = f"<tr>{_elements('th', block.header)}</tr>" if any(block.header) else ""
            return f"<table>{head}{''.join('<tr>' + _elements('td', row) + '</tr>' for row in block.rows)}</table>"
        case blocks.Checkbox():
            return ""  # Only the Markdown file's boxes can be ticked.
        case blocks.Image():
            return _element("p", Link(block.alt, quote(block.file)))
        case blocks.Markdown():
            from tools.report.from_markdown import to_html

            return to_html(block.source)


def _elements(tag: str, lines: Sequence[Line]) -> str:
    return "".join(_element(tag, line) for line in lines)


def _element(tag: str, line: Line) -> str:
    return f"<{tag}>{''.join(map(_render_span, spans_of(line)))}</{tag}>"


def _render_span(span: Span) -> str:
    if isinstance(span, str):
        return escape(inline(span))
    if isinstance(span, Link):
        text = _render_span(span.text)
        return f'<a href="{escape(span.target)}" rel="noopener noreferrer">{text}</a>' if span.target else text
    return _element("strong" if isinstance(span, blocks.Strong) else "em", span.text)
