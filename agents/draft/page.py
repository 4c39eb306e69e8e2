"""The drafts on the day's page, as their files now read: the day's own, and on the front page all recent ones."""

from contextlib import suppress
from dataclasses import replace
from datetime import date

from agents.draft.verdicts import current_verdict, is_recent
from agents.runner.page.contents import PagePart
from agents.runner.page.papers import Paper
from agents.runner.reruns import standing_reports
from memory import drafts, interactions
from memory.drafts import StoredDraft
from memory.errors import DaybreakError
from memory.interactions import Interaction
from tools.outputs import is_as_written, read_output, without_own_lines
from tools.report import from_markdown


def part(runs: list[Interaction], today: date | None) -> PagePart:
    """The drafts' part of an edition: those of `runs` and, if `today` is given, the other recent ones."""
    stored = {draft.run: draft for draft in drafts.written()} if runs or today else {}
    of_the_day = [_paper(run, stored.get(run.id)) for run in standing_reports(runs)]
    others = [draft for draft in stored.values() if all(draft.run != run.id for run in runs)]
    recent = [_paper(interactions.get(draft.run), draft) for draft in others if today and is_recent(draft, today)]
    waiting = [paper for paper in recent if not paper.verdict]
    return PagePart(on_desk=[*of_the_day, *waiting], reviewed=[paper for paper in recent if paper.verdict])


def _paper(run: Interaction, draft: StoredDraft | None) -> Paper:
    if not draft or not draft.has_text:
        return Paper.of(run)
    paper = replace(Paper.of(run), verdict=current_verdict(draft), is_for_review=True)
    with suppress(DaybreakError):  # A file that is gone is shown as it was written.
        if draft.file and not is_as_written(draft.file, text := read_output(draft.file)):
            edited = without_own_lines("\n".join(text.splitlines()))
            title = from_markdown.title_of(edited) or paper.title
            return replace(paper, title=title, document=from_markdown.to_html(edited), is_edited=True)
    return paper
