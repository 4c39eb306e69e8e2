"""The research box. Its progress page reloads itself, so that no page of the server needs a script."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from agents.research.declaration import ResearchSettings
from agents.research.plan import LONGEST_QUESTION
from agents.runner.catalog import load_settings
from daybreak.web.api import ResearchRequest
from daybreak.web.jobs import Jobs
from daybreak.web.reader import Form
from daybreak.web.views import view

router = APIRouter(include_in_schema=False)


@router.get("/ask")
async def box(request: Request) -> Response:
    jobs: Jobs = request.app.state.jobs
    own = [job for job in jobs.unfinished() if not job.by_guest]
    return view("ask", sources=load_settings().of(ResearchSettings).sources, longest=LONGEST_QUESTION, jobs=own)


@router.post("/ask")
async def ask(fields: Form, request: Request) -> Response:
    job = ResearchRequest(question=fields.get("question", "")).submit(request)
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
