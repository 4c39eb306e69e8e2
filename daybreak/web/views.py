"""Renders the server's own pages in the edition's style, and reads their forms."""

from pathlib import Path
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from agents.runner.page.rendering import environment
from tools.text import printable

TEMPLATES = Path(__file__).with_name("templates")
_HEADINGS = {401: "This reader is private", 403: "This reader is private", 404: "Not found"}


async def _form_fields(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode(errors="replace")))


Form = Annotated[dict[str, str], Depends(_form_fields)]


def view(name: str, status: int = 200, **values: object) -> HTMLResponse:
    page = environment(TEMPLATES).get_template(f"{name}.html").render(values, controls=True)
    return HTMLResponse(printable(page), status)


def is_from_a_person(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def error_page(status: int, message: str) -> HTMLResponse:
    heading = _HEADINGS.get(status, "That did not work")
    return view("problem", status, heading=heading, message=message, is_stranger=status in (401, 403))
