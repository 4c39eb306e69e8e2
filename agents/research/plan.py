"""Checks what was asked, and plans the first searches within the budget of its depth."""

import re
from contextlib import suppress
from dataclasses import dataclass

from pydantic import BaseModel, Field

from memory.errors import UsageError
from tools.evidence.passages import Passage
from tools.evidence.terms import names, terms
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.text import one_line, shorten
from tools.web.search import MAX_QUERY_CHARACTERS, check_sources

LONGEST_QUESTION = 1000
MOST_RESULTS = 20


@dataclass(frozen=True)
class Depth:
    results: int  # Hits asked of each source.
    pages: int  # Pages read in a round.
    rounds: int  # Further searches that the model may ask for, when it finds no answer.
    planned: int  # Searches that the model adds at the start.


DEPTHS = {1: Depth(8, 10, 1, 0), 2: Depth(10, 16, 2, 2), 3: Depth(15, 24, 3, 4)}


class Inquiry(BaseModel):
    question: str
    sources: list[str]
    depth: int
    max_results: int


class Searches(BaseModel):
    queries: list[str]


class PlannedSection(BaseModel):
    heading: str
    search: str


class Outline(BaseModel):
    sections: list[PlannedSection] = Field(max_length=4)


class _Ideas(BaseModel):
    queries: list[str] = Field(min_length=1, max_length=4)


class _Keywords(BaseModel):
    keywords: list[str] = Field(min_length=1, max_length=5)


def make_inquiry(question: str, sources: list[str], depth: int, max_results: int | None = None) -> Inquiry:
    question = one_line(question)
    if not re.search(r"\w", question):
        raise UsageError('The question is empty. Ask one, as in: daybreak research "Who founded Harvard?"')
    if len(question) > LONGEST_QUESTION:
        excess = f"The question has {len(question):,} characters, and the limit is {LONGEST_QUESTION:,}."
        raise UsageError(f"{excess} Ask it in a sentence or two.")
    if depth not in DEPTHS:
        raise UsageError(f"There is no depth {depth}. Choose 1, 2 or 3.")
    if max_results is not None and not 1 <= max_results <= MOST_RESULTS:
        raise UsageError(f"--max-results {max_results} is out of range. Choose from 1 to {MOST_RESULTS}.")
    if not sources:
        raise UsageError('No source is set. Give --source web, or set sources = ["web"] under [research].')
    results = max_results or DEPTHS[depth].results
    return Inquiry(question=question, sources=check_sources(sources), depth=depth, max_results=results)


def plan_searches(inquiry: Inquiry, model: Model) -> Searches:
    """The first searches: the question, its names if it is too long to send whole, and the model's ideas."""
    question, queries = inquiry.question, [inquiry.question]
    if len(question) > MAX_QUERY_CHARACTERS and names(question):
        queries.append(" ".join(names(question)))
    if count := DEPTHS[inquiry.depth].planned:
        with suppress(ModelError):
            ideas = model.ask(prompt(__file__, "plan", question=question, count=count), _Ideas, max_tokens=90).queries
            asked = set(terms(question))
            # One that shares no word with the question has wandered off.
            fresh = {frozenset(terms(idea)): one_line(idea) for idea in ideas if asked & set(terms(idea))}
            queries += [idea for stems, idea in fresh.items() if not stems <= asked][:count]
    return Searches(queries=queries)


def plan_outline(question: str, titles: list[str], model: Model) -> Outline:
    """The model's sections for an open question, each with a search. Empty if the model fails."""
    with suppress(ModelError):
        asked = prompt(__file__, "outline", question=question, titles=titles)
        planned = model.ask(asked, Outline, max_tokens=200, temperature=0).sections
        tidy = [PlannedSection(heading=shorten(part.heading, 80), search=one_line(part.search)) for part in planned]
        return Outline(sections=[part for part in tidy if terms(part.heading) and terms(part.search)])
    return Outline(sections=[])


def further_search(question: str, read: list[Passage], model: Model, *, for_outcome: bool = False) -> Searches:
    """The model's next search, once it has seen the passages in `read`. Empty if it adds no word."""
    asked = prompt(__file__, "further", question=question, read=read[:2], for_outcome=for_outcome)
    with suppress(ModelError):
        idea = " ".join([question if for_outcome else "", *model.ask(asked, _Keywords, max_tokens=60).keywords])
        idea = " ".join(dict.fromkeys(one_line(idea).split()))
        if set(terms(idea)) - set(terms(question)):
            return Searches(queries=[idea])
    return Searches(queries=[])
