import json
import threading
import time
from datetime import timedelta

import pytest

from agents.runner.delivery import outbox
from agents.runner.delivery.targets import targets
from daybreak.commands import morning
from memory import deliveries, interactions
from tests.support.routine import MailServer, add_agent, daily, set_schedule

TOKEN = "t0ken-in-the-path"
FEED = """<rss version="2.0"><channel><title>Harbour News</title><item><title>Ferry returns to service</title>
<link>http://127.0.0.1:1/ferry</link><description>The ferry sails again after repairs.</description></item>
</channel></rss>"""


@pytest.fixture
def post(monkeypatch):
    with MailServer() as server:
        monkeypatch.setenv("NOTIFY_URLS", server.url)
        yield server


@pytest.fixture
def push_url(site):
    return site.add(f"/{TOKEN}", "ok").replace("http://", "json://")


@pytest.fixture(autouse=True)
def inputs(home, monkeypatch):
    monkeypatch.setenv("LOCAL_ONLY", "1")
    (home / "tasks.json").write_text(json.dumps([{"title": "Pay <b>the dentist</b> ü", "due": "2020-01-01"}]))
    (home / "feed.xml").write_text(FEED)


def test_nothing_is_sent_or_kept_by_default(cli):
    cli("briefing", "--no-model")
    assert deliveries.waiting() == []


def test_a_morning_is_one_mail_with_html_and_text_and_is_not_sent_again(home, cli, post):
    set_schedule(home, "[digest]\nfeeds = 'feed.xml'", morning=daily(hours=1))
    for command in ("morning", "briefing", "catch-up"):
        cli(command, "--no-model")
    [mail] = post.mails
    html, text = (mail.get_body([kind]).get_content() for kind in ("html", "plain"))
    assert mail["Subject"].endswith("briefing, digest")
    assert "Pay &lt;b&gt;the dentist&lt;/b&gt; ü" in html
    assert "Pay <b>the dentist</b> ü" in text
    assert "Ferry returns to service" in text


def test_the_briefing_waits_longer_for_the_inbox(home, cli, post, monkeypatch):
    monkeypatch.setattr(morning, "LEADS_WAIT_SHARE", 0)
    monkeypatch.setattr(morning.EarlyRun, "_run", lambda self: early.append(self))
    early = []
    (home / "Inbox").write_text("")
    (home / "daybreak.toml").write_text('[mail]\naccounts = ["Inbox"]')
    assert list(cli("morning", "--json").json["reports"]) == ["inbox", "briefing"] and not early


def test_the_briefing_does_not_wait_for_a_slow_agent(home, cli, post, monkeypatch):
    monkeypatch.setattr(morning, "LEADS_WAIT_SHARE", 0)
    add_agent(
        home,
        "slow",
        f"import os, time\nwhile not os.path.exists({str(home / 'go')!r}): time.sleep(0.05)\nprint('Done')",
    )
    set_schedule(home, slow=daily(hours=1), briefing=daily(hours=1))

    def let_it_finish():
        for _ in range(1200):
            if post.mails:
                break
            time.sleep(0.05)
        (home / "go").touch()

    threading.Thread(target=let_it_finish).start()
    cli("catch-up")
    assert [mail["Subject"].split()[-1] for mail in post.mails] == ["briefing", "slow"]
    assert len(list((home / "output").glob("briefing_*"))) == 1
    assert len(interactions.recent("briefing")) == 2


def test_an_unscheduled_agent_is_delivered_once_a_day_and_a_rehearsal_never(cli, post):
    cli("briefing", "--no-model", "--date", "2030-01-01")
    assert post.mails == []
    cli("briefing", "--no-model"), cli("briefing", "--no-model")
    assert len(post.mails) == 1


@pytest.mark.parametrize("titles", [False, True])
def test_a_push_has_counts_and_has_headlines_and_titles_only_if_asked(home, cli, site, push_url, monkeypatch, titles):
    monkeypatch.setenv("NOTIFY_URLS", push_url)
    set_schedule(home, f"[digest]\nfeeds = 'feed.xml'\n[delivery]\ntitles = {json.dumps(titles)}")
    cli("morning", "--no-model")
    [push] = site.requests
    assert "1 overdue, 0 due today" in push.json["message"]
    assert ("Ferry returns to service" in push.json["message"]) == titles
    assert (b"dentist" in push.body) is titles


def test_only_the_address_that_failed_is_tried_again(home, cli, site, post, push_url, monkeypatch):
    monkeypatch.setenv("NOTIFY_URLS", f"{post.url}, {push_url}")
    site.add(f"/{TOKEN}", f"no such token {TOKEN}", status=503)
    failed = cli("briefing", "--no-model")
    status = cli("status").out
    assert failed.code == 0
    assert "Address 2 in NOTIFY_URLS (JSON) answered HTTP 503" in failed.err
    assert "could not be delivered yet" in status
    site.add(f"/{TOKEN}", "ok")
    cli("catch-up"), cli("catch-up")
    assert (len(post.mails), len(site.requests), deliveries.waiting()) == (1, 2, [])
    kept = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert TOKEN.encode() not in kept + (failed.err + status).encode()


def test_a_message_waits_for_a_mended_address(cli, post, monkeypatch):
    monkeypatch.setenv("NOTIFY_URLS", "nonsense://hunter2")
    result = cli("briefing", "--no-model")
    assert "not one that apprise knows" in result.err
    assert "hunter2" not in result.err
    monkeypatch.setenv("NOTIFY_URLS", post.url)
    cli("catch-up")
    assert len(post.mails) == 1


def test_retries_slow_down_and_end_with_a_note(cli, post, monkeypatch):
    post.refusing = True
    cli("briefing", "--no-model")
    for _ in range(outbox.QUICK_TRIES + 2):
        cli("catch-up")
    assert deliveries.waiting()[0].attempts == outbox.QUICK_TRIES
    monkeypatch.setattr(outbox, "SLOW_PAUSE", timedelta())
    monkeypatch.setattr(outbox, "GIVE_UP_AFTER", timedelta())
    cli("catch-up")
    assert deliveries.waiting() == []
    assert "was never delivered" in cli("status").out


def test_a_failed_run_is_mailed_at_once_and_its_later_success_too(home, cli, post):
    add_agent(home, "notes", "1 / 0")
    set_schedule(home, notes=daily(hours=1))
    cli("catch-up"), cli("run", "notes")
    add_agent(home, "notes")
    cli("run", "notes")
    assert [mail["Subject"].partition(": ")[2] for mail in post.mails] == ["notes failed", "notes"]
    assert "ZeroDivisionError" in post.mails[0].get_body(["plain"]).get_content()


def test_a_run_that_is_killed_at_every_try_is_mailed(home, cli, post, monkeypatch):
    def power_cut(*args, **options):
        raise SystemExit

    # Leaves the log row and the slot as a kill does.
    monkeypatch.setattr("agents.runner.execution._record_failure", lambda *args, **options: None)
    monkeypatch.setattr("agents.runner.execution._write_outcome", power_cut)
    set_schedule(home, briefing=daily(hours=1))
    for _ in range(6):
        cli("catch-up", "--no-model")
    [mail] = post.mails
    assert "stopped before it finished" in mail.get_body(["plain"]).get_content()


def test_broken_settings_are_mailed_once_a_day(home, cli, post):
    (home / "daybreak.toml").write_text("[schedule")
    assert [cli("catch-up").code for _ in range(3)] == [2, 2, 2]
    [mail] = post.mails
    assert "not valid TOML" in mail.get_body(["plain"]).get_content()


def test_a_forgotten_run_is_not_sent(cli, post):
    from memory import interactions

    post.refusing = True
    cli("briefing", "--no-model")
    interactions.forget(interactions.older("briefing", None))
    post.refusing = False
    assert (cli("catch-up").code, post.mails) == (0, [])


@pytest.mark.parametrize(
    ("url", "local"),
    [
        ("mailto://localhost?from=a@example.org&to=b@example.org", True),
        ("ntfy://127.0.0.1:8080/topic", True),
        ("json://[::1]:8080/", True),
        ("mailto://localhost?from=a@example.org&to=b@example.org&smtp=mail.example.org", False),
        ("ntfy://localhost", False),  # A topic on the public server.
        ("ntfy://localhost/topic?mode=cloud", False),
        ("pover://localhost@localhost", False),
        ("json://example.org/", False),
    ],
)
def test_which_addresses_stay_on_this_machine(monkeypatch, url, local):
    monkeypatch.setenv("NOTIFY_URLS", url)
    assert targets()[0].is_local is local


def test_local_only_sends_nothing_elsewhere(cli, monkeypatch):
    monkeypatch.setattr("apprise.Apprise.notify", lambda *args, **options: pytest.fail("it was sent"))
    monkeypatch.setenv("NOTIFY_URLS", "ntfy://some-topic")
    assert "LOCAL_ONLY is set" in cli("briefing", "--no-model").err


def test_local_only_uses_no_proxy_and_follows_no_redirect(cli, site, push_url, closed_port, monkeypatch):
    site.add(f"/{TOKEN}", "", status=307, headers={"Location": site.add("/elsewhere", "ok")})
    monkeypatch.setenv("NOTIFY_URLS", push_url)
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed_port}")
    monkeypatch.setenv("no_proxy", "example.org")
    cli("briefing", "--no-model")
    assert [visit.path for visit in site.requests] == [f"/{TOKEN}"]
