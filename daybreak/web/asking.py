"""The research box. Its progress page reloads itself, so that no page of the server needs a script."""

import re

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from agents.research.declaration import ResearchSettings
from agents.research.plan import make_inquiry
from agents.runner.catalog import load_settings
from daybreak.web.api import ResearchRequest
from daybreak.web.buttons import Form
from daybreak.web.jobs import Jobs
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
    jobs: Jobs = request.app.state.jobs
    if name not in jobs.by_id:
        raise HTTPException(404, "The server no longer knows that question. If it was answered, it is in the archive.")
    job, unfinished = jobs.by_id[name], jobs.unfinished()
    if job in unfinished:
        return view("progress", job=job, ahead=unfinished.index(job))
    return RedirectResponse(f"/runs/{job.outcome.result().id}", 303)


def _box(request: Request, typed: str = "", problem: str = "") -> Response:
    """A question that is refused stays in the box, to be mended."""
    jobs: Jobs = request.app.state.jobs
    own = [job for job in jobs.unfinished() if not job.by_guest]
    sources = load_settings().of(ResearchSettings).sources
    return view("ask", 422 if problem else 200, sources=sources, jobs=own, typed=typed, problem=problem)
