"""today.html: the whole edition as one page that loads nothing."""

from datetime import date, datetime
from functools import cache
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agents.runner.page.contents import Edition, edition_of, latest_day
from agents.runner.schedule.overview import AgentStatus, overview
from memory import outputs
from tools.report.blocks import Link
from tools.report.wording import day_name, duration, lateness, long_date
from tools.settings import Settings
from tools.text import plural, printable


@cache
def environment(*further_folders: Path) -> Environment:
    templates = Environment(
        loader=FileSystemLoader([*further_folders, Path(__file__).with_name("templates"), Path(__file__).parents[2]]),
        undefined=StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"plural": plural, "day_name": day_name}
    templates.filters |= {"duration": duration, "lateness": lateness, "long_date": long_date}
    templates.filters |= {"target": lambda url: Link("", url).target, "name": lambda file: Path(file).name}
    return templates


def render(settings: Settings, day: date | None = None, controls: bool = False, feed_name: str = "") -> str:
    """The edition of `day`, or the latest. With `controls`, it has the links and forms of `daybreak serve`."""
    outputs.follow(settings.output_dir)
    now = datetime.now(settings.zone)
    is_front_page = day is None or day == now.date()
    edition = edition_of(day or latest_day(now.date()), now.date() if is_front_page else None)
    status = overview(settings, now) if is_front_page else []
    templates = environment()
    sections = [
        templates.get_template(f"{agent}/page.html").render(part.values, edition=edition, controls=controls)
        for agent, part in edition.parts.items()
        if part.values
    ]
    page = templates.get_template("page.html").render(
        edition=edition,
        parts=edition.parts.values(),
        sections=sections,
        now=now,
        notices=_notices(edition, status, is_late=is_front_page and edition.day != now.date()),
        status=status,
        desk=edition.desk,
        waiting=edition.waiting,
        controls=controls,
        feed_name=feed_name,
        file_link=lambda file: ("/files/" if controls else "") + quote(Path(file).name),
    )
    return printable(page)


def _notices(edition: Edition, status: list[AgentStatus], *, is_late: bool) -> list[str]:
    """Everything that went wrong, each said once."""
    told = [line for part in edition.parts.values() for line in part.notices]
    late = [f"This is the edition of {long_date(edition.day)}. Today’s has not been written yet."] if is_late else []
    # A report that was written names its own warnings.
    failed = [row for row in status if row.problem and not row.told and "with warnings" not in row.result]
    warnings = [warning for warning in edition.warnings if not any(warning[:100] in line for line in told)]
    return [*late, *(f"{row.agent.capitalize()}: {row.problem}" for row in failed), *told, *warnings]
