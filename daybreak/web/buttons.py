"""Handles the buttons on stories, tasks, mail and drafts. Each sends `set` or `undo`, with its value."""

import re
from datetime import date
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import AliasChoices, BaseModel, Field

from agents.digest.ratings import rate_story
from agents.draft.verdicts import give_verdict
from agents.inbox.marks import change_mark
from agents.runner.after_run import refresh_page
from agents.runner.catalog import open_home
from daybreak.web.views import Form
from memory.ratings import Kind

_SET_OR_UNDO = AliasChoices("set", "undo")

router = APIRouter(include_in_schema=False)


class RateForm(BaseModel):
    day: date
    story: str
    rating: Kind = Field(validation_alias=_SET_OR_UNDO)


class MarkForm(BaseModel):
    box: str = Field(
        validation_alias=_SET_OR_UNDO, pattern=r"^((done|mute|task):[0-9a-f]{12}|later:[0-9a-f]{12}:[0-9-]{10})$"
    )
    anchor: str = "mail"


class ReviewForm(BaseModel):
    id: int
    verdict: Literal["approve", "reject"] = Field(validation_alias=_SET_OR_UNDO)


@router.post("/rate")
def rate(fields: Form, request: Request) -> Response:
    """Give or take back a story's rating: more, less or follow."""
    form = RateForm.model_validate(fields)
    rate_story(form.story, form.day, form.rating, holds="set" in fields)
    return _redirect_to_button(request, f"story-{form.story}")


@router.post("/mark")
def mark(fields: Form, request: Request) -> Response:
    """Set or undo a mark on a task or a mail: done, not today, or never this sender."""
    form, settings = MarkForm.model_validate(fields), open_home()
    change_mark(form.box, holds="set" in fields)
    refresh_page(settings)
    return _redirect_to_button(request, form.anchor)


@router.post("/review")
def review(fields: Form, request: Request) -> Response:
    """Approve or reject a draft, or take that verdict back."""
    form, settings = ReviewForm.model_validate(fields), open_home()
    give_verdict(form.id, {"approve": 1, "reject": -1}[form.verdict] if "set" in fields else 0)
    refresh_page(settings)
    return _redirect_to_button(request, f"run-{form.id}")


def _redirect_to_button(request: Request, anchor: str) -> Response:
    """A redirect to the anchor on the page where the button was pressed."""
    page = re.search(r"/(editions|runs)/[\d-]+$", request.headers.get("referer", "").partition("?")[0])
    return RedirectResponse(f"{page[0] if page else '/'}#{anchor}", 303)
