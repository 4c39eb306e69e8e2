"""Decides what becomes of a day's earlier reports when an agent runs again, so that nothing they said is lost."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path

from agents.runner.catalog import declaration
from memory import interactions
from memory.interactions import Interaction
from tools.outputs import write_output, written_files
from tools.run import Run


def write_report(run: Run, name: str, content: str, data: dict[str, object]) -> Path:
    """Write the report over the first of the day's files that it replaces, or as a new file. Returns the path.

    The report of a user's own agent is added to the end of its day's file.
    """
    later = replace(interactions.get(run.id), output=content, data=data, warnings=run.warnings)
    earlier = {
        Path(old_run.file).name: old_run
        for old_run in interactions.written_on(run.today)
        if old_run.file and old_run.agent == run.agent
    }
    keep = {
        file
        for file, old_run in earlier.items()
        if not _may_be_overwritten(old_run, later, retried=old_run.id == run.replaces)
    }
    if run.rehearsal:
        keep |= {file.name for file in written_files(run.agent)} - earlier.keys()
    add_to: set[str] = set()
    if declaration(run.agent).is_own:
        of_other_kind = {file for file, old_run in earlier.items() if old_run.rehearsal != run.rehearsal}
        add_to = {file.name for file in written_files(run.agent)} - of_other_kind
        for file in add_to & earlier.keys():
            # "No change." every hour is said once.
            if (
                _printed_and_warned(earlier[file]) == _printed_and_warned(later)
                and (run.settings.output_dir / file).is_file()
            ):
                return run.settings.output_dir / file
    return write_output(run.settings.output_dir / name, content, run.agent, keep, add_to)


def standing_reports(runs: list[Interaction]) -> list[Interaction]:
    """The runs of one day whose reports still count: the last of each file that no later run replaces.

    For a user's own agent, that run's document holds what all runs added to the file.
    """
    files: dict[tuple[str, str | None], list[Interaction]] = {}
    for run in runs:
        files.setdefault((run.agent, run.file), []).append(run)
    last = [
        _with_joined_documents(parts) if declaration(agent).is_own else parts[-1] for (agent, _), parts in files.items()
    ]
    return [
        run
        for run in last
        if not any(
            later.agent == run.agent and later.id > run.id and declaration(run.agent).replaces(later, run)
            for later in last
            if not declaration(run.agent).is_own
        )
    ]


def _may_be_overwritten(earlier: Interaction, later: Interaction, *, retried: bool) -> bool:
    """Whether the later run may write to the earlier run's file. `retried` says that it is its retry."""
    if earlier.rehearsal != later.rehearsal:
        return earlier.rehearsal
    agent = declaration(later.agent)
    return agent.is_own or (retried and set(later.warnings) <= set(earlier.warnings)) or agent.replaces(later, earlier)


def _with_joined_documents(parts: list[Interaction]) -> Interaction:
    """The last of these runs, with the documents of all. One that repeats the one before is left out."""
    return replace(
        parts[-1], document="\n".join(next(same).document for _, same in groupby(parts, _printed_and_warned))
    )


def _printed_and_warned(run: Interaction) -> object:
    """The text and warnings of an own agent's run, by which a repeat of it is known."""
    return run.data.get("text"), run.warnings
