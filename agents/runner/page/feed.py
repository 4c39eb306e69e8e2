"""Makes an Atom feed with an entry for each recent edition, for reading them in a feed reader."""

import re
from datetime import UTC, date, datetime, timedelta
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from agents.runner.catalog import declaration
from agents.runner.page.contents import runs_of
from agents.runner.reruns import standing_reports
from memory import load_memory, save_memory
from memory.home import home
from memory.interactions import Interaction
from tools.report.wording import long_date
from tools.settings import Settings

_FEED_MEMORY = ".feed"  # No agent can have this name.
_DAYS_IN_FEED = 14
# One of these would make a reader refuse the whole feed.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def atom_feed(settings: Settings, page_name: str) -> str:
    """The XML of the feed of the last 14 days, which links to the page of that file name."""
    today = datetime.now(settings.zone).date()
    days = (today - timedelta(back) for back in range(_DAYS_IN_FEED))
    editions = {day: runs for day in days if (runs := [run for run in runs_of(day) if not run.rehearsal])}
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add_title_id_and_time(feed, "Daybreak", "feed", [run for runs in editions.values() for run in runs])
    SubElement(SubElement(feed, "author"), "name").text = "Daybreak"
    SubElement(feed, "link", href=page_name, type="text/html")
    feed.extend(_entry(day, runs) for day, runs in editions.items())
    return '<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_XML.sub("", tostring(feed, encoding="unicode")) + "\n"


def _entry(day: date, runs: list[Interaction]) -> Element:
    """The feed's entry for one day, with its reports in full and the leading one first."""
    entry = Element("entry")
    _add_title_id_and_time(entry, long_date(day), str(day), runs)
    current = sorted(standing_reports(runs), key=lambda run: (not declaration(run.agent).leads, run.input != "{}"))
    if declaration(current[0].agent).leads:
        SubElement(entry, "summary").text = current[0].data["summary"]
    SubElement(entry, "content", type="html").text = "\n<hr>\n".join(run.document for run in current)
    return entry


def _add_title_id_and_time(element: Element, title: str, name: str, runs: list[Interaction]) -> None:
    """Give a feed or an entry its title, a lasting id made from `name`, and its last run's time."""
    updated = max(filter(None, (run.started for run in runs)), default=datetime.now(UTC))
    SubElement(element, "title").text = title
    SubElement(element, "id").text = uuid5(NAMESPACE_URL, f"{_original_home_uri()}#{name}").urn
    SubElement(element, "updated").text = updated.isoformat(timespec="seconds")


def _original_home_uri() -> str:
    """The home's address when its first feed was written. Ids made from it outlast a move of the home."""
    if not (stored := load_memory(_FEED_MEMORY)):
        save_memory(_FEED_MEMORY, stored := {"home": home().as_uri()})
    return str(stored["home"])
