"""The content drafter: a draft from the user's notes or from sources, in their voice. It publishes nothing."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

if not __package__:  # Run as a script, it uses the packages beside it, whatever is installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from agents.runner.script_guard import guard_script

    guard_script("draft")

import typer

from agents.draft.declaration import DECLARATION, DraftSettings
from agents.draft.formats import BACKGROUND, Format, format_named
from agents.draft.from_notes import NotesWriter
from agents.draft.from_topic import TopicWriter, look_into
from agents.draft.notes import Notes, read_notes
from agents.draft.notes_queue import mark_drafted, next_notes
from agents.draft.report import DraftReport, draft_report, no_draft
from agents.draft.reviews import read_reviews
from agents.draft.topics import choose_topic, usable_topic
from agents.draft.voice import Voice, learn_voice
from agents.research.conclusion import source_of
from agents.runner.agent import Agent
from memory.errors import UsageError
from tools.files import typed_path
from tools.run import Run


def draft(
    run: Run,
    topic: Annotated[
        str | None,
        typer.Argument(help="With --notes, the title. By default the next notes or topic in the settings."),
    ] = None,
    notes: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="A file or folder of your notes. Repeat it for several.")
    ] = None,
    web: Annotated[bool, typer.Option("--web", help="With --notes, search for the title and add background.")] = False,
    format: Annotated[str | None, typer.Option(metavar="blog|newsletter|social", help="The kind of piece.")] = None,
) -> DraftReport:
    """Draft a blog post, newsletter or social post in your voice, from your notes or from sources.

    \b
    Examples:
      daybreak draft --notes ~/notes/allotment.md
      daybreak draft "what the rail strike means for commuters"
      daybreak draft --format social
    """
    form = format_named(run.settings.of(DraftSettings).format if format is None else format)
    reviews = read_reviews(run)
    if notes:
        if not all(path.strip() for path in notes):
            raise UsageError("--notes is empty. Give it a file or a folder.")
        own: Notes | None = read_notes(run, [typed_path(path).absolute() for path in notes])
    else:
        own = next_notes(run, reviews) if topic is None else None
    if own:
        own.title = own.title if topic is None else usable_topic(topic, "The title")
        return _from_notes(run, own, form, learn_voice(run, reviews), web=web)

    if (topic := choose_topic(run, topic, reviews)) is None:
        run.hint("Give notes (daybreak draft --notes FILE) or a topic, or set `notes` or `topics` under [draft].")
        return no_draft(None, form.name, "There are no new notes, no unused topic, and no story that you liked.")
    angle, library = look_into(run, topic, form)
    piece = TopicWriter(topic, angle, library, form, learn_voice(run, reviews)).write()
    if not piece.paragraphs:
        searched = ", ".join(library.inquiry.sources)
        return no_draft(
            topic, form.name, f"Nothing to write from was found in: {searched}. Try other words or sources."
        )
    return draft_report(topic, form.name, piece, run.id, partial(source_of, library=library))


def _from_notes(run: Run, notes: Notes, form: Format, voice: Voice, *, web: bool) -> DraftReport:
    if web and form.is_brief:
        raise UsageError("A social post has no room for background. Leave out --web, or choose another format.")
    piece, sources = NotesWriter(run, notes, form, voice).write(), None
    if web:
        angle, library = look_into(run, notes.title, BACKGROUND)
        sources = partial(source_of, library=library)
        if found := TopicWriter(notes.title, angle, library, BACKGROUND, voice).write(framed=False).sentences:
            piece.add(found, "Background")
        else:
            run.hint(f"No background on “{notes.title}” was found. Give the words to search for as the topic.")
    mark_drafted(run, notes)
    return draft_report(notes.title, form.name, piece, run.id, sources, notes)


AGENT = Agent(DECLARATION, draft)

if __name__ == "__main__":
    AGENT.main()
