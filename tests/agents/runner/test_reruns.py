"""Nothing that a run reported is lost to a later run, to another home, or to a move."""

import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import feedparser
import pytest

from agents.runner.execution import framed
from benchmarks.as_on import morning_of
from memory import database
from tests.support.routine import MailServer, add_agent, set_feed
from tools.model.client import Usage
from tools.outputs import is_own_output
from tools.report import markdown, text


@pytest.fixture
def run(cli):
    return lambda *args: Path(cli(*args, "--no-model", "--json").json["file"])


def today():
    return datetime.now(UTC).date()


def set_task(home, title, name="tasks.json"):
    (home / name).write_text(json.dumps([{"title": title, "due": "2020-01-01"}]))
    return home / name


def published(home):
    return [(home / "output" / name).read_text() for name in ("today.html", "editions.atom")]


def test_an_own_agent_adds_to_its_file_and_repeats_nothing(home, run):
    for said in ("The pool is closed.", "No change.", "No change.", "The pool is open."):
        add_agent(home, "watch", f"print({said!r})")
        file = run("run", "watch")
    assert list(file.parent.glob("watch_*")) == [file]
    for shown in (file.read_text(), *published(home)):
        assert [shown.count(said) for said in ("is closed", "No change", "is open")] == [1, 1, 1]


def test_a_mail_that_waits_is_not_replaced_by_no_change(home, run, monkeypatch):
    with MailServer() as server:
        monkeypatch.setenv("NOTIFY_URLS", server.url)
        for server.refusing, said in [(True, "The pool is closed."), (False, "No change.")]:
            add_agent(home, "watch", f"print({said!r})")
            run("run", "watch")
    assert ["is closed" in mail.get_body().get_content() for mail in server.mails] == [True]


def test_a_real_run_takes_a_rehearsals_place(home, run):
    add_agent(home, "watch", "print('rehearsed')")
    file = run("run", "watch", "--date", today())
    add_agent(home, "watch", "print('real')")
    assert run("run", "watch") == file and "rehearsed" not in file.read_text()


def test_other_tickers_get_a_file_of_their_own_and_join_the_page(home, run):
    for ticker in ("AAA", "SPY"):
        closes = "".join(f"{today() - timedelta(n)},{100 + n}\n" for n in range(12))
        (home / f"{ticker}.csv").write_text(f"Date,Close\n{closes}")
    (home / "daybreak.toml").write_text("[market]\ntickers = 'AAA'\nprices = '.'")
    usual, one_off = run("market"), run("market", "SPY")
    assert (run("market"), run("market", "SPY")) == (usual, one_off)
    assert "AAA" in usual.read_text() and "SPY" in one_off.read_text()
    assert all("AAA" in shown and "SPY" in shown for shown in published(home))

    [chart] = home.glob("output/*aaa*.svg")
    drawn = chart.read_text()
    (home / "AAA.csv").write_text(f"Date,Close\n{closes.replace(',100', ',50')}")
    assert run("market", "--date", today()) != usual and chart.read_text() == drawn
    (home / "AAA.csv").unlink()
    assert run("market") != usual


@pytest.mark.parametrize("forgotten", [False, True])
def test_a_rehearsal_leaves_a_past_days_file(home, run, cli, forgotten):
    past = today() - timedelta(2)
    set_task(home, "Renew the passport")
    with morning_of(past):
        real = run("briefing")
    if forgotten:
        cli("forget", "--older-than", 0)
    set_task(home, "Book the café")
    rehearsed = run("briefing", "--date", past)
    assert run("briefing", "--date", past) == rehearsed != real
    assert "passport" in real.read_text()


def test_a_briefing_is_brought_up_to_date_but_not_by_other_or_failed_sources(home, run):
    (home / "daybreak.toml").write_text("[briefing]\ntasks = 'tasks.json'")
    set_task(home, "Book the café")
    usual = run("briefing")
    tasks = set_task(home, "Renew the passport")
    assert run("briefing") == usual
    assert run("briefing", "--tasks", set_task(home, "Paint the shed", "other.json")) != usual
    assert all("passport" in shown and "shed" in shown for shown in published(home))
    tasks.unlink()
    assert run("briefing") != usual
    assert all("passport" in shown for shown in (usual.read_text(), *published(home)))


def test_research_that_now_finds_nothing_keeps_the_answer(home, run, site, monkeypatch):
    fact = "The harbour ferries were built in 1987 by the shipyard at Kiel, and cross the bay twelve times a day. "
    page = site.add("/ferries", f"<title>Harbour ferries</title><article><p>{fact * 3}</p></article>")
    site.add("/search", {"results": [{"url": page, "title": "Harbour ferries", "content": fact}]})
    monkeypatch.setenv("SEARXNG_URL", site.url)
    (home / "daybreak.toml").write_text("[research]\nsources = 'web'")
    answered = run("research", "When were the harbour ferries built?")
    monkeypatch.setenv("SEARXNG_URL", f"{site.url}/gone")
    assert run("research", "When were the harbour ferries built?") != answered
    assert all("1987" in shown for shown in (answered.read_text(), *published(home)))


def test_the_users_own_page_and_feed_stay(home, cli):
    (home / "output").mkdir()
    for name in ("today.html", "editions.atom"):
        (home / "output" / name).write_text("mine")
    first, second = cli("briefing", "--no-model"), cli("briefing", "--no-model")
    assert published(home) == ["mine", "mine"]
    assert "today_2.html" in first.err and second.err == ""
    assert 'href="editions_2.atom"' in (home / "output" / "today_2.html").read_text()


def test_two_homes_in_one_folder_keep_a_page_each(home, run, monkeypatch):
    for name in ("first", "second") * 2:
        (folder := home / name).mkdir(exist_ok=True)
        (folder / "daybreak.toml").write_text("output = '../output'")
        set_task(folder, f"The {name} task")
        monkeypatch.setenv("DAYBREAK_HOME", str(folder))
        run("briefing")
    pages = sorted(home.glob("output/*.html"))
    assert [("first task" in page.read_text(), "second task" in page.read_text()) for page in pages] == [
        (True, False),
        (False, True),
    ]


def test_the_page_keeps_its_name_when_the_database_is_gone(home, run):
    run("briefing")
    database.close()
    (home / "agent.db").unlink()
    run("briefing")
    assert len(list(home.glob("output/*.html"))) == len(list(home.glob("output/*.atom"))) == 1


@pytest.fixture
def digest(home, run):
    (home / "vault").mkdir()
    (home / "vault" / "todo.md").write_text("- [ ] Renew the passport")
    (home / "daybreak.toml").write_text("output = 'vault'\n[briefing]\ntasks = 'vault'\n[digest]\nfeeds = 'feed.xml'")
    set_feed(home, "Library opens on Sundays")
    return run("digest")


def test_a_moved_home_keeps_its_files_ticks_and_feed(home, digest, run, cli, monkeypatch):
    with morning_of(today() - timedelta(1)):
        run("briefing")
    digest.write_text(digest.read_text().replace("[ ] more", "[x] more"))
    [entry, _] = feedparser.parse((home / "vault" / "editions.atom").read_bytes()).entries
    database.close()
    monkeypatch.setenv("DAYBREAK_HOME", str(moved := home.rename(home.with_name("moved"))))
    assert "Library opens on Sundays" in cli("taste").out
    assert run("digest") == moved / "vault" / digest.name
    (moved / "vault" / "todo.md").write_text("- [x] Renew the passport")
    assert [change["kind"] for change in cli("briefing", "--no-model", "--json").json["changes"]] == ["done"]
    assert feedparser.parse((moved / "vault" / "editions.atom").read_bytes()).entries[0].id == entry.id
    assert not home.exists() and not list(moved.glob("vault/*_2.*"))


@pytest.mark.parametrize("copy", ["Archive/{name}", "Monday's news.md"])
def test_our_boxes_are_never_tasks(home, digest, cli, copy):
    (home / "vault" / "Archive").mkdir()
    shutil.copy(digest, home / "vault" / copy.format(name=digest.name))
    database.close()
    (home / "agent.db").unlink()
    briefing = cli("briefing", "--no-model", "--json").json
    assert (briefing["open"], briefing["warnings"]) == (1, [])


@pytest.mark.parametrize("calls", [0, 2])
@pytest.mark.parametrize("renderer", [markdown, text])
def test_a_report_is_known_by_its_footer_and_a_dated_note_is_not(tmp_path, renderer, calls):
    usage = Usage("qwen3.5:2b")
    usage.calls, usage.kept = calls, 3
    (file := tmp_path / "journal_20260101.md").write_text(renderer.render(framed([], [], [], usage, 12.3)))
    assert is_own_output(file)
    file.write_text("- [ ] Buy 20 tokens")
    assert not is_own_output(file)
