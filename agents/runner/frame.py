"""Adds to every report what it missed, at its top, and what it cost, at its foot."""

from tools.model.client import Usage
from tools.report.blocks import Block, Bullets, Emphasis, Heading, Line, Paragraph, Strong
from tools.text import plural

MOST_NOTES = 12


def framed(blocks: list[Block], warnings: list[str], hints: list[str], usage: Usage, seconds: float) -> list[Block]:
    """The report's blocks with the warnings and hints under the title, and a footer on the model and the time."""
    notes = _labelled_lines("Warning", warnings) + _labelled_lines("Note", hints)
    title = 1 if blocks and isinstance(blocks[0], Heading) else 0
    footer = Paragraph(Emphasis(f"{_describe_usage(usage)} · {seconds:.1f} s"))
    return [*blocks[:title], *([Bullets(notes)] if notes else []), *blocks[title:], footer]


def _labelled_lines(label: str, texts: list[str]) -> list[Line]:
    """The first texts as lines that start with the label in bold, and a count of the rest."""
    shown = texts[:MOST_NOTES]
    if len(texts) > MOST_NOTES:
        shown.append(f"{len(texts) - MOST_NOTES:,} more; `daybreak history ID` and --json list them all.")
    return [[Strong(f"{label}:"), " ", text] for text in shown]


def _describe_usage(usage: Usage) -> str:
    """The footer's words on the model: its name, its tokens, and how many sentences passed the check."""
    if not usage.calls:
        return "Written without a language model"
    checked = usage.kept + usage.replaced
    kept = f" · {usage.kept} of {plural(checked, 'sentence')} passed the check" if checked else ""
    return f"{usage.name} · {plural(usage.tokens, 'token')}{kept}"
