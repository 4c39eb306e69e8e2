"""Checks what was asked, and plans the first searches within the budget of its depth."""

import re
from dataclasses import dataclass

from pydantic import BaseModel, Field

from agents.research.state import Plan, Request
from memory.errors import UsageError
from tools.evidence.question import Question
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.text import one_line
from tools.web.search import MAX_QUERY, check_sources

LONGEST_QUESTION = 1000
MOST_RESULTS = 20


@dataclass(frozen=True)
class Budget:
    results: int
    """Hits asked of each source."""
    pages: int
    """Pages read in a round."""
    rounds: int
    """Further rounds of searching, where a gap is left."""
    planned: int
    """Searches that the model may add."""
    findings: int
    """For a broad question; one that asks for a fact gets half."""


BUDGETS = {1: Budget(8, 10, 1, 0, 8), 2: Budget(10, 16, 2, 2, 12), 3: Budget(15, 24, 3, 4, 18)}


class Searches(BaseModel):
    searches: list[str] = Field(min_length=1, max_length=4)


def make_request(question: str, sources: list[str], depth: int, max_results: int | None = None) -> Request:
    question = one_line(question)
    if not re.search(r"\w", question):
        raise UsageError('The question is empty. Ask one, as in: daybreak research "Who founded Harvard?"')
    if len(question) > LONGEST_QUESTION:
        raise UsageError(
            f"The question has {len(question):,} characters, and the limit is {LONGEST_QUESTION:,}. "
            "Ask it in a sentence or two."
        )
    if depth not in BUDGETS:
        raise UsageError(f"There is no depth {depth}. Choose 1, 2 or 3.")
    if max_results is not None and not 1 <= max_results <= MOST_RESULTS:
        raise UsageError(f"--max-results {max_results} is out of range. Choose from 1 to {MOST_RESULTS}.")
    if not sources:
        raise UsageError('No source is set. Give --source web, or set sources = ["web"] under [research].')
    results = max_results or BUDGETS[depth].results
    return Request(question=question, sources=check_sources(sources), depth=depth, max_results=results)


def plan_searches(request: Request, model: Model) -> Plan:
    """The question as it stands. The names in one too long to send whole, and at greater depth the model's ideas."""
    question = Question(request.question)
    queries = [question.topic]
    if len(question.text) > MAX_QUERY and question.names:
        queries.append(" ".join(question.names))
    if count := BUDGETS[request.depth].planned:
        ideas = _ask_for_searches(model, prompt(__file__, "plan", question=question.text, count=count))
        # One that shares no word with the question has wandered off.
        fresh = {frozenset(terms(idea)): idea for idea in ideas if question.terms & set(terms(idea))}
        queries += [idea for stems, idea in fresh.items() if not stems <= question.terms][:count]
    return Plan(queries=queries)


def reword(request: Request, model: Model) -> Plan:
    """For a question that found nothing as it stood: most of the web is indexed under English keywords."""
    return Plan(queries=_ask_for_searches(model, prompt(__file__, "reword", question=request.question))[:2])


def _ask_for_searches(model: Model, text: str) -> list[str]:
    try:
        return [one_line(search) for search in model.ask(text, Searches, max_tokens=90).searches if terms(search)]
    except ModelError:
        return []
