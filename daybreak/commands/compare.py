"""`daybreak compare`: tries models on a small built-in set on this machine, and recommends one."""

import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from agents.ask.planned import next_call
from agents.ask.session import Session
from agents.briefing.focus import seriousness
from agents.digest import passages, summaries
from agents.digest.items import Item
from agents.digest.reading import Excerpt
from agents.inbox.judging import Judge
from agents.research.plan import make_inquiry, plan_searches
from agents.runner import catalog, console, execution
from memory.errors import DaybreakError
from memory.message import Address, Mail
from tools.evidence import claims
from tools.evidence.passages import Document, Passage, passages_of
from tools.model.client import Model, Usage
from tools.model.current import using
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.personal.tasks.task import Task
from tools.report.blocks import Paragraph, Table
from tools.report.text import render
from tools.run import Run
from tools.text import plural, sentences
from tools.writer.answering import answer_question

CASES = Path(__file__).with_name("compare_cases.toml")
MEASURES = ("planning", "tool choice", "valid JSON", "evidence", "sentences kept", "checking", "mail", "focus")
MORNING_TOKENS = 10_000  # with ten stories and a hundred mails
LONGEST_MORNING_MINUTES = 15
# The set is small, so a lead of less than this says little.
NEGLIGIBLE_LEAD_SHARE = 0.05


@dataclass(frozen=True)
class Score:
    model: str
    shares: dict[str, float]  # from 0 to 1, for each of `MEASURES`
    tokens: int
    seconds: float

    @property
    def quality(self) -> float:
        return fmean(self.shares.values())

    def morning_minutes(self) -> float:
        return MORNING_TOKENS * self.seconds / max(self.tokens, 1) / 60


def score_model(name: str) -> Score:
    """Run every built-in case on the model, through the agents' own code. It reads no input and logs no run."""
    settings = catalog.all_settings()(models={"ask": name})
    model = Model("ask", settings, private=False)
    run = Run("compare", 0, settings, datetime.now(settings.zone), model, rehearsal=True)
    model.ask("Hello", max_tokens=1)  # Loading it is not part of its speed.
    usage = model.usage = Usage(name)
    results: dict[str, list[bool]] = {measure: [] for measure in MEASURES}
    with using(model):
        for measure, trial in run.track(trials := _trials_by_measure(), f"Trying {name}", len(trials)):
            results[measure].append(trial(run))
            model.require_chat()
    shares = {measure: fmean(passed) for measure, passed in results.items() if passed}
    shares["valid JSON"] = 1 - usage.repairs / max(usage.schema_calls, 1)
    shares["sentences kept"] = usage.kept / max(usage.kept + usage.replaced, 1)
    return Score(name, shares, usage.tokens, usage.seconds)


def _trials_by_measure() -> list[tuple[str, Callable[[Run], bool]]]:
    cases = tomllib.loads(CASES.read_text("utf-8"))
    corpus = [passage for title, text in cases["corpus"].items() for passage in passages_of(Document(title, text))]
    made_claims = [(page, case) for page, made in cases["claims"].items() for case in made.items()]
    return [
        *(("planning", partial(_plans_enough_searches, question)) for question in cases["plans"]),
        *(("evidence", partial(_answers_correctly, corpus, *case)) for case in cases["questions"].items()),
        *(("sentences kept", partial(_writes_a_summary, *case)) for case in cases["news"].items()),
        *(("checking", partial(_judges_claim_correctly, cases["corpus"][page], *case)) for page, case in made_claims),
        *(("mail", partial(_spots_request_correctly, text, truth)) for text, truth in cases["mails"].items()),
        *(("focus", partial(_ranks_last_task_first, tasks)) for tasks in cases["days"]),
        *(("tool choice", partial(_chooses_right_tool, *case)) for case in cases["tool_requests"].items()),
    ]


def _plans_enough_searches(question: str, run: Run) -> bool:
    """Whether the model adds the two searches that are asked for, both on the subject and new."""
    return len(plan_searches(make_inquiry(question, ["web"], depth=2), run.model).queries) >= 3


def _answers_correctly(corpus: list[Passage], question: str, gold: str, run: Run) -> bool:
    """Whether the model's own checked answer has `gold`, or it gives none where `gold` is empty."""
    answer = answer_question(question, corpus, run.model)
    if not gold:
        return answer is None
    return answer is not None and answer.standing == "checked" and gold.casefold() in answer.text.casefold()


def _writes_a_summary(title: str, text: str, run: Run) -> bool:
    """Whether the model summarises the news text. Its sentences count towards "sentences kept"."""
    return bool(summaries.summary_of(run.model, [Excerpt(Item(title), passages.news_sentences(text, title))]))


def _judges_claim_correctly(premise: str, claim: str, truth: bool, run: Run) -> bool:
    """Whether the chat model alone is right on the claim. A small model's view would hide how chat models differ."""
    with suppress(ModelError):
        question = prompt(claims.__file__, "supported", premise=premise, claim=claim)
        return (run.model.chance_of_yes(question) > 0.5) == truth
    return False


def _spots_request_correctly(text: str, truth: bool, run: Run) -> bool:
    mail = Mail("", run.now, Address("A neighbour", ""), (), (), "", "Hello", text, (), "personal", False, False)
    judge = Judge(run.model)
    return bool(judge.requests_in(mail, sentences(text))) == truth and not judge.unsure


def _ranks_last_task_first(tasks: list[str], run: Run) -> bool:
    return max(tasks, key=lambda title: seriousness(Task(title), run.model)) == tasks[-1]


def _chooses_right_tool(request: str, right: str, run: Run) -> bool:
    """Whether the model's first call is right among all tools. A shortlist would hide how models differ."""
    with suppress(ModelError):
        return next_call(Session(run, request))[0].name == right
    return False


def compare(models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="Models that Ollama has.")]) -> None:
    """Try models on a small built-in set, with no network, and recommend one. It takes a few minutes a model.

    \b
    Example:
      daybreak compare qwen3.5:2b qwen3:4b-instruct
    """
    catalog.load_settings()
    names, scores = list(dict.fromkeys(models)), []
    for name in names:
        try:
            scores.append(score_model(name))
        except ModelError as error:
            console.complain(f"{name} is left out. {error}")
    if not scores:
        raise DaybreakError("No model could be tried. `daybreak model list` shows those that Ollama has.")
    rows = []
    for score in scores:
        shares = [f"{score.shares[measure]:.0%}" for measure in MEASURES]
        rows.append([score.model, *shares, f"{score.tokens:,}", f"{score.seconds:.0f} s"])
    print(render([Table(["model", *MEASURES, "tokens", "time"], rows), Paragraph(recommend(scores))]), end="")
    raise typer.Exit(0 if len(scores) == len(names) else execution.DEGRADED)


def recommend(scores: list[Score]) -> str:
    """Advice to take the fastest model that is about as good as the best of those that finish a morning in time."""
    in_time = [score for score in scores if score.morning_minutes() <= LONGEST_MORNING_MINUTES]
    best = max(in_time or [min(scores, key=Score.morning_minutes)], key=lambda score: score.quality)
    as_good = [score for score in in_time or [best] if score.quality >= best.quality - NEGLIGIBLE_LEAD_SHARE]
    choice = min(as_good, key=Score.morning_minutes)
    if not in_time:
        why = "it is the fastest, though all are slow here"
    elif choice is not best:
        why = f"it is about as good as {best.model}, and faster"
    else:
        why = "it scores best" + (" of those that are fast enough here" if len(in_time) < len(scores) else "")
    minutes = plural(max(1, round(choice.morning_minutes())), "minute")
    how = f"To use it: daybreak model add {choice.model} --use"
    return f"For this machine, take {choice.model}: {why}. A full morning would take it about {minutes}. {how}"
