"""The `notes` folder of the settings, where each file or subfolder waits to become one draft."""

from pathlib import Path

from agents.draft.declaration import DraftSettings
from agents.draft.note_files import SUFFIXES
from agents.draft.notes import Notes, read_notes
from agents.draft.reviews import Review
from memory.errors import DaybreakError
from memory.state import load_memory, save_memory
from tools.model.small.catalog import ENTAILMENT
from tools.outputs import is_own_output
from tools.personal.documents.access import AllowedFiles, real
from tools.personal.folders import original_of
from tools.run import Run

FEWEST_POINTS = 3  # Fewer are an idea that is still being collected.


def next_notes(run: Run, reviews: list[Review]) -> Notes | None:
    """The notes that have waited longest for a draft, or None.

    Notes come again if their points change before their draft has a verdict.
    """
    for review in reviews:
        if review.draft.run == run.replaces:
            files = [file for file in review.draft.notes if file.exists()]
            return read_notes(run, list(dict.fromkeys(_post_of(run, file) for file in files))) if files else None
    settled = {real(file) for review in reviews if review.verdict for file in review.draft.notes}
    for post in _queued_posts(run):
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


def _queued_posts(run: Run) -> list[Path]:
    """The files and subfolders of the notes folder, the longest unchanged first."""
    if not (root := _notes_folder(run)):
        return []
    if not root.exists():
        run.warn(f"The notes at {root} do not exist. Check `notes` under [draft] in daybreak.toml.")
        return []
    files = [file for file in AllowedFiles([root]).files(SUFFIXES) if not original_of(file) and not is_own_output(file)]
    changed = {
        _post_of(run, file): file.stat().st_mtime for file in sorted(files, key=lambda path: path.stat().st_mtime)
    }
    return sorted(changed, key=lambda post: (changed[post], post))


def _post_of(run: Run, file: Path) -> Path:
    """The file itself, or the subfolder of the queue that it lies in."""
    root = _notes_folder(run)
    return root / file.relative_to(root).parts[0] if root and root in file.parents else file
