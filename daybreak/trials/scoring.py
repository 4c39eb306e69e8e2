"""Runs the built-in cases on one model, through the very code that the agents use."""

import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from statistics import fmean

from agents.ask.planned import next_call
from agents.ask.session import Session
from agents.briefing.focus import seriousness
from agents.digest.items import Item
from agents.digest.passages import news_sentences
from agents.digest.reading import Excerpt
from agents.digest.summaries import summary_of
from agents.inbox.judging import Judge
from agents.research.plan import make_inquiry, plan_searches
from agents.runner.catalog import all_settings
from memory.message import Address, Mail
from tools.evidence import claims
from tools.evidence.passages import Document, Passage, passages_of
from tools.model.client import Model, Usage
from tools.model.current import using
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.personal.tasks.task import Task
from tools.run import Run
from tools.text import sentences
from tools.writer.answering import answer_question

CASES = Path(__file__).with_name("cases.toml")
MEASURES = ("planning", "tool choice", "valid JSON", "evidence", "sentences kept", "checking", "mail", "focus")


@dataclass(frozen=True)
class Score:
    model: str
    shares: dict[str, float]
    """From 0 to 1, for each of `MEASURES`."""
    tokens: int
    seconds: float

    @property
    def quality(self) -> float:
        """The mean of the shares, from 0 to 1."""
        return fmean(self.shares.values())


def score_model(name: str) -> Score:
    """Run every built-in case on the named model, and return its score. Raises ModelError if it can't be had.

    None of the user's inputs is read, and no run is logged.
    """
    settings = all_settings()(models={"ask": name})
    model = Model("ask", settings, private=False)
    run = Run("compare", 0, settings, datetime.now(settings.zone), model, rehearsal=True)
    model.ask("Hello", max_tokens=1)  # Loading it is not part of its speed.
    usage = model.usage = Usage(name)
    results: dict[str, list[bool]] = {measure: [] for measure in MEASURES}
    with using(model):
        for measure, trial in run.track(trials := _trials(), f"Trying {name}", len(trials)):
            results[measure].append(trial(run))
            model.require_chat()
    shares = {measure: fmean(passed) for measure, passed in results.items() if passed} | {
        "valid JSON": 1 - usage.repairs / max(usage.schema_calls, 1),
        "sentences kept": usage.kept / max(usage.kept + usage.replaced, 1),
    }
    return Score(name, shares, usage.tokens, usage.seconds)


def _trials() -> list[tuple[str, Callable[[Run], bool]]]:
    """Each built-in case as its measure's name and a function that says whether a run's model passes it."""
    cases = tomllib.loads(CASES.read_text("utf-8"))
    corpus = [passage for title, text in cases["corpus"].items() for passage in passages_of(Document(title, text))]
    return [
        *(("planning", partial(_plans_enough_searches, question)) for question in cases["plans"]),
        *(("evidence", partial(_answers_correctly, corpus, *case)) for case in cases["questions"].items()),
        *(("sentences kept", partial(_writes_a_summary, *case)) for case in cases["news"].items()),
        *(
            ("checking", partial(_judges_claim_correctly, cases["corpus"][page], claim, truth))
            for page, made in cases["claims"].items()
            for claim, truth in made.items()
        ),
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
    return bool(summary_of(run.model, [Excerpt(Item(title), news_sentences(text, title))]))


def _judges_claim_correctly(premise: str, claim: str, truth: bool, run: Run) -> bool:
    """Whether the chat model alone says rightly if the premise supports the claim.

    The agents weigh its view against a small model's, which would hide how chat models differ.
    """
    with suppress(ModelError):
        question = prompt(claims.__file__, "supported", premise=premise, claim=claim)
        return (run.model.chance_of_yes(question) > 0.5) == truth
    return False


def _spots_request_correctly(text: str, truth: bool, run: Run) -> bool:
    """Whether the model says rightly, and surely, if a mail with this text asks for something."""
    mail = Mail("", run.now, Address("A neighbour", ""), (), (), "", "Hello", text, (), "personal", False, False)
    judge = Judge(run.model)
    return bool(judge.requests_in(mail, sentences(text))) == truth and not judge.unsure


def _ranks_last_task_first(tasks: list[str], run: Run) -> bool:
    """Whether the model takes the last of the tasks for the most serious."""
    return max(tasks, key=lambda title: seriousness(Task(title), run.model)) == tasks[-1]


def _chooses_right_tool(request: str, right: str, run: Run) -> bool:
    """Whether the model's first call for the request is to the right tool.

    It sees every tool: a guided model's shortlist would hide how models differ.
    """
    with suppress(ModelError):
        return next_call(Session(run, request))[0].name == right
    return False
