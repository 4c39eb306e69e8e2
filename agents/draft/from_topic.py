"""A post on a topic: research, written up in the user's voice."""

from dataclasses import replace
from datetime import date

from agents.draft.formats import SOCIAL
from agents.draft.piece import as_social_post
from agents.research.declaration import ResearchSettings
from agents.research.library import Library
from agents.research.overview import Shape, write_overview
from agents.research.plan import make_inquiry
from tools.evidence.selection import AGE_OF_OLD_NEWS
from tools.run import Run
from tools.text import short_date
from tools.writer.piece import Paragraph
from tools.writer.writing import Writer


def look_into(run: Run, topic: str) -> Library:
    """The pages that the research settings' sources have on the topic."""
    research = run.settings.of(ResearchSettings)
    library = Library(run, make_inquiry(topic, research.sources, research.depth))
    library.collect()
    return library


def write_on_topic(library: Library, shape: Shape, writer: Writer) -> list[Paragraph]:
    """The paragraphs of a post on the library's topic. Empty if no page is on it."""
    overview = write_overview(library, writer, shape)
    if shape is SOCIAL:
        return as_social_post(overview.lead or [part for first in overview.paragraphs[:1] for part in first.sentences])
    lead = [Paragraph(overview.lead)] if overview.lead else []
    return lead + [part if writer.is_capable else _dated(part, library.run.today) for part in overview.paragraphs]


def _dated(paragraph: Paragraph, today: date) -> Paragraph:
    """The paragraph with its source's date at the end, if that is old. A guided model retells it as today's."""
    *earlier, last = paragraph.sentences
    day = last.quotes[0].document.published
    if not day or today - day <= AGE_OF_OLD_NEWS or last.is_copied:
        return paragraph
    return replace(paragraph, sentences=[*earlier, replace(last, text=f"{last.text} (As of {short_date(day)}.)")])
