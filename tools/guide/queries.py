"""A guided model writes a query for one table, and then states its result."""

from collections.abc import Sequence
from datetime import date

from pydantic import BaseModel

from tools.model.client import Model
from tools.model.prompts import prompt
from tools.text import one_line

LONGEST_QUERY_TOKENS = 150


class Query(BaseModel):
    sql: str


def write_query(model: Model, question: str, schema: str, rows: Sequence[str], today: date, failed: str = "") -> str:
    """SQL for the question. `rows` are those that a search has found, and `failed` tells of an earlier try."""
    asked = prompt(__file__, "query", question=question, schema=schema, rows=rows, today=today, failed=failed)
    return model.ask(asked, Query, max_tokens=LONGEST_QUERY_TOKENS, temperature=0).sql


def state_result(model: Model, question: str, result: str, refusal: str = "") -> str:
    """A sentence that answers the question with the query's result."""
    asked = prompt(__file__, "state", question=question, result=result, refusal=refusal)
    return one_line(model.ask(asked, max_tokens=model.budget.reply, temperature=0))
