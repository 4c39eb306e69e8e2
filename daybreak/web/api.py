"""`POST /research`: researches a program's question, and replies with the report."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field, field_validator

from agents.research.plan import LONGEST_QUESTION, MOST_RESULTS, make_inquiry
from agents.research.report import ResearchReport
from agents.runner.execution import Outcome
from agents.runner.loader import load_agent
from daybreak.web import guests
from daybreak.web.jobs import MOST_UNFINISHED, Job, Jobs
from memory.errors import UsageError
from tools.report import markdown
from tools.web.search import SOURCES, check_sources


class ResearchRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    question: str = Field(description=f"What to find out, in at most {LONGEST_QUESTION:,} characters.")
    max_results_per_source: int | None = Field(
        default=None, ge=1, le=MOST_RESULTS, description=f"How many hits to ask of each source: 1 to {MOST_RESULTS}."
    )
    include_sources: list[str] | None = Field(
        default=None, min_length=1, description=f"Any of {', '.join(SOURCES)}. Default: those in the settings."
    )

    @field_validator("question")
    @classmethod
    def _check_question(cls, question: str) -> str:
        try:
            return make_inquiry(question, list(SOURCES), depth=1).question
        except UsageError as error:
            raise ValueError(error) from None

    @field_validator("include_sources")
    @classmethod
    def _check_source_names(cls, names: list[str] | None) -> list[str] | None:
        try:
            return names and check_sources(names)
        except UsageError as error:
            raise ValueError(error) from None

    def submit(self, request: Request) -> Job:
        """Queue the research as a job of the server. A guest's report is written to no file."""
        jobs: Jobs = request.app.state.jobs
        is_guest = request.state.is_guest

        def work(job: Job) -> Outcome:
            agent = guests.without_file(load_agent("research")) if is_guest else load_agent("research")
            options: dict[str, Any] = {"source": self.include_sources, "max_results": self.max_results_per_source}
            return agent.run(on_stage=job.stages.append, question=self.question, **options)

        return jobs.submit(Job(self.question, work, by_guest=is_guest))


class ResearchReply(ResearchReport):
    id: int = Field(description="The run's number in daybreak history.")
    file: str | None = Field(description="Where the report was written. Without the token, it is not saved.")
    warnings: list[str] = Field(description="What failed on the way: a source, or the model.")
    hints: list[str]
    model: dict[str, Any] = Field(description="Its name, calls and tokens, and its sentences kept and replaced.")
    report_markdown: str = Field(description="The whole report.")


class AlwaysJson(APIRoute):
    """A route that reads its body as JSON whatever its Content-Type, since `curl -d` calls the body a form.

    The guard's Origin check is what keeps real forms out.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def as_json(request: Request) -> Response:
            headers = [header for header in request.scope["headers"] if header[0] != b"content-type"]
            request.scope["headers"] = [*headers, (b"content-type", b"application/json")]
            return await handle(Request(request.scope, request.receive))

        return as_json


router = APIRouter(route_class=AlwaysJson)


@router.post(
    "/research",
    response_model=None,
    responses={
        200: {"model": ResearchReply, "description": "The report, also when the sources hold no answer."},
        401: {"description": "The server is not on loopback, and the token is missing."},
        422: {"description": "The request is wrong. Each entry of detail has the field in loc and why in msg."},
        429: {"description": f"{MOST_UNFINISHED} questions are waiting already."},
        500: {"description": "No report could be written. detail says why."},
    },
)
async def research(body: ResearchRequest, request: Request) -> dict[str, Any]:
    """Research a question, and reply once the report is written. That can take minutes on a CPU."""
    outcome = await asyncio.wrap_future(body.submit(request).outcome)
    if request.state.is_guest:
        return guests.public_reply(outcome)
    return outcome.data | {"report_markdown": markdown.render(outcome.blocks)}
