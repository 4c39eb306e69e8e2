"""`daybreak history`, `approve` and `reject`: the log of runs."""

import json
from dataclasses import asdict
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import typer

from agents.draft.verdicts import count_ticks, give_verdict
from agents.runner import catalog, console
from memory import interactions, model_calls, research_runs
from memory.interactions import Interaction
from tools.report import text
from tools.report.blocks import Table
from tools.text import plural, printable, shorten

RunId = Annotated[int, typer.Argument(metavar="ID", help="The run's number in `daybreak history`.")]
Undo = Annotated[bool, typer.Option("--undo", help="Take the verdict back.")]
REVIEWS = {1: "approved", -1: "rejected"}
LONGEST_STAGE_CHARACTERS, LONGEST_REASON_CHARACTERS = 1500, 300


def history(
    run: Annotated[int | None, typer.Argument(metavar="[ID]", help="Show this run whole.")] = None,
    agent: Annotated[str | None, typer.Option(help="Only this agent's runs.")] = None,
    search: Annotated[str, typer.Option(help="Only runs whose input or output has all these words.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="The most runs to list.")] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
) -> None:
    """List and search past runs, or show one with its prompts, replies, tokens and time.

    \b
    Examples:
      daybreak history --agent research --search "solar panels"
      daybreak history 12
    """
    zone = catalog.open_home().zone
    count_ticks()
    if run is not None and as_json:
        console.print_json(_run_as_json(interactions.get(run)))
    elif run is not None:
        print(printable(_run_as_text(interactions.get(run), zone)))
    elif as_json:
        console.print_json([_run_as_json(row) for row in interactions.recent(agent, search=search, limit=limit)])
    elif rows := interactions.recent(agent, search=search, limit=limit):
        lines = []
        for row in rows:
            result = shorten(row.output.lstrip("# ").partition("\n")[0] if row.document else row.output, 70)
            lines.append([str(row.id), _start_time(row, zone), row.agent, _status_and_verdict(row), result])
        print(text.render([Table(["id", "when", "agent", "state", "result"], lines)]), end="")
    else:
        print("No run matches." if agent or search else "No runs yet. Try `daybreak briefing`.")


def approve(run: RunId, undo: Undo = False) -> None:
    """Mark a run as good. An approved draft teaches the drafter your voice.

    \b
    Example:
      daybreak approve 12
    """
    _give_verdict_and_print(run, 0 if undo else 1)


def reject(
    run: RunId,
    reason: Annotated[str, typer.Argument(help="What was wrong with a draft. It guides the next ones.")] = "",
    undo: Undo = False,
) -> None:
    """Mark a run as bad. A rejected draft's topic does not come back.

    \b
    Example:
      daybreak reject 12 "too formal"
    """
    _give_verdict_and_print(run, 0 if undo else -1, "" if undo else shorten(reason, LONGEST_REASON_CHARACTERS))


def _give_verdict_and_print(run: int, value: Literal[1, 0, -1], reason: str = "") -> None:
    from agents.runner.after_run import refresh_page

    settings = catalog.open_home()
    give_verdict(run, value, reason)
    if interactions.get(run).file:
        refresh_page(settings)
    print(f"Run {run} is {REVIEWS.get(value, 'neither approved nor rejected')}.")


def _start_time(row: Interaction, zone: ZoneInfo) -> str:
    return f"{row.started.astimezone(zone):%Y-%m-%d %H:%M}" if row.started else row.timestamp


def _status_and_verdict(row: Interaction) -> str:
    return ", ".join(filter(None, [row.status, "rehearsal" if row.rehearsal else "", REVIEWS.get(row.approved)]))


def _run_as_text(row: Interaction, zone: ZoneInfo) -> str:
    parts = [f"Run {row.id}: {row.agent}, {_start_time(row, zone)}, {_status_and_verdict(row)}, {row.seconds:.1f} s"]
    parts += [f"Input: {row.input}"]
    parts += [f"File: {row.file}"] if row.file else []
    parts += [f"Warning: {warning}" for warning in row.warnings]
    parts += ["", row.output]
    for stage, state in research_runs.stages(row.id).items():
        cut = f"\n(`daybreak history {row.id} --json` has the rest.)" if len(state) > LONGEST_STAGE_CHARACTERS else ""
        parts += [f"--- Stage: {stage}", state[:LONGEST_STAGE_CHARACTERS] + cut, ""]
    for number, call in enumerate(model_calls.of_run(row.id), 1):
        cost = f"{plural(call.tokens_read, 'token')} read, {call.tokens_written:,} written, {call.seconds:.1f} s"
        parts += [f"--- Call {number}: {call.model}, {cost}", call.prompt]
        parts += [f"--- Failed: {call.error}" if call.error else f"--- Reply\n{call.reply}", ""]
    return "\n".join(parts)


def _run_as_json(row: Interaction) -> dict[str, Any]:
    stages = {stage: json.loads(state) for stage, state in research_runs.stages(row.id).items()}
    return asdict(row) | {"stages": stages, "calls": [asdict(call) for call in model_calls.of_run(row.id)]}
