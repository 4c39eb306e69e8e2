import json
from datetime import date
from html import escape
from pathlib import Path

import pytest

from benchmarks.as_on import morning_of

DAY = date(2024, 3, 4)


def rss(*entries, title="The Gazette"):
    """An entry is a dict of RSS element names and their text."""
    items = "".join(
        "<item>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in entry.items()) + "</item>"
        for entry in entries
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>{title}</title>{items}</channel></rss>'


class Desk:
    """Feeds on a loopback site, and digests of them on chosen days."""

    rss = staticmethod(rss)

    def __init__(self, cli, site, home):
        self.cli, self.site, self.home, self.feeds = cli, site, home, {}

    def url(self, name):
        return f"{self.site.url}/{name}"

    def entry(self, name, title, text="", **more):
        return {"title": title, "link": self.url(name), "description": text, **more}

    def publish(self, *entries, outlet="Gazette"):
        self.feeds[outlet] = self.site.add(f"/{outlet}.xml", rss(*entries, title=outlet))

    def settings(self, **sections):
        lines = (
            f"[{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in section.items())
            for name, section in sections.items()
        )
        (self.home / "daybreak.toml").write_text("".join(lines))

    def run(self, *options, day=0, model=False):
        feeds = [part for url in self.feeds.values() for part in ("--feed", url)]
        with morning_of(date.fromordinal(DAY.toordinal() + day) if isinstance(day, int) else day):
            result = self.cli("digest", "--json", *feeds, *options, *([] if model else ["--no-model"]))
        assert result.code in (0, 3), result.err
        self.code, self.file = result.code, Path(result.json["file"])
        return result.json

    def titles(self, *options, **more):
        return [story["title"] for story in self.run(*options, **more)["stories"]]

    def tick(self, story, kind, mark="x"):
        lines = self.file.read_text().splitlines()
        ticked = [f"- [{mark}]{line[5:]}" if f"{kind}:{story['key']}" in line else line for line in lines]
        self.file.write_text("\n".join(ticked))


@pytest.fixture
def desk(cli, site, home):
    return Desk(cli, site, home)
