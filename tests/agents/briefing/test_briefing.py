import json
import re
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents import morning_briefing
from benchmarks.briefing_judge import false_statements, spoken_in
from benchmarks.briefing_lists import TODAY, as_json, task_list
from memory.state import load_memory
from tools.text import sentences

TASKS = [
    {"title": "Renew passport", "status": "pending", "due": "2026-02-27", "priority": "low"},
    {"title": "Pay rent", "status": "pending", "due": "2026-03-11", "priority": "high"},
    {"title": "Book flights", "status": "pending", "due": "2026-03-13"},
    {"title": "Call the bank", "status": "done", "due": "2026-03-01", "priority": "high"},
]
BY_CODE = "Start with “Pay rent”, due today."


@pytest.fixture
def brief(cli, home):
    def brief(*options, tasks=TASKS):
        (home / "tasks.json").write_text(tasks if isinstance(tasks, str) else json.dumps(tasks), encoding="utf-8")
        return cli("briefing", "--json", "--date", TODAY, *options)

    return brief


def text_of(result):
    return Path(result.json["file"]).read_text(encoding="utf-8")


def test_the_file_and_the_json(brief):
    result = brief("--no-model")
    assert (result.code, result.json["summary"], result.json["open"]) == (0, BY_CODE, 3)
    (overdue,) = result.json["overdue"]
    assert (
        overdue.items() >= {"title": "Renew passport", "due": "2026-02-27", "priority": "low", "days_late": 12}.items()
    )
    assert result.json["file"].endswith("briefing_20260311.txt")
    text = text_of(result)
    assert re.match(r"MORNING BRIEFING — 2026-03-11 \d\d:\d\d\n", text)
    assert "Fri 13  due: Book flights" in text
    assert "Call the bank" not in text


def test_with_the_model_down_it_arrives_and_says_so(brief):
    result = brief()
    assert (result.code, result.json["summary"]) == (3, BY_CODE)
    assert "The model failed" in text_of(result)


@settings(max_examples=20)
@given(st.integers(1, 300), st.integers(0, 10**6))
def test_the_opening_of_any_list_is_true(brief, size, seed):
    tasks = task_list(size, seed)
    report = brief("--no-model", tasks=as_json(tasks)).json
    assert false_statements(spoken_in(report), tasks) == []
    assert 1 <= len(sentences(re.sub("“.*?”", "X", report["summary"]).replace("X.", "it."))) <= 3


def test_500_long_overdue_tasks_fit_two_screens(brief):
    tasks = [{"title": f"Task {n} {'語 word ' * 80}", "due": str(TODAY - timedelta(60 - n // 10))} for n in range(500)]
    result = brief("--no-model", tasks=tasks)
    assert len(result.json["overdue"]) == 500
    assert len(text_of(result).splitlines()) < 80
    assert "455 more" in text_of(result) and "Task 499 " in text_of(result)


@pytest.mark.parametrize("tasks", ["[{", '[{"title": "Pay rent", "due": "03/04/2026"}]'])
def test_what_could_not_be_read_is_never_nothing_due(brief, tasks):
    result = brief("--no-model", tasks=tasks)
    assert result.code == 3
    assert "could not be read" in result.json["summary"]
    assert "nothing" not in text_of(result).lower()


def test_no_list_is_a_hint_and_a_missing_one_a_failure(cli, tmp_path):
    empty = cli("briefing", "--json")
    assert (empty.code, empty.json["model"]["calls"]) == (0, 0)
    assert "daybreak.toml" in empty.json["hints"][0]
    missing = cli("briefing", "--json", "--tasks", tmp_path / "gone.txt")
    assert missing.code == 3
    assert "gone.txt does not exist" in missing.json["warnings"][0]


class TestChanges:
    """Today's run is real; tomorrow's is a rehearsal, which compares but remembers nothing."""

    @pytest.fixture
    def changes(self, cli, tmp_path):
        def changes(ahead, **files):
            options = ["--date", datetime.now(UTC).date() + timedelta(ahead)] if ahead else []
            for name, text in files.items():
                path = tmp_path / f"{name}.txt"
                path.unlink(missing_ok=True) if text is None else path.write_text(text)
                options += ["--calendar" if name == "events" else "--tasks", path]
            found = cli("briefing", "--json", "--no-model", *options).json["changes"]
            return [(change["kind"], change["title"]) for change in found]

        return changes

    def test_tasks(self, changes):
        assert changes(0, home="Rent\nPlants due:2030-01-01\nTax due:2030-01-01\nBike\nSame") == []
        remembered = load_memory("briefing")
        after = "x Rent\nx Plants due:2030-01-01\nPlants due:2030-01-08\nTax due:2030-02-01\nSame\nInk"
        assert changes(1, home=after) == [
            *(("done", "Rent"), ("done", "Plants"), ("removed", "Bike"), ("new", "Ink"), ("rescheduled", "Tax"))
        ]
        assert load_memory("briefing") == remembered
        assert changes(0, home=after) == []

    def test_a_source_that_failed_or_was_left_out_has_changed_nothing(self, changes):
        changes(0, home="Rent", work="Report")
        assert changes(0, home=None) == changes(1, home=None) == changes(1, other="Ink") == []
        assert changes(1, home="x Rent", work="Report\nSlides") == [("done", "Rent"), ("new", "Slides")]

    def test_meetings(self, changes):
        def calendar(**events):
            day = f"{datetime.now(UTC) + timedelta(2):%Y%m%d}"
            lines = [f"UID:{uid}\nSUMMARY:{title}\nDTSTART:{day}T{hour}0000" for uid, (title, hour) in events.items()]
            return "BEGIN:VCALENDAR\n" + "".join(f"BEGIN:VEVENT\n{x}\nEND:VEVENT\n" for x in lines) + "END:VCALENDAR"

        changes(0, events=calendar(a=("Review", 10), b=("Lunch", 12), c=("Same", 15)))
        assert changes(1, events=None) == []
        assert changes(1, events=calendar(a=("Review", 11), d=("Dentist", 16), e=("Same", 15))) == [
            *(("moved", "Review"), ("event removed", "Lunch"), ("new event", "Dentist"))
        ]


def test_a_calendar_inside_the_home_shows_its_changes_after_a_move(cli, home, monkeypatch):
    def changes(folder, hour, *options):
        start = f"{datetime.now(UTC) + timedelta(2):%Y%m%d}T{hour}0000"
        event = f"BEGIN:VEVENT\nUID:a\nSUMMARY:Review\nDTSTART:{start}\nEND:VEVENT"
        (folder / "own.ics").write_text(f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR")
        return [change["kind"] for change in cli("briefing", "--no-model", "--json", *options).json["changes"]]

    (home / "daybreak.toml").write_text('[briefing]\ncalendars = ["own.ics"]')
    changes(home, 10)
    monkeypatch.setenv("DAYBREAK_HOME", str(moved := home.rename(home.with_name("moved"))))
    assert changes(moved, 11, "--date", datetime.now(UTC).date() + timedelta(1)) == ["moved"]


def test_the_script_reads_the_tasks_json_of_its_folder_where_no_list_is_set_up(tmp_path, home):
    def open_tasks():
        script = Path(morning_briefing.__file__)
        command = [sys.executable, script, "--json", "--no-model"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
        return json.loads(done.stdout)["open"]

    (tmp_path / "tasks.json").write_text('["Pay rent"]')
    assert open_tasks() == 1
    (home / "tasks.json").write_text('["Call Bo", "Call Al"]')
    assert open_tasks() == 2


class TestWeather:
    @pytest.fixture
    def forecast(self, cli, home, site, monkeypatch):
        monkeypatch.setenv("OPEN_METEO_URL", site.url)
        monkeypatch.setenv("OPEN_METEO_GEOCODING_URL", site.url)

        def forecast(place, places, days, day=TODAY):
            (home / "daybreak.toml").write_text(f'[briefing]\nweather = "{place}"')
            site.add("/v1/search", places)
            site.add("/v1/forecast", days)
            return cli("briefing", "--json", "--no-model", "--date", day)

        return forecast

    def test_a_region_picks_the_place(self, forecast, site):
        places = [
            {"name": "Paris", "admin1": name, "latitude": at, "longitude": 2} for name, at in (("", 48), ("Texas", 33))
        ]
        daily = {
            "time": ["2026-03-11"],
            "weather_code": [63],
            "temperature_2m_min": [-0.4],
            "temperature_2m_max": [7.6],
        }
        assert "Paris, Texas: rain, 0 to 8 °C" in text_of(
            forecast("Paris, Texas", {"results": places}, {"daily": daily})
        )
        assert "33" in str(site.requests[-1].query["latitude"])

    @pytest.mark.parametrize(
        ("place", "people", "shown"),
        [("R, CA", 110_000, "R, California"), ("R, CA", 1_800, "R, Canada"), ("R, BC, CA", 9, "R, British Columbia")],
    )
    def test_a_code_may_be_a_state_or_a_country(self, forecast, place, people, shown):
        places = [
            {"admin1": "British Columbia", "country": "Canada", "country_code": "CA", "population": 200_000},
            {"admin1": "California", "country": "United States", "country_code": "US", "population": people},
        ]
        results = [found | {"name": "R", "latitude": 1, "longitude": 2} for found in places]
        daily = {"time": ["2026-03-11"], "weather_code": [63]}
        assert forecast(place, {"results": results}, {"daily": daily}).json["weather"]["place"] == shown

    @pytest.mark.parametrize(("place", "cause"), [("Atlantis", "no such place"), ("52.5, 13.4", "not be understood")])
    def test_a_failure_is_named(self, forecast, place, cause):
        result = forecast(place, {}, {"daily": None})
        assert (result.code, result.json["weather"]) == (3, None)
        assert cause in result.json["warnings"][0]

    def test_recorded_replies_with_nulls(self, forecast, shared_data):
        replies = [
            (shared_data / f"recordings/open_meteo/{name}.json").read_bytes()
            for name in ("geocoding", "forecast_with_nulls")
        ]
        assert "Enschede, NL: clear, up to 18 °C" in text_of(forecast("Enschede", *replies, date(2026, 10, 17)))
        assert "no forecast" in forecast("Enschede", *replies, date(2026, 10, 18)).json["warnings"][0]


def test_a_twin_of_the_first_task_is_not_overlooked(brief):
    summary = brief("--no-model", tasks=[TASKS[0], TASKS[0]]).json["summary"]
    assert summary.count("Renew passport") == 2
