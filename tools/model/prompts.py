"""Prompts are data: Jinja templates in a `prompts` folder beside the code that uses them."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined


@cache
def _jinja_environment(folder: Path) -> Environment:
    return Environment(loader=FileSystemLoader(folder), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def prompt(beside: str, name: str, /, **values: object) -> str:
    """The template `name`, filled in. It lies in the `prompts` folder next to the file `beside`, usually `__file__`."""
    return _jinja_environment(Path(beside).with_name("prompts")).get_template(f"{name}.j2").render(values).strip()
