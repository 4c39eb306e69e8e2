from pathlib import Path

import pytest

from tests.tools.personal.test_calendars import calendar


class Day:
    """Wednesday 11 March 2026, with a vault and a calendar of the test's making."""

    def __init__(self, cli, home, vault):
        self.cli, self.home, self.vault, self.events = cli, home, vault, []
        self.settings = ""
        vault.mkdir()

    def note(self, name, text):
        (self.vault / name).parent.mkdir(parents=True, exist_ok=True)
        (self.vault / name).write_text(text, encoding="utf-8")
        return self.vault / name

    def meeting(self, title, start, *lines, minutes=60, day=11):
        self.events.append(
            "\n".join([f"SUMMARY:{title}", f"DTSTART:202603{day}T{start}00", f"DURATION:PT{minutes}M", *lines])
        )

    def brief(self, *options, date="2026-03-11"):
        (self.home / "day.ics").write_text(calendar(*self.events, head="X-WR-CALNAME:me@example.org"), encoding="utf-8")
        sources = f"[briefing]\ntasks = '{self.vault}'\ncalendars = 'day.ics'\n{self.settings}"
        (self.home / "daybreak.toml").write_text(sources, encoding="utf-8")
        self.report = self.cli("briefing", "--json", *(["--date", date] if date else []), *options).json
        self.text = Path(self.report["file"]).read_text(encoding="utf-8")
        self.page = (self.home / "output/today.html").read_text(encoding="utf-8")
        return self.report

    def titles(self, key):
        return [item["title"] for item in self.report[key]]


@pytest.fixture
def day(cli, home, tmp_path):
    return Day(cli, home, tmp_path / "vault")
