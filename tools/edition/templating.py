"""The edition's HTML templates, which the reader's pages build on."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tools.briefing.wording import day_name, duration, lateness, long_date
from tools.digest.report import BOXES
from tools.edition.feed import FEED_NAME
from tools.report.blocks import Link
from tools.text import plural


@cache
def environment(*further_folders: Path) -> Environment:
    templates = Environment(
        loader=FileSystemLoader([*further_folders, Path(__file__).with_name("templates")]),
        undefined=StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"plural": plural, "day_name": day_name, "ratings": BOXES, "feed_name": FEED_NAME}
    templates.filters |= {"duration": duration, "lateness": lateness, "long_date": long_date}
    templates.filters |= {"target": lambda url: Link("", url).target, "name": lambda file: Path(file).name}
    return templates
