"""The research box, and the progress page of any job. That reloads itself, so that no page needs a script."""

import re

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from agents.research.declaration import ResearchSettings
from agents.research.plan import make_inquiry
from agents.runner.catalog import load_settings
from daybreak.web.api import ResearchRequest
from daybreak.web.jobs import Job, Jobs
from daybreak.web.views import Form, view
from memory.errors import UsageError

router = APIRouter(include_in_schema=False)


@router.get("/ask")
async def research_form(request: Request) -> Response:
    return _research_page(request)


@router.post("/ask")
async def submit_research(fields: Form, request: Request) -> Response:
    question = fields.get("question", "")
    if not re.search(r"\w", question):
        return _research_page(request, question, "Type a question first, such as “Why is the sky blue?”")
    try:
        make_inquiry(question, ["web"], depth=1)
    except UsageError as error:
        return _research_page(request, question, str(error))
    return ResearchRequest(question=question).submit(request).redirect_to_progress()


@router.get("/ask/{name}")
async def progress_page(name: str, request: Request) -> Response:
    """The page with a job's steps so far, or a redirect to its result once it is done."""
    job, unfinished = _job_by_id(name, request), request.app.state.jobs.unfinished()
    if job in unfinished:
        return view("progress", job=job, question=job.question, ahead=unfinished.index(job))
    return RedirectResponse(job.result_page(job.outcome.result()), 303)


@router.post("/ask/{name}")
async def answer_consent_question(name: str, fields: Form, request: Request) -> Response:
    job = _job_by_id(name, request)
    if (question := job.question) and fields.get("question") == question.id:
        job.question = None
        question.answer.put(fields.get("answer") == "yes")
    return job.redirect_to_progress()


def _job_by_id(name: str, request: Request) -> Job:
    jobs: Jobs = request.app.state.jobs
    if name not in jobs.by_id:
        raise HTTPException(
            404, "The server no longer knows that question. Its answer may be in the archive or a chat."
        )
    return jobs.by_id[name]


def _research_page(request: Request, typed: str = "", problem: str = "") -> Response:
    """The page with the research box and the jobs under way. A refused question stays in the box, to be mended."""
    jobs: Jobs = request.app.state.jobs
    users_jobs = [job for job in jobs.unfinished() if not job.by_guest]
    sources = load_settings().of(ResearchSettings).sources
    return view("ask", 422 if problem else 200, sources=sources, jobs=users_jobs, typed=typed, problem=problem)
