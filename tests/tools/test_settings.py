import re
from pathlib import Path

import pytest

from agents.market.declaration import MarketSettings
from agents.runner.catalog import load_settings
from daybreak.setup.home_files import create_home
from memory.errors import UsageError
from tools.env import env, env_file, is_loopback, set_env
from tools.settings import PersonalSources


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('[briefing]\ncalendar = ["a.ics"]', "Did you mean 'briefing.calendars'?"),
        ("[digets]", "Did you mean 'digest'?"),
        ('feeds = ["a"]', "belongs at digest.feeds"),
        ('[market]\ntimezone = "UTC"', "above the first [section]"),
        ('timezone = "Europe/Berln"', "Did you mean 'Europe/Berlin'?"),
        ('[models]\nreserch = "x"', "Did you mean 'research'?"),
        ('[digest]\nstories = "ten"', "digest.stories"),
        ("\n\ntimezone = Berlin", "line 3"),
    ],
)
def test_a_mistake_is_named_with_its_cure(home, text, advice):
    (home / "daybreak.toml").write_text(text)
    with pytest.raises(UsageError, match=re.escape(advice)):
        load_settings()


@pytest.mark.parametrize(("text", "place"), [(b"", ""), (b"\r", ""), (b'[briefing]\rweather = "Oslo"\r', "Oslo")])
def test_settings_that_are_empty_or_have_only_carriage_returns(home, text, place):
    (home / "daybreak.toml").write_bytes(text)
    assert load_settings().of(PersonalSources).weather == place


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_as_windows_editors_save_them(home, encoding):
    (home / "daybreak.toml").write_bytes('[briefing]\r\nweather = "Köln"\r\ntasks = "~/a.txt"\r\n'.encode(encoding))
    (home / ".env").write_bytes("OLLAMA_MODEL=tiny\r\n".encode(encoding))
    settings = load_settings()
    assert (settings.of(PersonalSources).weather, env("OLLAMA_MODEL")) == ("Köln", "tiny")
    assert settings.path(settings.of(PersonalSources).tasks[0]) == Path.home() / "a.txt"


def test_the_zone_follows_tz_unless_it_is_set(home, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    assert load_settings().zone.key == "Asia/Tokyo"
    (home / "daybreak.toml").write_text('timezone = "Europe/Lisbon"')
    assert load_settings().zone.key == "Europe/Lisbon"


def test_every_commented_line_of_a_new_home_is_valid(home):
    create_home()
    for name in ("daybreak.toml", ".env"):
        (home / name).write_text(re.sub(r"(?m)^# (\w+ ?=)", r"\1", (home / name).read_text()))
    assert load_settings().of(MarketSettings).tickers == ["AAPL"]


def test_the_real_environment_wins_and_recorded_values_survive(home, monkeypatch):
    (home / ".env").write_text("# keep me\n# OLLAMA_MODEL=old\n")
    set_env(OLLAMA_MODEL="new", MY_PATH="it's a ${b} \\ #c")
    assert (home / ".env").read_text().startswith("# keep me\nOLLAMA_MODEL=new\n")
    assert env("MY_PATH") == "it's a ${b} \\ #c"
    monkeypatch.setenv("OLLAMA_MODEL", "real")
    assert env("OLLAMA_MODEL") == "real"


def test_a_misspelt_switch_in_env_is_an_error(home):
    (home / ".env").write_text("LOCAL_ONYL=1\nHTTPS_PROXY=x\n")
    with pytest.raises(UsageError, match="Did you mean LOCAL_ONLY"):
        load_settings()


def test_only_this_machine_counts_as_loopback():
    assert all(map(is_loopback, ["http://localhost:1", "http://127.0.0.2", "http://[::1]:80/x"]))
    assert not any(map(is_loopback, ["http://localhost.example", "http://a.example\\@127.0.0.1", "http://[", ""]))


@pytest.mark.parametrize(
    "lines",
    [
        "LOCAL_ONLY: 1",
        "LOCAL_ONLY:1",
        "LOCAL_ONLY 1",
        "LOCAL_ONLY",
        "set LOCAL_ONLY=1",
        "$env:LOCAL_ONLY=1",
        'TAVILY_API_KEY="hunter2222\nLOCAL_ONLY=1',
        'TAVILY_API_KEY="hunter2222\nLOCAL_ONLY=1\nCONTACT=me"',
        "TAVILY_API_KEY=hunter2222 LOCAL_ONLY=1",
        "hunter2222",
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_unreadable_env_line_stops_the_run_and_is_not_quoted(cli, home, lines, ending):
    (home / ".env").write_text(f"# mine\nOLLAMA_MODEL=tiny\n\n{lines}\n", newline=ending)
    for command in (["briefing", "--no-model"], ["morning"], ["doctor"], ["catch-up"], ["ask", "2 + 2"]):
        result = cli(*command)
        said = result.out + result.err
        assert (result.code, f"{home / '.env'}, line 4 " in said, "hunter" in said) == (2, True, False), command
    assert not list(home.glob("output/briefing*"))


def test_env_values_may_span_lines_and_hold_any_sign(home):
    (home / ".env").write_text('export A="one\nQUJD=="\n  # note\nB=\nc = $x#1 # note\n')
    assert env_file() == {"A": "one\nQUJD==", "B": "", "C": "$x#1"}
