"""Renders an edition as one HTML page that loads nothing, such as today.html."""

import re
from datetime import date, datetime
from functools import cache
from html import escape
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agents.runner.page.contents import AGENTS, Edition, edition_of_day, front_page
from agents.runner.schedule.overview import AgentStatus, overview
from memory import outputs
from memory.marks import later_key
from tools.report.blocks import Link
from tools.report.wording import day_name, duration, lateness, long_date
from tools.settings import Settings
from tools.text import plural, printable


@cache
def environment(*further_folders: Path) -> Environment:
    """The Jinja environment for the page's templates, the agents' and those in the further folders."""
    templates = Environment(
        loader=FileSystemLoader([*further_folders, Path(__file__).with_name("templates"), AGENTS]),
        undefined=StrictUndefined,
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"plural": plural, "day_name": day_name, "later_key": later_key}
    templates.filters |= {
        "duration": duration,
        "lateness": lateness,
        "long_date": long_date,
        "with_code": _html_with_code,
    }
    templates.filters |= {"target": lambda url: Link("", url).target, "name": lambda file: Path(file).name}
    templates.filters |= {"as_day": lambda day: long_date(date.fromisoformat(day))}
    return templates


def render(settings: Settings, day: date | None = None, controls: bool = False, feed_name: str = "") -> str:
    """The HTML page of `day`, or of the latest edition. `controls` adds the links and forms of `daybreak serve`."""
    outputs.follow(settings.output_dir)
    now = datetime.now(settings.zone)
    is_front_page = day is None or day == now.date()
    edition = edition_of_day(day) if day and not is_front_page else front_page(now.date())
    status = overview(settings, now) if is_front_page else []
    page = environment().get_template("page.html")
    return printable(
        page.render(
            edition=edition,
            parts=edition.parts.values(),
            sections=sections(edition, controls=controls),
            now=now,
            is_late=is_front_page and edition.day != now.date(),
            notices=_notices(edition, status),
            status=status,
            controls=controls,
            feed_name=feed_name,
            file_link=lambda file: ("/files/" if controls else "") + quote(Path(file).name),
        )
    )


def sections(edition: Edition, *, controls: bool) -> str:
    """The HTML of every agent's own section of the edition."""
    return "".join(
        environment().get_template(f"{agent}/page.html").render(part.values, edition=edition, controls=controls)
        for agent, part in edition.parts.items()
        if part.values
    )


def _html_with_code(text: str) -> str:
    """The text as HTML, with what stands between backticks as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _notices(edition: Edition, status: list[AgentStatus]) -> list[str]:
    """The lines for "Please note": failed or missed runs and the reports' warnings, each said once."""
    told = [line for part in edition.parts.values() for line in part.notices]
    # A report that was written names its own warnings.
    failed = [row for row in status if row.problem and not row.told and "with warnings" not in row.result]
    warnings = [warning for warning in edition.warnings if not any(warning[:100] in line for line in told)]
    return [*(f"{row.agent.capitalize()}: {row.problem}" for row in failed), *told, *warnings]
