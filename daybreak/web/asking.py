"""The research box, and the progress page of any job. That reloads itself, so that no page needs a script."""

import re

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from agents.research.declaration import ResearchSettings
from agents.research.plan import make_inquiry
from agents.runner.catalog import load_settings
from daybreak.web.api import ResearchRequest
from daybreak.web.buttons import Form
from daybreak.web.jobs import Job, Jobs
from daybreak.web.views import view
from memory.errors import UsageError

router = APIRouter(include_in_schema=False)


@router.get("/ask")
async def box(request: Request) -> Response:
    return _box(request)


@router.post("/ask")
async def ask(fields: Form, request: Request) -> Response:
    question = fields.get("question", "")
    if not re.search(r"\w", question):
        return _box(request, question, "Type a question first, such as “Why is the sky blue?”")
    try:
        make_inquiry(question, ["web"], depth=1)
    except UsageError as error:
        return _box(request, question, str(error))
    job = ResearchRequest(question=question).submit(request)
    return RedirectResponse(f"/ask/{job.id}", 303)


@router.get("/ask/{name}")
async def progress(name: str, request: Request) -> Response:
    job, unfinished = _job(name, request), request.app.state.jobs.unfinished()
    if job in unfinished:
        return view("progress", job=job, question=job.question, ahead=unfinished.index(job))
    return RedirectResponse(job.place_of(job.outcome.result()), 303)


@router.post("/ask/{name}")
async def consent(name: str, fields: Form, request: Request) -> Response:
    job = _job(name, request)
    if (question := job.question) and fields.get("question") == question.id:
        job.question = None
        question.answer.put(fields.get("answer") == "yes")
    return RedirectResponse(f"/ask/{job.id}", 303)


def _job(name: str, request: Request) -> Job:
    jobs: Jobs = request.app.state.jobs
    if name not in jobs.by_id:
        raise HTTPException(
            404, "The server no longer knows that question. Its answer may be in the archive or a chat."
        )
    return jobs.by_id[name]


def _box(request: Request, typed: str = "", problem: str = "") -> Response:
    """A question that is refused stays in the box, to be mended."""
    jobs: Jobs = request.app.state.jobs
    own = [job for job in jobs.unfinished() if not job.by_guest]
    sources = load_settings().of(ResearchSettings).sources
    return view("ask", 422 if problem else 200, sources=sources, jobs=own, typed=typed, problem=problem)
