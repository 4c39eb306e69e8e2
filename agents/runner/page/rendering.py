"""Renders an edition as one HTML page that loads nothing, such as today.html, and recent ones as an Atom feed."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import cache
from html import escape
from pathlib import Path
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agents.runner.catalog import declaration
from agents.runner.page.contents import AGENTS, Edition, edition_of_day, front_page, runs_of
from agents.runner.reruns import standing_reports
from agents.runner.schedule.incidents import AgentStatus, overview
from memory import load_memory, outputs, save_memory
from memory.home import home
from memory.interactions import Interaction
from memory.marks import later_key
from tools.report.blocks import Link
from tools.report.wording import day_name, duration, lateness, long_date
from tools.settings import Settings
from tools.text import plural, printable

_FEED_MEMORY = ".feed"  # No agent can have this name.
_DAYS_IN_FEED = 14
# One of these would make a reader refuse the whole feed.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@cache
def environment(*further_folders: Path) -> Environment:
    templates = Environment(
        loader=FileSystemLoader([*further_folders, Path(__file__).with_name("templates"), AGENTS]),
        undefined=StrictUndefined,
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"plural": plural, "day_name": day_name, "later_key": later_key}
    templates.filters |= {"duration": duration, "lateness": lateness, "long_date": long_date}
    templates.filters |= {"with_code": lambda text: re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))}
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
    template = environment().get_template("page.html")
    page = template.render(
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
    return printable(page)


def sections(edition: Edition, *, controls: bool) -> str:
    return "".join(
        environment().get_template(f"{agent}/page.html").render(part.values, edition=edition, controls=controls)
        for agent, part in edition.parts.items()
        if part.values
    )


def _notices(edition: Edition, status: list[AgentStatus]) -> list[str]:
    """The lines for "Please note": failed or missed runs and the reports' warnings, each said once."""
    told = [line for part in edition.parts.values() for line in part.notices]
    # A report that was written names its own warnings.
    failed = [row for row in status if row.problem and not row.told and "with warnings" not in row.result]
    warnings = [warning for warning in edition.warnings if not any(warning[:100] in line for line in told)]
    return [*(f"{row.agent.capitalize()}: {row.problem}" for row in failed), *told, *warnings]


def atom_feed(settings: Settings, page_name: str) -> str:
    """The XML of the feed of the last 14 days, which links to the page of that file name."""
    today = datetime.now(settings.zone).date()
    days = (today - timedelta(back) for back in range(_DAYS_IN_FEED))
    editions = {day: runs for day in days if (runs := [run for run in runs_of(day) if not run.rehearsal])}
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add_title_id_and_time(feed, "Daybreak", "feed", [run for runs in editions.values() for run in runs])
    SubElement(SubElement(feed, "author"), "name").text = "Daybreak"
    SubElement(feed, "link", href=page_name, type="text/html")
    feed.extend(_feed_entry(day, runs) for day, runs in editions.items())
    return '<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_XML.sub("", tostring(feed, encoding="unicode")) + "\n"


def _feed_entry(day: date, runs: list[Interaction]) -> Element:
    entry = Element("entry")
    _add_title_id_and_time(entry, long_date(day), str(day), runs)
    current = sorted(standing_reports(runs), key=lambda run: (not declaration(run.agent).leads, run.input != "{}"))
    if declaration(current[0].agent).leads:
        SubElement(entry, "summary").text = current[0].data["summary"]
    SubElement(entry, "content", type="html").text = "\n<hr>\n".join(run.document for run in current)
    return entry


def _add_title_id_and_time(element: Element, title: str, name: str, runs: list[Interaction]) -> None:
    updated = max(filter(None, (run.started for run in runs)), default=datetime.now(UTC))
    if not (first := load_memory(_FEED_MEMORY)):  # Ids made from the home's first address outlast a move.
        save_memory(_FEED_MEMORY, first := {"home": home().as_uri()})
    SubElement(element, "title").text = title
    SubElement(element, "id").text = uuid5(NAMESPACE_URL, f"{first['home']}#{name}").urn
    SubElement(element, "updated").text = updated.isoformat(timespec="seconds")
