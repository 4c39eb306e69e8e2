"""Prompts are data: Jinja templates in agents/prompts."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined


@cache
def _templates() -> Environment:
    folder = Path(__file__).parents[2] / "agents" / "prompts"
    return Environment(loader=FileSystemLoader(folder), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def prompt(name: str, /, **values: object) -> str:
    return _templates().get_template(f"{name}.j2").render(values).strip()
