"""What the buttons on stories, tasks, mail and drafts do. Each sends `set` or `undo`, with its value."""

import re
from datetime import date
from typing import Annotated, Literal
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import AliasChoices, BaseModel, Field

from agents.digest.ratings import rate_story
from agents.draft.verdicts import give_verdict
from agents.inbox.marks import change_mark
from agents.runner.after_run import refresh_page
from agents.runner.catalog import open_home
from memory.ratings import Kind

_EITHER = AliasChoices("set", "undo")

router = APIRouter(include_in_schema=False)


async def _form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode(errors="replace")))


Form = Annotated[dict[str, str], Depends(_form)]


class RateForm(BaseModel):
    day: date
    story: str
    rating: Kind = Field(validation_alias=_EITHER)


class MarkForm(BaseModel):
    box: str = Field(
        validation_alias=_EITHER, pattern=r"^((done|mute|task):[0-9a-f]{12}|later:[0-9a-f]{12}:[0-9-]{10})$"
    )
    anchor: str = "mail"


class ReviewForm(BaseModel):
    id: int
    verdict: Literal["approve", "reject"] = Field(validation_alias=_EITHER)


@router.post("/rate")
def rate(fields: Form, request: Request) -> Response:
    form = RateForm.model_validate(fields)
    rate_story(form.story, form.day, form.rating, holds="set" in fields)
    return _back(request, f"story-{form.story}")


@router.post("/mark")
def mark(fields: Form, request: Request) -> Response:
    form, settings = MarkForm.model_validate(fields), open_home()
    change_mark(form.box, holds="set" in fields)
    refresh_page(settings)
    return _back(request, form.anchor)


@router.post("/review")
def review(fields: Form, request: Request) -> Response:
    form, settings = ReviewForm.model_validate(fields), open_home()
    give_verdict(form.id, {"approve": 1, "reject": -1}[form.verdict] if "set" in fields else 0)
    refresh_page(settings)
    return _back(request, f"run-{form.id}")


def _back(request: Request, anchor: str) -> Response:
    """To the place on the page where the button was."""
    page = re.search(r"/(editions|runs)/[\d-]+$", request.headers.get("referer", "").partition("?")[0])
    return RedirectResponse(f"{page[0] if page else '/'}#{anchor}", 303)
