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

from agents.draft.choosing import choose_topic, mark_drafted, next_notes, usable_topic
from agents.draft.declaration import DECLARATION, DraftSettings
from agents.draft.notes import Notes, read_notes
from agents.draft.piece import BACKGROUND, FORMATS, SOCIAL, Piece, as_heading
from agents.draft.report import DraftReport, draft_report, no_draft
from agents.draft.reviews import Review, learn_voice, read_reviews
from agents.draft.writing import earlier_draft, look_into, revised, write_from_notes, write_on_topic
from agents.research.conclusion import source_of
from agents.runner.agent import Agent
from memory.errors import UsageError
from tools.evidence.language import language_of
from tools.files import typed_path
from tools.run import Run
from tools.writer.piece import Paragraph, sentences_of
from tools.writer.writing import Writer


def draft(
    run: Run,
    topic: Annotated[
        str | None,
        typer.Argument(help="With --notes the title, with --revise the change. By default the next notes or topic."),
    ] = None,
    notes: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="A file or folder of your notes. Repeat it for several.")
    ] = None,
    web: Annotated[bool, typer.Option("--web", help="With --notes, search for the title and add background.")] = False,
    format: Annotated[str | None, typer.Option(metavar="blog|newsletter|social", help="The kind of piece.")] = None,
    revise: Annotated[int | None, typer.Option(metavar="ID", help="Write a new version of that draft.")] = None,
) -> DraftReport:
    """Draft a blog post, newsletter or social post in your voice, from your notes or from sources.

    \b
    Examples:
      daybreak draft --notes ~/notes/allotment.md
      daybreak draft "what the rail strike means for commuters"
      daybreak draft --format social
      daybreak draft --revise 12 "shorter"
    """
    named = run.settings.of(DraftSettings).format if format is None else format
    if (form := named.strip().lower()) not in FORMATS:
        raise UsageError(f"There is no format {named!r}. Choose blog, newsletter or social.")
    reviews = read_reviews(run)
    if revise is not None:
        if topic is None or notes or web or format:
            raise UsageError(f'Give --revise the change and no other option, as in: --revise {revise} "shorter"')
        earlier, text = earlier_draft(revise, reviews)
        change = usable_topic(topic, "The change")
        return revised(run, earlier, text, change, _writer_in_users_voice(run, reviews, text))
    if notes:
        if not all(path.strip() for path in notes):
            raise UsageError("--notes is empty. Give it a file or a folder.")
        chosen: Notes | None = read_notes(run, [typed_path(path).absolute() for path in notes])
    else:
        chosen = next_notes(run, reviews) if topic is None else None
    if chosen:
        chosen.title = chosen.title if topic is None else usable_topic(topic, "The title")
        return _draft_from_notes(run, chosen, form, _writer_in_users_voice(run, reviews, chosen.text), web=web)

    if (topic := choose_topic(run, topic, reviews)) is None:
        run.hint("Give notes (daybreak draft --notes FILE) or a topic, or set `notes` or `topics` under [draft].")
        return no_draft(None, form, "There are no new notes, no unused topic, and no story that you liked.")
    writer, library = _writer_in_users_voice(run, reviews, topic), look_into(run, topic)
    if not (paragraphs := write_on_topic(library, FORMATS[form], writer)):
        searched = ", ".join(library.inquiry.sources)
        return no_draft(topic, form, f"Nothing on this topic was found in: {searched}. Try other words or sources.")
    return draft_report(topic, form, Piece(as_heading(topic), paragraphs), run.id, partial(source_of, library=library))


def _writer_in_users_voice(run: Run, reviews: list[Review], in_language_of: str) -> Writer:
    writer = Writer(run.model, language_of(in_language_of), keeps_doubtful=True)
    writer.voice = learn_voice(run, reviews, with_sample=writer.is_capable)
    return writer


def _draft_from_notes(run: Run, notes: Notes, form: str, writer: Writer, *, web: bool) -> DraftReport:
    if web and FORMATS[form] is SOCIAL:
        raise UsageError("A social post has no room for background. Leave out --web, or choose another format.")
    piece, sources = write_from_notes(run, notes, FORMATS[form], writer), None
    if web:
        library = look_into(run, notes.title)
        sources = partial(source_of, library=library)
        if found := sentences_of(write_on_topic(library, BACKGROUND, writer)):
            piece.paragraphs.append(Paragraph(found, "Background"))
        else:
            run.hint(f"No background on “{notes.title}” was found. Give the words to search for as the topic.")
    mark_drafted(run, notes)
    return draft_report(notes.title, form, piece, run.id, sources, list(map(str, notes.files)))


AGENT = Agent(DECLARATION, draft)

if __name__ == "__main__":
    AGENT.main()
