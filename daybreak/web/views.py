"""Renders the server's own pages, in the edition's style."""

from pathlib import Path

from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tools.briefing.wording import long_date
from tools.edition.page import TEMPLATES
from tools.report.blocks import Link
from tools.text import plural, printable

_templates = Environment(
    loader=FileSystemLoader([Path(__file__).with_name("templates"), TEMPLATES]),
    undefined=StrictUndefined,
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"plural": plural, "controls": True}
_templates.filters |= {"target": lambda url: Link("", url).target}
_templates.filters |= {"long_date": long_date, "name": lambda file: Path(file).name}


def view(name: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(printable(_templates.get_template(f"{name}.html").render(values)), status)
