"""A post on a topic: research, written up in the user's voice."""

from dataclasses import replace
from datetime import date

from agents.draft.formats import SOCIAL
from agents.draft.piece import as_social_post
from agents.research.declaration import ResearchSettings
from agents.research.library import Library
from agents.research.overview import Shape, write_overview
from agents.research.plan import make_inquiry
from tools.evidence.selection import OVERTAKEN
from tools.run import Run
from tools.text import short_date
from tools.writer.piece import Paragraph
from tools.writer.writing import Writer


def look_into(run: Run, topic: str) -> Library:
    research = run.settings.of(ResearchSettings)
    library = Library(run, make_inquiry(topic, research.sources, research.depth))
    library.collect()
    return library


def write_on_topic(library: Library, shape: Shape, writer: Writer) -> list[Paragraph]:
    """Empty if no page is on the topic."""
    overview = write_overview(library, writer, shape)
    if shape is SOCIAL:
        return as_social_post(overview.lead or [one for first in overview.paragraphs[:1] for one in first.sentences])
    lead = [Paragraph(overview.lead)] if overview.lead else []
    return lead + [one if writer.is_capable else _dated(one, library.run.today) for one in overview.paragraphs]


def _dated(paragraph: Paragraph, today: date) -> Paragraph:
    """A guided model retells an old report as if it were today's, so its paragraph ends with the report's date."""
    *earlier, last = paragraph.sentences
    day = last.quotes[0].document.published
    if not day or today - day <= OVERTAKEN or last.is_copied:
        return paragraph
    return replace(paragraph, sentences=[*earlier, replace(last, text=f"{last.text} (As of {short_date(day)}.)")])
