"""Renders the server's own pages, in the edition's style."""

from pathlib import Path

from fastapi import Request
from fastapi.responses import HTMLResponse

from agents.runner.page.rendering import environment
from tools.text import printable

TEMPLATES = Path(__file__).with_name("templates")
_HEADINGS = {401: "This reader is private", 403: "This reader is private", 404: "Not found"}


def view(name: str, status: int = 200, **values: object) -> HTMLResponse:
    page = environment(TEMPLATES).get_template(f"{name}.html").render(values, controls=True)
    return HTMLResponse(printable(page), status)


def is_from_a_person(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def problem(status: int, message: str) -> HTMLResponse:
    heading = _HEADINGS.get(status, "That did not work")
    return view("problem", status, heading=heading, message=message, is_stranger=status in (401, 403))
