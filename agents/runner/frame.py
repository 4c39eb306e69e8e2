"""What every report has: at its top what it missed, at its foot what it cost."""

from tools.model.client import Usage
from tools.report.blocks import Block, Bullets, Emphasis, Heading, Line, Paragraph, Strong
from tools.text import plural

MOST_NOTES = 12


def framed(blocks: list[Block], warnings: list[str], hints: list[str], usage: Usage, seconds: float) -> list[Block]:
    notes = _notes("Warning", warnings) + _notes("Note", hints)
    title = 1 if blocks and isinstance(blocks[0], Heading) else 0
    footer = Paragraph(Emphasis(f"{_model_use(usage)} · {seconds:.1f} s"))
    return [*blocks[:title], *([Bullets(notes)] if notes else []), *blocks[title:], footer]


def _notes(kind: str, texts: list[str]) -> list[Line]:
    shown = texts[:MOST_NOTES]
    if len(texts) > MOST_NOTES:
        shown.append(f"{len(texts) - MOST_NOTES:,} more; `daybreak history ID` and --json list them all.")
    return [[Strong(f"{kind}:"), " ", text] for text in shown]


def _model_use(usage: Usage) -> str:
    if not usage.calls:
        return "Written without a language model"
    checked = usage.kept + usage.replaced
    kept = f" · {usage.kept} of {plural(checked, 'sentence')} passed the check" if checked else ""
    return f"{usage.name} · {plural(usage.tokens, 'token')}{kept}"
