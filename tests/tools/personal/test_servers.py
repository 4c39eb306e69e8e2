"""CalDAV against a real Radicale, and Todoist against replies written after its documentation."""

import json
import subprocess
import sys
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests

from agents.briefing.declaration import DECLARATION
from agents.runner.catalog import load_settings
from daybreak.setup.questions import ask_for_inputs
from tests.support.mail import PASSWORD, wait_for_port
from tests.support.real_ollama import free_port

TODAY = f"{date.today():%Y%m%d}"


def ics(kind, *lines):
    body = "\n".join(["UID:1", "DTSTAMP:20260101T000000Z", *lines])
    return f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:test\nBEGIN:{kind}\n{body}\nEND:{kind}\nEND:VCALENDAR\n".encode()


class Radicale:
    def __init__(self, port, process):
        self.plain, self.url, self.process = f"http://127.0.0.1:{port}", f"http://ada@127.0.0.1:{port}", process

    def put(self, name, data):
        with requests.Session() as session:
            session.trust_env = False
            session.put(f"{self.plain}/ada/{name}/", data, auth=("ada", PASSWORD)).raise_for_status()


@pytest.fixture
def radicale(tmp_path, monkeypatch):
    (tmp_path / "users").write_text(f"ada:{PASSWORD}\n")
    port = free_port()
    options = f"--config= --server-hosts=127.0.0.1:{port} --auth-type=htpasswd --auth-htpasswd-encryption=plain"
    options += " --auth-delay=0 --logging-level=error"
    files = [f"--auth-htpasswd-filename={tmp_path / 'users'}", f"--storage-filesystem-folder={tmp_path / 'dav'}"]
    with subprocess.Popen([sys.executable, "-m", "radicale", *options.split(), *files]) as process:
        try:
            wait_for_port(port, process)
            server = Radicale(port, process)
            server.put("work", ics("VEVENT", "SUMMARY:Review", f"DTSTART:{TODAY}T120000Z"))
            server.put("chores", ics("VTODO", "SUMMARY:Bins", f"DUE;VALUE=DATE:{TODAY}"))
            monkeypatch.setenv("CALDAV_PASSWORD", PASSWORD)
            yield server
        finally:
            process.terminate()


def briefing(cli, *options):
    report = cli("briefing", "--no-model", "--json", *options).json
    return [one["title"] for one in report["events"] + report["due_today"]], " ".join(report["warnings"])


def test_the_public_calendars_give_the_same_events_as_their_files(radicale, cli, home, shared_data):
    cases = json.loads((shared_data / "calendars/expected.json").read_bytes())
    # Radicale drops X-WR-TIMEZONE from an upload, and with it the only sign of that file's zone.
    cases = [case for case in cases if case["file"] != "floating_x_wr_timezone.ics"]
    for file in {case["file"] for case in cases}:
        radicale.put(file.removesuffix(".ics"), (shared_data / "calendars" / file).read_bytes())
    for case in cases:
        (home / "daybreak.toml").write_text(f'timezone = "{case["tz"]}"')
        places = [f"{radicale.url}/ada/{case['file'].removesuffix('.ics')}/", shared_data / "calendars" / case["file"]]
        served, read = (
            cli("briefing", "--no-model", "--json", "--date", case["day"], "--calendar", one).json for one in places
        )
        assert (served["events"], served["warnings"]) == (read["events"], []), case


def test_discovery_and_the_last_good_copy(radicale, cli, monkeypatch):
    both = ["--calendar", radicale.url, "--tasks", radicale.url]
    assert briefing(cli, *both) == (["Review", "Bins"], "")
    monkeypatch.setenv("CALDAV_PASSWORD", "not-the-password")
    titles, warnings = briefing(cli, *both)
    assert titles == ["Review", "Bins"] and "refused the password" in warnings and "Its copy of 20" in warnings
    radicale.process.terminate()
    radicale.process.wait()
    titles, warnings = briefing(cli, *both)
    assert titles == ["Review", "Bins"] and "could not be reached" in warnings


def test_a_front_page_leads_to_the_server_but_not_to_another_host(radicale, cli, site, monkeypatch):
    site.add("/", "<html>Log in</html>")
    site.add("/.well-known/caldav", "", 301, {"Location": "/dav/"})
    site.add("/dav/", "", 301, {"Location": radicale.plain.replace("127.0.0.1", "localhost")})
    _, warnings = briefing(cli, "--calendar", site.url.replace("//", "//ada@"))
    assert "points to localhost, which got no password" in warnings
    assert [(visit.method, bool(visit.body)) for visit in site.requests] == [("PROPFIND", True)] * 4


@pytest.fixture
def todoist(site, monkeypatch):
    def task(content, **more):
        due = {"date": str(date.today()), "is_recurring": False}
        return {"id": content, "content": content, "project_id": "p", "priority": 1, "due": due, **more}

    pages = {
        None: {"results": [task("Call **Bo**", priority=4), task("* Heading")], "next_cursor": "2"},
        "2": {"results": [task("Theirs", responsible_uid="8"), task("Mine", responsible_uid="7")], "next_cursor": None},
    }

    def tasks(visit):
        is_known = visit.headers["Authorization"] == "Bearer a-good-token"
        return pages[visit.query.get("cursor")] if is_known else (401, {}, "Unauthorized")

    site.add("/api/v1/tasks", tasks)
    site.add("/api/v1/projects", {"results": [{"id": "p", "name": "House"}], "next_cursor": None})
    site.add("/api/v1/user", {"id": "7"})
    monkeypatch.setenv("TODOIST_BASE_URL", site.url)
    return site


def test_todoist(todoist, cli, monkeypatch):
    assert "TODOIST_API_TOKEN" in briefing(cli, "--tasks", "todoist")[1]
    monkeypatch.setenv("TODOIST_API_TOKEN", "a-good-token")
    due = cli("briefing", "--no-model", "--json", "--tasks", "todoist").json["due_today"]
    assert [(one["title"], one["priority"], one["project"]) for one in due] == [
        ("Call Bo", "high", "House"),
        ("Mine", None, "House"),
    ]
    monkeypatch.setenv("TODOIST_API_TOKEN", "a-revoked-token")
    titles, warnings = briefing(cli, "--tasks", "todoist")
    assert titles == ["Call Bo", "Mine"] and "refused the token" in warnings and "Its copy of 20" in warnings
    assert {visit.method for visit in todoist.requests} == {"GET"}


def test_start_offers_both(radicale, todoist, cli, monkeypatch):
    monkeypatch.delenv("CALDAV_PASSWORD")
    typed = iter(["Todoist", "a-good-token", "ada@example.org", radicale.plain, "ada", PASSWORD, "", "", ""])
    monkeypatch.setattr("typer.prompt", lambda *_, **__: next(typed, ""))
    ask_for_inputs(load_settings())
    assert briefing(cli) == (["Review", "Call Bo", "Mine"], "")


def multistatus(*responses):
    return (
        207,
        {},
        f'<multistatus xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav">{"".join(responses)}</multistatus>',
    )


def response(href, properties="", status="200 OK"):
    inner = f"<status>HTTP/1.1 {status}</status>"
    inner = f"<propstat><prop>{properties}</prop>{inner}</propstat>" if properties else inner
    return f"<response><href>{href}</href>{inner}</response>"


def meeting(title, *lines):
    data = ics("VEVENT", f"SUMMARY:{title}", f"DTSTART:{TODAY}T120000Z", f"DTEND:{TODAY}T130000Z", *lines).decode()
    return response(f"/{title}.ics", f"<c:calendar-data>{data.replace('UID:1', f'UID:{title}')}</c:calendar-data>")


@pytest.fixture
def account(site, home, monkeypatch):
    """Sets up a server with the calendars Boss and Mine, after RFC 4791. Boss gets the given properties and reply."""

    def serve(properties="", reply=None, root="/"):
        def calendar(name, more):
            kind = f"<resourcetype><c:calendar/></resourcetype><displayname>{name}</displayname>"
            return response(f"/home/{name}/", kind + more)

        links = "<current-user-principal><href>/users/ada/</href></current-user-principal>"
        links += "<c:calendar-home-set><href>/home/</href></c:calendar-home-set>"
        mine = calendar("Mine", f"<owner><href>{site.url}/users/Ada</href></owner>")
        site.add(root, lambda _: multistatus(response(root, links)))
        site.add("/home/", lambda _: multistatus(calendar("Boss", properties), mine))
        site.add("/home/Mine/", lambda _: multistatus(response("/home/Mine/", status="404 Not Found"), meeting("Mine")))
        site.add("/home/Boss/", reply if callable(reply) else lambda _: reply or multistatus(meeting("Boss")))

    monkeypatch.setenv("CALDAV_PASSWORD", PASSWORD)
    (home / "daybreak.toml").write_text(f'me = "a@x.org"\n[briefing]\ncalendars = "{site.url.replace("//", "//ada@")}"')
    return serve


def written(cli):
    return Path(cli("briefing", "--no-model", "--json").json["file"]).read_text()


def push(report):
    return DECLARATION.push(SimpleNamespace(data=report)).counts


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((403, {}, "no"), "HTTP 403"),
        ((200, {}, "<html>"), "did not answer as a CalDAV server"),
        (multistatus(response("/home/Boss/1.ics", "<c:calendar-data/>", "404 Not Found")), "did not send 1 entry"),
        (multistatus(response("/home/Boss/", status="507 Insufficient Storage")), "only a part of it"),
    ],
)
def test_one_calendar_that_fails_is_named_and_costs_no_other(account, cli, reply, said):
    account(reply=reply)
    report = cli("briefing", "--no-model", "--json").json
    assert [event["title"] for event in report["events"]] == ["Mine"] and "could not be fully read" in report["summary"]
    assert "(Boss)" in report["warnings"][0] and said in report["warnings"][0] and not report["free"]
    assert push(report).endswith("calendar not fully read, 1 event")
    account()
    assert briefing(cli) == (["Boss", "Mine"], "")
    account(reply=reply)
    for _ in range(2):
        titles, warnings = briefing(cli)
        assert titles == ["Boss", "Mine"] and "Its copy of 20" in warnings


def test_entries_that_are_only_listed_are_asked_for_by_name(account, cli):
    listed = response("/home/Boss/1.ics", "<getetag>1</getetag>")
    account(reply=lambda visit: multistatus(meeting("Boss") if b"/home/Boss/1.ics" in visit.body else listed))
    assert briefing(cli) == (["Boss", "Mine"], "")


@pytest.mark.parametrize(
    "mark",
    [
        "<owner><href>/users/boss/</href></owner>",
        "<c:schedule-calendar-transp><c:transparent/></c:schedule-calendar-transp>",
    ],
)
def test_a_shared_calendar_takes_no_time_unless_the_user_is_invited(account, cli, mark):
    account(mark)
    text = written(cli)
    assert "Boss (in the calendar “Boss”)" in text and "CLASHES" not in text
    assert "“Boss” is at" not in " ".join(text.split())
    account(mark, multistatus(meeting("Boss", "ATTENDEE;PARTSTAT=ACCEPTED:mailto:a@x.org")))
    assert "CLASHES" in written(cli)


@pytest.mark.parametrize("folder", ["", "/cloud"])
@pytest.mark.parametrize("status", [200, 302, 404])
def test_nextcloud_is_found_in_a_folder_and_behind_single_sign_on(account, site, cli, home, folder, status):
    account(root=f"{folder}/remote.php/dav/")
    site.add(folder or "/", "<html>", status, {"Location": site.url.replace("127.0.0.1", "localhost")})
    assert briefing(cli, "--calendar", site.url.replace("//", "//ada@") + folder) == (["Boss", "Mine"], "")


def test_a_mistyped_collection_does_not_give_the_whole_account(radicale, cli):
    titles, warnings = briefing(cli, "--calendar", f"{radicale.url}/ada/wrok/")
    assert not titles and "HTTP 404" in warnings


def test_sources_that_were_never_read_do_not_look_quiet(radicale, todoist, cli, home, monkeypatch):
    monkeypatch.setenv("CALDAV_PASSWORD", "not-the-password")
    monkeypatch.setenv("TODOIST_API_TOKEN", "a-good-token")
    todoist.add("/api/v1/projects", "down", 500)
    report = cli("briefing", "--no-model", "--json", "--calendar", radicale.url, "--tasks", "todoist").json
    assert push(report) == "tasks not fully read, calendar not fully read"
    for text in (Path(report["file"]).read_text(), (home / "output/today.html").read_text()):
        assert "Your tasks could not be read" in text and "could not be fully read" in " ".join(text.split())


def test_mail_that_was_not_read_is_said_in_the_briefing(cli, closed_port, monkeypatch):
    monkeypatch.setenv("IMAP_PASSWORD", PASSWORD)
    cli("inbox", "--no-model", "--mail", f"imaps://ada@127.0.0.1:{closed_port}")
    mail = " ".join(written(cli).partition("MAIL")[2].split())
    assert "Not all of your mail was read" in mail and "could not be reached" in mail
