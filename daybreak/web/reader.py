"""The private pages: editions, the archive, and their buttons."""

import re
from datetime import date
from typing import Annotated, Literal
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel, Field

from agents.digest.ratings import rate
from agents.runner.after_run import refresh_page
from agents.runner.catalog import load_settings
from agents.runner.page.rendering import render
from daybreak.web import guests
from daybreak.web.views import view
from memory import archive, interactions, mail
from memory.errors import UsageError
from memory.interactions import Interaction
from memory.ratings import Kind
from tools.files import read_limited
from tools.html_text import plain_text
from tools.outputs import LARGEST_OUTPUT, is_own_output
from tools.text import one_line, shorten

MOST_MATCHES = 100
EXCERPT = 240
_MEDIA_TYPES = {".svg": "image/svg+xml", ".html": "text/html"}

router = APIRouter(include_in_schema=False)


async def _form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode(errors="replace")))


Form = Annotated[dict[str, str], Depends(_form)]


class RateForm(BaseModel):
    url: str
    rating: Kind
    anchor: str = ""


class MarkForm(BaseModel):
    box: str = Field(pattern=r"^(done|mute):[0-9a-f]{12}$")


class ReviewForm(BaseModel):
    id: int
    verdict: Literal["approve", "reject"]


@router.get("/")
def today() -> Response:
    return HTMLResponse(render(load_settings(), controls=True))


@router.get("/editions/{day}")
def edition(day: date) -> Response:
    if day not in archive.days():
        raise HTTPException(404, f"There is no edition of {day}.")
    return HTMLResponse(render(load_settings(), day, controls=True))


@router.get("/archive")
def search(q: Annotated[str, Query(max_length=500)] = "") -> Response:
    words = one_line(q)
    runs = interactions.recent(search=words, limit=MOST_MATCHES) if words else []
    matches = [(run, _excerpt(run, words)) for run in runs if run.document and not guests.asked(run)]
    return view("archive", words=words, matches=matches, more=len(runs) == MOST_MATCHES, days=archive.days())


@router.get("/runs/{number}")
def report(number: int) -> Response:
    try:
        return view("report", run=interactions.get(number))
    except UsageError as error:
        raise HTTPException(404, str(error)) from None


@router.get("/files/{name}")
def file(name: str) -> Response:
    """Only what Daybreak wrote: the output folder may be part of a notes vault."""
    path = load_settings().output_dir / name
    plain = re.fullmatch(r"\w[^/\\:\0]{0,200}", name)
    if not (plain and is_own_output(path) and path.is_file()):
        raise HTTPException(404, f"Daybreak has no file {name}.")
    return Response(read_limited(path, LARGEST_OUTPUT), media_type=_MEDIA_TYPES.get(path.suffix, "text/plain"))


@router.post("/rate")
def rate_story(fields: Form, request: Request) -> Response:
    form = RateForm.model_validate(fields)
    rate(form.url, form.rating)
    return _back(request, form.anchor)


@router.post("/mark")
def mark_mail(fields: Form, request: Request) -> Response:
    form = MarkForm.model_validate(fields)
    mail.set_mark(form.box, holds=form.box not in mail.marks())
    refresh_page(load_settings())
    return _back(request, "mail")


@router.post("/review")
def review(fields: Form, request: Request) -> Response:
    form = ReviewForm.model_validate(fields)
    interactions.set_approved(form.id, 1 if form.verdict == "approve" else -1)
    refresh_page(load_settings())
    return _back(request, "desk")


def _back(request: Request, anchor: str) -> Response:
    """To the place on the page where the button was."""
    page = re.search(r"/(editions|runs)/[\d-]+$", request.headers.get("referer", "").partition("?")[0])
    return RedirectResponse(f"{page[0] if page else '/'}#{anchor}", 303)


def _excerpt(run: Interaction, words: str) -> str:
    plain = plain_text(run.document)
    found = re.search(re.escape(words.split()[0]), plain, re.IGNORECASE)
    start = plain.rfind(" ", 0, max(found.start() - EXCERPT // 4, 0)) + 1 if found else 0
    return ("…" if start else "") + shorten(plain[start : start + 2 * EXCERPT], EXCERPT)
