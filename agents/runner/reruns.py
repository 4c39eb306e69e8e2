"""Decides what becomes of a day's earlier reports when an agent runs again, so that nothing they said is lost."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path

from agents.runner.catalog import declaration
from memory import interactions
from memory.interactions import Interaction, written_on
from tools.outputs import write_output, written_files
from tools.run import Run


def write_report(run: Run, name: str, content: str, data: dict[str, object]) -> Path:
    """Write the report over an earlier one that it replaces, or to a new file. A user's own agent appends."""
    later = replace(interactions.get(run.id), output=content, data=data, warnings=run.warnings)
    earlier = {Path(old.file).name: old for old in written_on(run.today) if old.file and old.agent == run.agent}
    keep = {file for file, old in earlier.items() if not _may_overwrite(later, old, old.id == run.replaces)}
    if run.rehearsal:
        keep |= {file.name for file in written_files(run.agent)} - earlier.keys()
    add_to: set[str] = set()
    if declaration(run.agent).is_own:
        of_other_kind = {file for file, old in earlier.items() if old.rehearsal != run.rehearsal}
        add_to = {file.name for file in written_files(run.agent)} - of_other_kind
        for file in add_to & earlier.keys():
            path = run.settings.output_dir / file
            if _printed_and_warned(earlier[file]) == _printed_and_warned(later) and path.is_file():
                return path  # "No change." every hour is said once.
    return write_output(run.settings.output_dir / name, content, run.agent, keep, add_to)


def standing_reports(runs: list[Interaction]) -> list[Interaction]:
    """The runs of one day whose reports still count: the last of each file that no later run replaces.

    For a user's own agent, that run's document holds what all runs added to the file.
    """
    files: dict[tuple[str, str | None], list[Interaction]] = {}
    for run in runs:
        files.setdefault((run.agent, run.file), []).append(run)
    last = [_joined(parts) if declaration(agent).is_own else parts[-1] for (agent, _), parts in files.items()]

    def is_replaced(run: Interaction) -> bool:
        agent, later_runs = declaration(run.agent), (later for later in last if later.id > run.id)
        return not agent.is_own and any(later.agent == run.agent and agent.replaces(later, run) for later in later_runs)

    return [run for run in last if not is_replaced(run)]


def _may_overwrite(later: Interaction, earlier: Interaction, is_its_retry: bool) -> bool:
    if earlier.rehearsal != later.rehearsal:
        return earlier.rehearsal
    agent = declaration(later.agent)
    return (
        agent.is_own
        or (is_its_retry and set(later.warnings) <= set(earlier.warnings))
        or agent.replaces(later, earlier)
    )


def _joined(parts: list[Interaction]) -> Interaction:
    """The last of these runs, with the documents of all. One that repeats the one before is left out."""
    documents = (next(same).document for _, same in groupby(parts, _printed_and_warned))
    return replace(parts[-1], document="\n".join(documents))


def _printed_and_warned(run: Interaction) -> object:
    """The text and warnings of an own agent's run, by which a repeat of it is known."""
    return run.data.get("text"), run.warnings
