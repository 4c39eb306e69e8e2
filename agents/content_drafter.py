"""The content drafter: a sourced draft in the user's voice, for them to edit. It publishes nothing."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

if not __package__:  # Run as a script, it uses the packages beside it, whatever is installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from agents.draft.declaration import DECLARATION, DraftSettings
from agents.draft.formats import format_named
from agents.draft.outline import outline
from agents.draft.report import DraftReport, draft_report, no_draft
from agents.draft.reviews import read_reviews
from agents.draft.topics import choose_topic
from agents.draft.voice import learn_voice
from agents.draft.writing import Writer
from agents.research.conclusion import source_of
from agents.research.declaration import ResearchSettings
from agents.research.library import Library
from agents.research.overview import key_sentences
from agents.research.plan import DEPTHS, make_inquiry
from agents.runner.agent import Agent
from tools.run import Run


def draft(
    run: Run,
    topic: Annotated[
        str | None, typer.Argument(help="By default the next one in the settings, or a story that you liked.")
    ] = None,
    format: Annotated[str | None, typer.Option(metavar="blog|newsletter|social", help="The kind of piece.")] = None,
) -> DraftReport:
    """Draft a blog post, newsletter or social post from sources, in your voice.

    \b
    Examples:
      daybreak draft "heat pumps in old houses"
      daybreak draft --format social
    """
    form = format_named(run.settings.of(DraftSettings).format if format is None else format)
    reviews = read_reviews(run)
    topic = choose_topic(run, topic, reviews)
    if topic is None:
        run.hint('Name a topic (daybreak draft "heat pumps"), or add to `topics` under [draft] in daybreak.toml.')
        return no_draft(None, form.name, "There is no unused topic in the settings, and no story that you liked.")

    research = run.settings.of(ResearchSettings)
    library = Library(run, make_inquiry(topic, research.sources, max(form.depth, research.depth)))
    library.collect()

    run.stage("Weighing the evidence")
    notes = key_sentences(topic, library, DEPTHS[library.inquiry.depth].findings)
    sections = outline(topic, notes, form, run.model)
    if not sections:
        searched = ", ".join(research.sources)
        return no_draft(
            topic, form.name, f"Nothing to write from was found in: {searched}. Try other words or sources."
        )

    piece = Writer(run, topic, form, learn_voice(run, reviews), sections).write()
    return draft_report(topic, form.name, piece, run.id, partial(source_of, library=library))


AGENT = Agent(DECLARATION, draft)

if __name__ == "__main__":
    AGENT.main()
