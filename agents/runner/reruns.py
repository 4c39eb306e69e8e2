"""What becomes of a day's earlier reports when an agent runs again: nothing that they reported is lost."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path

from agents.runner.catalog import declaration
from memory import interactions
from memory.interactions import Interaction
from tools.outputs import write_output, written_files
from tools.run import Run


def write_report(run: Run, name: str, content: str, data: dict[str, object]) -> Path:
    """Write over the first of the day's files that this report replaces, or else under a new name."""
    later = replace(interactions.get(run.id), output=content, data=data, warnings=run.warnings)
    earlier = {
        Path(one.file).name: one for one in interactions.written_on(run.today) if one.file and one.agent == run.agent
    }
    keep = {file for file, one in earlier.items() if not _gives_way(one, later, retried=one.id == run.replaces)}
    if run.rehearsal:
        keep |= {file.name for file in written_files(run.agent)} - earlier.keys()
    add_to: set[str] = set()
    if declaration(run.agent).is_own:
        stand_ins = {file for file, one in earlier.items() if one.rehearsal != run.rehearsal}
        add_to = {file.name for file in written_files(run.agent)} - stand_ins
        for file in add_to & earlier.keys():
            # "No change." every hour is said once.
            if _said(earlier[file]) == _said(later) and (run.settings.output_dir / file).is_file():
                return run.settings.output_dir / file
    return write_output(run.settings.output_dir / name, content, run.agent, keep, add_to)


def standing_reports(runs: list[Interaction]) -> list[Interaction]:
    """Of a day's runs, the last of each file that no later one replaces. An own agent's holds all its parts."""
    files: dict[tuple[str, str | None], list[Interaction]] = {}
    for run in runs:
        files.setdefault((run.agent, run.file), []).append(run)
    last = [_joined(parts) if declaration(agent).is_own else parts[-1] for (agent, _), parts in files.items()]
    return [
        run
        for run in last
        if not any(
            later.agent == run.agent and later.id > run.id and declaration(run.agent).replaces(later, run)
            for later in last
            if not declaration(run.agent).is_own
        )
    ]


def _gives_way(earlier: Interaction, later: Interaction, *, retried: bool) -> bool:
    if earlier.rehearsal != later.rehearsal:
        return earlier.rehearsal
    agent = declaration(later.agent)
    return agent.is_own or (retried and set(later.warnings) <= set(earlier.warnings)) or agent.replaces(later, earlier)


def _joined(parts: list[Interaction]) -> Interaction:
    return replace(parts[-1], document="\n".join(next(same).document for _, same in groupby(parts, _said)))


def _said(run: Interaction) -> object:
    return run.data.get("text"), run.warnings
