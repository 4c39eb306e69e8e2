"""Chooses what to write about: the next file or subfolder of the `notes` folder, a topic, or a liked story."""

import re
from pathlib import Path

from agents.draft.declaration import DraftSettings
from agents.draft.note_files import SUFFIXES
from agents.draft.notes import Notes, read_notes
from agents.draft.reviews import Review
from memory import drafts, items
from memory.errors import DaybreakError, UsageError
from memory.state import load_memory, save_memory
from tools.evidence.terms import terms
from tools.model.small.catalog import ENTAILMENT
from tools.outputs import is_own_output
from tools.personal.documents.access import AllowedFiles, real
from tools.personal.folders import original_of
from tools.run import Run
from tools.text import one_line
from tools.writer.piece import is_said_by

FEWEST_POINTS = 3  # Fewer are an idea that is still being collected.
MOST_TOPIC_CHARACTERS = 300


def next_notes(run: Run, reviews: list[Review]) -> Notes | None:
    """The notes that have waited longest for a draft. They come again if their points change before a verdict."""
    for review in reviews:
        if review.draft.run == run.replaces:
            files = [file for file in review.draft.notes if file.exists()]
            return read_notes(run, list(dict.fromkeys(_post_of(run, file) for file in files))) if files else None
    settled = {real(file) for review in reviews if review.verdict for file in review.draft.notes}
    for post in _queued_posts_oldest_first(run):
        try:
            notes = read_notes(run, [post], may_be_empty=True)
        except DaybreakError as error:
            run.warn(str(error))
            continue
        if len(notes.points) < FEWEST_POINTS:
            run.hint(f"{post.name} waits until it has {FEWEST_POINTS} points.")
        elif not (settled.issuperset(notes.files) or _is_drafted(run, notes)):
            return notes
    return None


def mark_drafted(run: Run, notes: Notes) -> None:
    """Remember the notes as drafted, or as only copied where the models were missing, unless the model failed.

    This is kept apart from the log, so that `forget --older-than` brings none back.
    """
    kind = "drafted" if run.model.small(ENTAILMENT) else "copied"

    def mark() -> None:
        memory = load_memory(run.agent)
        save_memory(run.agent, memory | {kind: sorted({*memory.get(kind, []), notes.fingerprint})})

    if not run.model.failures:
        run.after_write(mark)


def _is_drafted(run: Run, notes: Notes) -> bool:
    """Whether the notes have their draft. Those that were only copied count until the models are there."""
    memory = load_memory(run.agent)
    is_copied = notes.fingerprint in memory.get("copied", [])
    return notes.fingerprint in memory.get("drafted", []) or (is_copied and not run.model.small(ENTAILMENT))


def _notes_folder(run: Run) -> Path | None:
    named = run.settings.of(DraftSettings).notes
    return real(run.settings.path(named)) if named else None


def _queued_posts_oldest_first(run: Run) -> list[Path]:
    if not (root := _notes_folder(run)):
        return []
    if not root.exists():
        run.warn(f"The notes at {root} do not exist. Check `notes` under [draft] in daybreak.toml.")
        return []
    files = [file for file in AllowedFiles([root]).files(SUFFIXES) if not original_of(file) and not is_own_output(file)]
    files.sort(key=lambda file: file.stat().st_mtime)
    changed = {_post_of(run, file): file.stat().st_mtime for file in files}
    return sorted(changed, key=lambda post: (changed[post], post))


def _post_of(run: Run, file: Path) -> Path:
    """The file itself, or the subfolder of the queue that it lies in."""
    root = _notes_folder(run)
    return root / file.relative_to(root).parts[0] if root and root in file.parents else file


def choose_topic(run: Run, given: str | None, reviews: list[Review]) -> str | None:
    # The title of the user's notes is private, and a topic is searched for.
    reviews = [review for review in reviews if not review.draft.notes]
    rejected = [review.draft.topic for review in reviews if review.verdict < 0] + drafts.rejected_topics()
    if given is not None:
        topic = usable_topic(given, "The topic")
        if any(is_same_topic(topic, other) for other in rejected):
            run.hint("You rejected an earlier draft on this topic. It is back only because you named it.")
        return topic

    for review in reviews:
        if review.draft.run == run.replaces:
            return review.draft.topic

    # A topic that found nothing is used up too, or it would block the list; one that met a failure is not.
    tried = [review.draft for review in reviews if not review.draft.rehearsal]
    used = [draft.topic for draft in tried if draft.has_text or draft.complete]
    used += [review.draft.topic for review in reviews if review.verdict]
    for text in filter(str.strip, run.settings.of(DraftSettings).topics):
        topic = usable_topic(text, "A topic under [draft]")
        is_used = any(_terms_of(topic) == _terms_of(other) for other in used)
        if not is_used and not any(is_same_topic(topic, other) for other in rejected):
            return topic
    # A topic is searched for, so a headline from a feed, which may be private, needs the user's own choice.
    for title, _ in items.best_liked_recent(run.today):
        if terms(title) and not any(is_same_topic(title, other) for other in [*used, *rejected]):
            return one_line(title)[:MOST_TOPIC_CHARACTERS]
    return None


def usable_topic(text: str, what: str) -> str:
    """The text as one line. Raises UsageError, which calls it `what`, if it is empty or too long."""
    topic = one_line(text)
    if not re.search(r"\w", topic):
        raise UsageError(f'{what} has no words. Name one, as in: daybreak draft "heat pumps in old houses"')
    if len(topic) > MOST_TOPIC_CHARACTERS:
        excess = f"{what} has {len(topic):,} characters, and the limit is {MOST_TOPIC_CHARACTERS}."
        raise UsageError(f"{excess} Put it in a line.")
    return topic


def is_same_topic(topic: str, other: str) -> bool:
    return bool(_terms_of(topic) & _terms_of(other)) and is_said_by(topic, other) and is_said_by(other, topic)


def _terms_of(topic: str) -> set[str]:
    return set(terms(topic)) or {topic.casefold()}
