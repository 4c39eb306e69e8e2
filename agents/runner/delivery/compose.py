"""Words what is sent: whole reports by mail, and only counts by push, unless the user asks for titles."""

from collections.abc import Sequence

from agents.runner.catalog import declaration
from agents.runner.libraries import OUTDATED_IN_A_PUSH, lacked_libraries
from memory.interactions import Interaction
from tools.report import html
from tools.report.blocks import Heading, Paragraph
from tools.text import plural, shorten

MOST_LINE_CHARACTERS = 120
# Inline, as many mail programs drop style sheets.
_MAIL_STYLES = {
    "div": "max-width:42em;margin:auto;font:16px/1.5 Georgia,serif",
    "h1": "font-size:1.4em;font-weight:400",
    "h2": "font-size:1em;margin:1.6em 0 .3em",
    "td": "padding:2px 16px 2px 0;vertical-align:top",
    "th": "padding:2px 16px 2px 0;text-align:left",
    "hr": "margin:2.5em 0",
}


def subject_line(runs: Sequence[Interaction]) -> str:
    names = dict.fromkeys(run.agent if _was_written(run) else f"{run.agent} failed" for run in _in_reading_order(runs))
    day = max(run.day or run.timestamp[:10] for run in runs)
    return f"Daybreak {day}: {', '.join(names)}"


def mail_html(runs: Sequence[Interaction]) -> str:
    parts = [
        run.document if _was_written(run) else html.render([Heading(f"{run.agent} failed", 1), Paragraph(run.output)])
        for run in _in_reading_order(runs)
    ]
    page = f"<html><body><div>{'<hr>'.join(parts)}</div></body></html>"
    for tag, style in _MAIL_STYLES.items():
        page = page.replace(f"<{tag}>", f'<{tag} style="{style}">')
    return page


def push(runs: Sequence[Interaction], *, titles: bool) -> str:
    """A push's counts, and with `titles` its top lines. It quotes no warning: other people's servers carry it."""
    newest = list({run.agent: run for run in runs}.values())
    parts = [_push_of_one_run(run, titles) for run in _in_reading_order(newest)]
    if any(map(lacked_libraries, newest)):
        parts.append(OUTDATED_IN_A_PUSH)
    return "\n\n".join(parts)


def _push_of_one_run(run: Interaction, titles: bool) -> str:
    if not _was_written(run):
        return f"{run.agent} failed. `daybreak status` says why."
    content = declaration(run.agent).push(run)
    warnings = f" ({plural(len(run.warnings), 'warning')})" if run.warnings else ""
    bullets = [f"• {shorten(line, MOST_LINE_CHARACTERS)}" for line in content.private if titles]
    return "\n".join([f"{run.agent.capitalize()}: {content.counts}{warnings}", *bullets])


def _was_written(run: Interaction) -> bool:
    return run.status in ("complete", "degraded")


def _in_reading_order(runs: Sequence[Interaction]) -> list[Interaction]:
    """The runs with the latest day first. Within a day, failures come first and then the leading report."""
    by_kind = sorted(runs, key=lambda run: (_was_written(run), not declaration(run.agent).leads))
    return sorted(by_kind, key=lambda run: run.day or "9999", reverse=True)
