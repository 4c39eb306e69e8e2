"""Renders the server's own pages, in the edition's style."""

from pathlib import Path

from fastapi.responses import HTMLResponse

from agents.runner.page.rendering import environment
from tools.text import printable

TEMPLATES = Path(__file__).with_name("templates")


def view(name: str, status: int = 200, **values: object) -> HTMLResponse:
    page = environment(TEMPLATES).get_template(f"{name}.html").render(values, controls=True)
    return HTMLResponse(printable(page), status)
