import errno
import shutil
import socket
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import pytest

from agents.runner import execution, logbook
from agents.runner.schedule import ledger
from benchmarks.as_on import morning_of
from memory import interactions, items, ratings
from tests.support.routine import add_agent, daily, set_feed, set_schedule, weekly
from tools.locks import agent_lock, held
from tools.web import network

ASKS_THE_MODEL = "from tools import ask_model\nprint(ask_model('Say hello.'))"


def statuses(agent):
    return [run.status for run in reversed(interactions.recent(agent))]


def briefing_text(cli):
    with open(cli("briefing", "--no-model", "--json").json["file"]) as file:  # noqa: PTH123
        return " ".join(file.read().split())


def test_a_missed_slot_runs_once_and_is_marked_late(home, cli):
    add_agent(home, "notes")
    set_schedule(home, notes=daily(hours=3))
    first, second = cli("catch-up"), cli("catch-up")
    [file] = (home / "output").glob("notes_*.md")
    assert (first.code, first.out) == (0, f"{file}\n")
    assert (second.code, second.out, second.err) == (0, "", "")
    assert "This run is late" in file.read_text()
    assert "late" in cli("status").out
    assert statuses("notes") == ["complete"]


def test_an_empty_home_has_nothing_due(cli):
    result = cli("catch-up")
    assert (result.code, result.out, result.err, interactions.recent()) == (0, "", "", [])
    assert "schedule install" in cli("status").out


def test_a_stale_slot_expires_and_the_next_briefing_says_so_on_that_day(home, cli):
    add_agent(home, "notes")
    set_schedule(home, notes=weekly(hours=42))
    assert cli("catch-up").out == ""
    assert statuses("notes") == []
    assert "was missed, and has expired" in cli("status").out
    assert "SINCE THE LAST BRIEFING - The notes run of" in briefing_text(cli)
    assert ["was missed" in briefing_text(cli) for _ in range(2)] == [True, True]  # Each replaces the one before.
    with morning_of(datetime.now(UTC).date() + timedelta(1)):
        assert "was missed" not in briefing_text(cli)


def test_a_slot_is_done_whichever_way_its_agent_ran_but_not_by_a_rehearsal(home, cli):
    for name in ("by_hand", "before_the_schedule", "rehearsed"):
        add_agent(home, name)
    cli("run", "before_the_schedule")
    set_schedule(home, by_hand=daily(hours=1), before_the_schedule=daily(hours=1), rehearsed=daily(hours=1))
    cli("run", "by_hand")
    cli("run", "rehearsed", "--date", "2030-01-01")
    assert [line.rpartition("/")[2][:9] for line in cli("catch-up").out.splitlines()] == ["rehearsed"]


def test_the_morning_slot_needs_only_the_agents_that_have_not_run(home, cli):
    (home / "feed.xml").write_text("<rss version='2.0'><channel><title>Empty</title></channel></rss>")
    set_schedule(home, "[digest]\nfeeds = 'feed.xml'", morning=daily(hours=1))
    cli("digest", "--no-model")
    cli("catch-up", "--no-model")
    assert [run.agent for run in interactions.recent()] == ["briefing", "digest"]


@pytest.mark.parametrize("line", [["briefing"], ["morning"], ["catch-up", "morning"]])
@pytest.mark.parametrize("tick_first", [True, False])
def test_a_fixed_time_line_and_the_tick_make_one_run_even_with_the_model_down(home, cli, line, tick_first):
    (home / "tasks.json").write_text('["Call the dentist", "Pay rent"]')
    set_schedule(home, morning=daily(seconds=0))
    results = [cli(*command) for command in ([["catch-up"], line] if tick_first else [line, ["catch-up"]])]
    assert statuses("briefing") == ["degraded"]
    assert results[0].code == 3


def test_a_model_that_is_not_up_is_retried_three_times(home, cli):
    add_agent(home, "notes", ASKS_THE_MODEL)
    set_schedule(home, notes=daily(minutes=10))
    assert [cli("catch-up").code for _ in range(6)] == [3, 3, 3, 3, 0, 0]
    assert "attempt 4" in cli("status").out


def test_a_retry_that_works_is_the_last_and_leaves_no_trouble(home, cli, request):
    add_agent(home, "notes", ASKS_THE_MODEL)
    set_schedule(home, notes=daily(minutes=10))
    cli("catch-up")
    request.getfixturevalue("scripted").reply("Hello.")
    cli("catch-up"), cli("catch-up")
    assert statuses("notes") == ["degraded", "complete"]
    assert "notes run" not in briefing_text(cli)


def test_a_retried_draft_keeps_its_topic(home, cli, site, monkeypatch):
    fact = "The harbour ferries were built in 1987 by the shipyard at Kiel, and cross the bay twelve times a day. "
    page = site.add("/ferries", f"<title>Harbour ferries</title><article><p>{fact * 3}</p></article>")
    site.add("/search", {"results": [{"url": page, "title": "Harbour ferries", "content": fact}]})
    monkeypatch.setenv("SEARXNG_URL", site.url)
    settings = "[research]\nsources = 'web'\n[draft]\ntopics = ['harbour ferries', 'the shipyard at Kiel']"
    set_schedule(home, settings, draft=daily(minutes=10))
    cli("catch-up"), cli("catch-up")
    assert [run.data["topic"] for run in interactions.recent("draft")] == ["harbour ferries"] * 2


def test_a_retried_briefing_still_tells_what_the_one_it_replaces_told(home, cli):
    (home / "tasks.json").write_text('["Call the dentist", "Pay rent"]')
    add_agent(home, "broken", "1 / 0")
    set_schedule(home, broken=daily(minutes=10), briefing=daily(minutes=10))
    cli("catch-up"), cli("catch-up")
    assert (statuses("broken"), statuses("briefing")) == (["failed"], ["degraded", "degraded"])
    assert "ZeroDivisionError" in interactions.latest_written("briefing").output


@pytest.mark.parametrize(("alive", "dead", "runs"), [(0, 2, 2), (1, 2, 1), (0, 1, 1)])
def test_a_whole_network_down_is_retried_and_a_dead_feed_is_not(home, cli, site, closed_port, alive, dead, runs):
    feeds = [site.add("/feed", "<rss version='2.0'><channel><title>Empty</title></channel></rss>")] * alive
    feeds += [f"http://127.0.0.1:{closed_port}/{number}" for number in range(dead)]
    set_schedule(home, f"[digest]\nfeeds = {feeds}", digest=daily(minutes=10))
    cli("catch-up", "--no-model"), cli("catch-up", "--no-model")
    assert len(statuses("digest")) == runs


@pytest.mark.parametrize(
    ("cause", "down"),
    [
        (OSError(errno.ENETUNREACH, "Network is unreachable"), True),
        (socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution"), True),
        (socket.gaierror(socket.EAI_NONAME, "Name or service not known"), False),
    ],
)
def test_one_address_is_enough_when_the_system_says_that_it_is_offline(cause, down):
    error = ConnectionError()
    error.__context__ = cause
    network.start_counting()
    network.unreachable("https://example.org/", error)
    assert network.was_down() is down


def test_a_killed_run_is_not_left_running_and_is_run_again(home, cli):
    add_agent(home, "notes", "import os\nos.kill(os.getppid(), 9)")
    set_schedule(home, notes=daily(minutes=10))
    assert subprocess.run([sys.executable, "-m", "daybreak", "catch-up"]).returncode == -9
    assert "stopped before it finished" in cli("status").out
    add_agent(home, "notes")
    assert cli("catch-up").code == 0
    assert statuses("notes") == ["interrupted", "complete"]


def test_a_script_that_is_killed_stops_no_other_and_is_run_again(home, cli):
    add_agent(home, "killed", "import os\nos.kill(os.getpid(), 9)")
    add_agent(home, "notes")
    set_schedule(home, killed=daily(minutes=10), notes=daily(minutes=10))
    assert "stopped before it finished" in cli("catch-up").err
    add_agent(home, "killed")
    assert cli("catch-up").code == 0
    assert (statuses("killed"), statuses("notes")) == (["failed", "complete"], ["complete"])


def test_a_mistyped_run_by_hand_does_not_cost_the_scheduled_one(home, cli):
    set_schedule(home, market=daily(minutes=10))
    assert cli("market", "not a ticker!").code == 2
    assert cli("catch-up", "--no-model").out
    assert len(statuses("market")) == 2


def test_a_run_that_hangs_is_stopped_and_the_others_go_on(home, cli, monkeypatch):
    monkeypatch.setattr(execution, "GRACE_SECONDS", 5)  # Enough for a script's process to start on a busy machine.
    # It also outlasts the request to end.
    add_agent(home, "hangs", "import time\nwhile True:\n try: time.sleep(60)\n except BaseException: pass")
    add_agent(home, "notes")
    set_schedule(home, "deadline_minutes = 0.001", hangs=daily(minutes=10), notes=daily(minutes=10))
    result = cli("catch-up")
    assert result.code == 3
    assert "stopped at its deadline" in result.err
    assert (statuses("hangs"), statuses("notes")) == (["failed"], ["complete"])
    assert 'hangs.py", line 3' in (home / "logs" / "daybreak.log").read_text()


DEAF = """
import signal, time
from agents.runner import execution
execution.GRACE_SECONDS = 0.1
with execution.deadline("deaf", 0.06):
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    time.sleep(60)
"""


def test_a_run_that_ignores_its_deadline_is_ended_with_its_process(home):
    (home / "deaf.py").write_text(DEAF)
    assert subprocess.run([sys.executable, home / "deaf.py"]).returncode == 1
    assert "deaf.py" in (home / "logs" / "daybreak.log").read_text()


def test_a_tick_leaves_a_round_in_progress_alone(home, cli):
    add_agent(home, "notes")
    set_schedule(home, notes=daily(minutes=10))
    with held(ledger.ROUND_LOCK, 0, RuntimeError()):
        assert (cli("catch-up").code, statuses("notes")) == (0, [])
    assert cli("catch-up").out


def test_a_run_in_progress_is_shown_as_running(home, cli):
    interactions.begin("digest", {}, rehearsal=False)
    with held(agent_lock("digest"), 0, RuntimeError()):
        assert cli("status", "--json").json["agents"][0]["result"] == "running"


def test_one_wrong_entry_is_named_and_stops_no_other(home, cli):
    add_agent(home, "notes")
    set_schedule(home, notes=daily(minutes=10), mornign="0 8 * * *", research="0 9 * * *")
    result = cli("catch-up")
    assert (result.code, statuses("notes")) == (2, ["complete"])
    assert "Did you mean 'morning'?" in result.err
    assert "research needs a question" in briefing_text(cli)


def test_a_resting_tick_imports_no_settings_and_wakes_when_they_change(home, cli):
    add_agent(home, "notes")
    set_schedule(home, notes=weekly(days=3))
    cli("catch-up")
    tick = subprocess.run([sys.executable, "-X", "importtime", "-m", "daybreak", "catch-up"], capture_output=True)
    assert (tick.returncode, tick.stdout) == (0, b"")
    assert not [name for name in (b"pydantic", b"requests", b"bs4", b"filelock") if name in tick.stderr]
    set_schedule(home, notes=daily(minutes=10))
    assert cli("catch-up").out


def test_a_resting_tick_wakes_for_the_next_slot(home, cli, monkeypatch):
    from daybreak import heartbeat

    add_agent(home, "notes")
    set_schedule(home, notes=daily(hours=1))
    cli("catch-up")
    assert heartbeat.is_resting()
    later = heartbeat.time.time() + timedelta(hours=23).total_seconds()
    monkeypatch.setattr(heartbeat.time, "time", lambda: later)
    assert not heartbeat.is_resting()


def test_logs_rotate(home, monkeypatch):
    monkeypatch.setattr(logbook, "MOST_LOG_BYTES", 100)
    for number in range(50):
        logbook.log(f"line {number}")
    logs = sorted((home / "logs").iterdir())
    assert [log.name for log in logs] == ["daybreak.log", "daybreak.log.1", "daybreak.log.2", "daybreak.log.3"]
    assert "line 49" in logs[0].read_text()
    assert {log.stat().st_mode & 0o777 for log in logs} == {0o600}


def test_morning_goes_on_after_a_failure_and_the_briefing_opens_with_it(home, cli):
    set_schedule(home, "[digest]\nfeeds = 'gone.xml'\n[market]\ntickers = 'not a ticker!'")
    result = cli("morning", "--no-model", "--json")
    assert result.code == 3
    assert [run.agent for run in interactions.recent()] == ["briefing", "market", "digest"]
    assert "gone.xml" in " ".join(result.json["warnings"])
    assert "The digest run of today" in interactions.latest_written("briefing").output[:400]


@pytest.mark.parametrize("wrong", ["timezome = 'UTC'", "[schedule]\nmorning = 'at eight'"])
def test_ticks_name_a_fault_once_a_day_and_again_when_it_changes(home, cli, wrong):
    (home / "daybreak.toml").write_text(wrong)
    first, second, fixed_line = cli("catch-up"), cli("catch-up"), cli("catch-up", "morning")
    assert (first.code, second.code, fixed_line.code) == (2, 2, 2)
    assert first.err.startswith("Error:") and (second.err, fixed_line.err) == ("", first.err)
    (home / "daybreak.toml").write_text("outptu = 'notes'")
    assert "Did you mean 'output'?" in cli("catch-up").err


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_an_unknown_name_may_mean_offline_on_macos_and_windows(monkeypatch, platform):
    monkeypatch.setattr(sys, "platform", platform)
    network.start_counting()
    network.unreachable("https://example.org/", socket.gaierror(socket.EAI_NONAME, "not known"))
    assert network.was_down()


def test_a_tick_without_any_stream_runs_and_delivers(home, site, monkeypatch):
    monkeypatch.setenv("NOTIFY_URLS", site.add("/hook", "ok").replace("http", "json"))
    add_agent(home, "notes")
    set_schedule(home, notes=daily(minutes=10), briefing=daily(minutes=10))
    tick = ["sh", "-c", '"$0" -m daybreak catch-up --no-model <&- >&- 2>&-', sys.executable]
    assert subprocess.run(tick).returncode == 0
    assert "hello" in interactions.latest_written("notes").output
    assert [visit.method for visit in site.requests] == ["POST"]


@pytest.mark.skipif(not shutil.which("faketime"), reason="faketime is not installed")
@pytest.mark.parametrize("wrong", ["2031-01-02 09:00", "2031-02-01 07:00", "2033-01-01 09:00", "2020-01-01 09:00"])
def test_one_tick_under_a_wrong_clock_costs_no_run_and_no_memory(home, site, monkeypatch, wrong):
    def at(time, *args):
        command = ["faketime", time, sys.executable, "-m", "daybreak", *args]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    monkeypatch.setenv("NOTIFY_URLS", site.add("/hook", "ok").replace("http", "json"))
    set_feed(home, "Library opens on Sundays")
    set_schedule(home, "[digest]\nfeeds = 'feed.xml'", morning="0 8 * * *")
    at("2031-01-01 08:01", "catch-up", "--no-model")
    ratings.replace_all([ratings.Rating("library", "more", "Library", "", "Library", date(2031, 1, 1))])
    set_feed(home, "Comet visible at dusk")
    at(wrong, "catch-up", "--no-model")
    sent = len(site.requests)
    assert "briefing_20310102.txt" in at("2031-01-02 08:04", "catch-up", "--no-model")
    assert len(site.requests) == sent + 1
    assert "missed" not in at("2031-01-02 08:05", "status") + interactions.latest_written("briefing").output
    assert len(ratings.load()) == len(items.delivered_on(date(2031, 1, 1))) == 1


def test_a_run_with_inputs_of_its_own_does_not_cost_the_scheduled_one(home, cli, tmp_path):
    set_schedule(home, briefing=daily(minutes=10))
    (tmp_path / "other.txt").write_text("(A) Paint the fence due:2020-01-01")
    cli("briefing", "--no-model", "--tasks", tmp_path / "other.txt")
    cli("catch-up", "--no-model")
    assert ["Paint the fence" in run.output for run in interactions.recent()] == [False, True]
