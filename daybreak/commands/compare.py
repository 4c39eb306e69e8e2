"""`daybreak compare`: tries models on this machine, and recommends one."""

from typing import Annotated

import typer

from agents.runner.catalog import load_settings
from agents.runner.console import complain
from agents.runner.execution import DEGRADED
from daybreak.trials.scoring import MEASURES, Score, score_model
from memory.errors import DaybreakError
from tools.model.errors import ModelError
from tools.report import text
from tools.report.blocks import Paragraph, Table
from tools.text import plural

MORNING_TOKENS = 10_000  # with ten stories and a hundred mails
LONGEST_MORNING_MINUTES = 15
# The set is small, so a lead of less than this says little.
NEGLIGIBLE_LEAD_SHARE = 0.05


def compare(models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="Models that Ollama has.")]) -> None:
    """Try models on a small built-in set, with no network, and recommend one. It takes a few minutes a model.

    \b
    Example:
      daybreak compare qwen3.5:2b qwen3:4b-instruct
    """
    load_settings()
    names, scores = list(dict.fromkeys(models)), []
    for name in names:
        try:
            scores.append(score_model(name))
        except ModelError as error:
            complain(f"{name} is left out. {error}")
    if not scores:
        raise DaybreakError("No model could be tried. `daybreak model list` shows those that Ollama has.")
    rows = list(map(_table_row, scores))
    print(text.render([Table(["model", *MEASURES, "tokens", "time"], rows), Paragraph(recommend(scores))]), end="")
    raise typer.Exit(0 if len(scores) == len(names) else DEGRADED)


def _table_row(score: Score) -> list[str]:
    shares = [f"{score.shares[measure]:.0%}" for measure in MEASURES]
    return [score.model, *shares, f"{score.tokens:,}", f"{score.seconds:.0f} s"]


def recommend(scores: list[Score]) -> str:
    """The advice on which model to take: the fastest of those about as good as the best.

    Only models that finish a morning in time count, if there are any.
    """
    in_time = [score for score in scores if _morning_minutes(score) <= LONGEST_MORNING_MINUTES]
    best = max(in_time or [min(scores, key=_morning_minutes)], key=lambda score: score.quality)
    as_good = [score for score in in_time or [best] if score.quality >= best.quality - NEGLIGIBLE_LEAD_SHARE]
    choice = min(as_good, key=_morning_minutes)
    if not in_time:
        why = "it is the fastest, though all are slow here"
    elif choice is not best:
        why = f"it is about as good as {best.model}, and faster"
    else:
        why = "it scores best" + (" of those that are fast enough here" if len(in_time) < len(scores) else "")
    minutes = plural(max(1, round(_morning_minutes(choice))), "minute")
    return (
        f"For this machine, take {choice.model}: {why}. A full morning would take it about {minutes}. "
        f"To use it: daybreak model add {choice.model} --use"
    )


def _morning_minutes(score: Score) -> float:
    """The minutes that a full morning would take at the speed that the model showed."""
    return MORNING_TOKENS * score.seconds / max(score.tokens, 1) / 60
