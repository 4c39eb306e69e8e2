"""The server's jobs, done one at a time as the model can do no more, and `POST /research`, which queues one.

A guest is a caller without the token. Their research leaves only a log row, and the reply names no local path.
"""

import asyncio
import queue
import re
import secrets
import threading
import traceback
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Any, cast

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field, field_validator

from agents.research.plan import LONGEST_QUESTION, MOST_RESULTS, make_inquiry
from agents.research.report import ResearchReport
from agents.runner import loader, logbook
from agents.runner.agent import Agent
from agents.runner.execution import Outcome, framed
from memory.errors import DaybreakError, UsageError
from tools.model.client import Usage
from tools.report import markdown
from tools.report.blocks import Block, Report
from tools.run import Run
from tools.web.search import SOURCES, check_sources

MOST_UNFINISHED = 8
MOST_REMEMBERED = 50
CONSENT_SECONDS = 300
_random_id = partial(secrets.token_urlsafe, 8)
WITHHELD = "Something failed on this machine. Send the server's token to be told what."
_WEB_ADDRESS = re.compile(r"https?://\S+")
_PATH_SEPARATOR = re.compile(r"[/\\]")


@dataclass
class ConsentQuestion:
    """An action of the assistant that waits for the user's yes or no on the progress page."""

    reason: str
    action: str
    id: str = field(default_factory=_random_id)  # so that a page left open can't allow a later action
    answer: queue.SimpleQueue[bool] = field(default_factory=queue.SimpleQueue)


@dataclass
class Job:
    title: str
    work: Callable[["Job"], Outcome]
    result_page: Callable[[Outcome], str] = lambda outcome: f"/runs/{outcome.id}"  # the address that shows its outcome
    by_guest: bool = False
    id: str = field(default_factory=_random_id)
    stages: list[str] = field(default_factory=list)
    question: ConsentQuestion | None = None
    outcome: Future[Outcome] = field(default_factory=Future)

    def redirect_to_progress(self) -> RedirectResponse:
        return RedirectResponse(f"/ask/{self.id}", 303)

    def ask_consent(self, reason: str, action: str) -> bool:
        """Wait for the user's answer on the progress page. Silence is a no."""
        self.question = question = ConsentQuestion(reason, action)
        try:
            return question.answer.get(timeout=CONSENT_SECONDS)
        except queue.Empty:
            return False
        finally:
            self.question = None


class Jobs:
    """The queue of jobs and the thread that runs them. Only the server's event loop may use it."""

    def __init__(self) -> None:
        self.by_id: dict[str, Job] = {}
        self._waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
        # A daemon, so that Ctrl-C does not wait for it. An interrupted research resumes when it is asked again.
        threading.Thread(target=self._run_jobs_forever, daemon=True).start()

    def unfinished(self) -> list[Job]:
        return [job for job in self.by_id.values() if not job.outcome.done()]

    def submit(self, job: Job) -> Job:
        if len(self.unfinished()) >= MOST_UNFINISHED:
            message = f"{MOST_UNFINISHED} questions are waiting already. Ask again when one is answered."
            raise HTTPException(429, message, headers={"Retry-After": "30"})
        self.by_id = dict([*self.by_id.items(), (job.id, job)][-MOST_REMEMBERED:])
        self._waiting.put(job)
        return job

    def _run_jobs_forever(self) -> None:
        while True:
            job = self._waiting.get()
            if not job.outcome.set_running_or_notify_cancel():
                continue
            try:
                job.outcome.set_result(job.work(job))
            except DaybreakError as error:
                job.outcome.set_exception(error)
            except Exception:
                logbook.log(f"a job of the server crashed: {traceback.format_exc()}")
                job.outcome.set_exception(DaybreakError("That crashed. logs/daybreak.log has the details."))


def jobs_of(request: Request) -> Jobs:
    return cast(Jobs, request.app.state.jobs)


class ResearchRequest(BaseModel, extra="forbid", strict=True):
    question: str = Field(description=f"What to find out, in at most {LONGEST_QUESTION:,} characters.")
    max_results_per_source: int | None = Field(
        default=None, ge=1, le=MOST_RESULTS, description=f"How many hits to ask of each source: 1 to {MOST_RESULTS}."
    )
    include_sources: list[str] | None = Field(
        default=None, min_length=1, description=f"Any of {', '.join(SOURCES)}. Default: those in the settings."
    )

    @field_validator("question", "include_sources")
    @classmethod
    def _check_as_the_command_does(cls, value: str | list[str] | None) -> str | list[str] | None:
        try:
            if isinstance(value, str):
                return make_inquiry(value, list(SOURCES), depth=1).question
            return value and check_sources(value)
        except UsageError as error:
            raise ValueError(error) from None

    def submit(self, request: Request) -> Job:
        """Queue the research as a job of the server. A guest's report is written to no file."""
        is_guest = request.state.is_guest

        def work(job: Job) -> Outcome:
            agent = without_file(loader.load_agent("research")) if is_guest else loader.load_agent("research")
            options: dict[str, Any] = {"source": self.include_sources, "max_results": self.max_results_per_source}
            return agent.run(on_stage=job.stages.append, question=self.question, **options)

        return jobs_of(request).submit(Job(self.question, work, by_guest=is_guest))


class ResearchReply(ResearchReport):
    id: int = Field(description="The run's number in daybreak history.")
    file: str | None = Field(description="Where the report was written. Without the token, it is not saved.")
    warnings: list[str] = Field(description="What failed on the way: a source, or the model.")
    hints: list[str]
    model: dict[str, Any] = Field(description="Its name, calls and tokens, and its sentences kept and replaced.")
    report_markdown: str = Field(description="The whole report.")


class AlwaysJson(APIRoute):
    """A route that reads any body as JSON, as `curl -d` calls it a form. The guard's Origin check keeps forms out."""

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
        return public_reply(outcome)
    return outcome.data | {"report_markdown": markdown.render(outcome.blocks)}


class UnfiledReport(Report, extra="allow"):
    """A report that is written to no file, which keeps its run out of every edition."""

    _blocks: list[Block]

    def file_name(self, day: date) -> None:
        return None

    def blocks(self) -> list[Block]:
        return self._blocks


def without_file(agent: Agent) -> Agent:
    def run_unfiled(run: Run, **options: Any) -> Report:
        report = agent.function(run, **options)
        copy = UnfiledReport(**report.model_dump(mode="json"))
        copy._blocks = report.blocks()
        return copy

    return replace(agent, function=run_unfiled)


def without_local_paths(message: str) -> str:
    """The message, or a general one if it names a path. It goes whole, as a path with spaces has no clear end."""
    return WITHHELD if _PATH_SEPARATOR.search(_WEB_ADDRESS.sub("", message)) else message


def public_reply(outcome: Outcome) -> dict[str, Any]:
    """The API's reply to a guest: the run's data and Markdown, without the footer and without local paths."""
    reply = outcome.data.copy()
    reply |= {kind: list(dict.fromkeys(map(without_local_paths, reply[kind]))) for kind in ("warnings", "hints")}
    name = reply["model"]["name"]  # It may be a file's path.
    reply["model"] = reply["model"] | {"name": name and _PATH_SEPARATOR.split(name)[-1]}
    *blocks, _footer = framed(outcome.report.blocks(), reply["warnings"], reply["hints"], Usage(""), 0)
    return reply | {"report_markdown": markdown.render(blocks)}
