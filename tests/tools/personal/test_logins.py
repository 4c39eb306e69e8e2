"""A password or a token goes to its own server and nowhere else: against real Dovecot and Radicale."""

import json
import socketserver
import sqlite3
import subprocess
import threading
import tomllib
import zlib
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from agents.runner.catalog import load_settings
from daybreak.setup import sign_in
from daybreak.setup.questions import ask_for_inputs
from memory import database, http_cache
from memory.errors import DaybreakError
from tests.support.mail import ME, PASSWORD, dovecot, dovecot_program, letter
from tests.support.real_ollama import missing
from tests.tools.personal.test_servers import TODAY, briefing, ics, radicale  # noqa: F401
from tools.personal import caldav, logins
from tools.personal.logins import Login, Secret
from tools.personal.mail import imap_login
from tools.text import sha256_of

TOKEN = "ya29.a0Af-good_TOKEN77"
REVIEW = ("SUMMARY:Review", f"DTSTART:{TODAY}T120000Z")


def printing(text):
    return f"echo {text}"


def everything_written(home, *results):
    """The files of the home but its settings, the database with its packed values, and what was printed."""
    database.close()
    found = [file.read_bytes() for file in home.rglob("[!.]*") if file.is_file() and file.name != "daybreak.toml"]
    with closing(sqlite3.connect(home / "agent.db")) as db:
        for (packed,) in db.execute("SELECT body FROM http_cache UNION ALL SELECT data FROM interactions"):
            with suppress(zlib.error, TypeError):
                found.append(zlib.decompress(packed))
    return (b"".join(found).decode(errors="replace") + "".join(result.out + result.err for result in results)).lower()


@pytest.fixture
def imap(site):
    if not dovecot_program():
        missing("Dovecot is not installed")
    check = site.add("/token", lambda visit: {"email": ME} if visit.query["is"] == TOKEN else (401, {}, {"error": "x"}))
    with dovecot(f"{check}?is=") as server:
        server.add(letter("plan", "Could you send me the plan?"))
        yield server


@pytest.fixture
def refusing():
    """An IMAP server that notes what it is sent, and answers each login with its `reply`."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"* OK ready\r\n")
            for line in self.rfile:
                server.heard += line.decode()
                tag, command = line.decode().split()[:2]
                reply = "OK done" if command == "CAPABILITY" else server.reply.format(line.decode().strip())
                self.wfile.write(f"* CAPABILITY IMAP4rev1\r\n{tag} {reply}\r\n".encode())

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.reply = "", "NO [AUTHENTICATIONFAILED] No."
        server.url = f"imap://ada%40example.org@127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def inbox(cli, *options):
    result = cli("inbox", "--no-model", "--json", *options)
    return [item["subject"] for item in result.json["needs_reply"]], " ".join(result.json["warnings"])


@pytest.mark.parametrize("name", ["IMAP_PASSWORD", "IMAP_ADA_EXAMPLE_ORG_PASSWORD", "IMAP_TOKEN_COMMAND"])
@pytest.mark.parametrize("user", ["ada%40example.org", "club%40other.example"])
def test_a_server_on_the_command_line_gets_nothing_of_the_configured_one(imap, refusing, cli, home, name, user):
    (home / "daybreak.toml").write_text(f'[mail]\naccounts = "{imap.url}"')
    (home / ".env").write_text(f"{name}={printing(TOKEN) if 'TOKEN' in name else PASSWORD}")
    subjects, warnings = inbox(cli, "--mail", refusing.url.replace("ada%40example.org", user))
    assert (subjects, refusing.heard) == ([], "") and "There is no password" in warnings
    assert inbox(cli, "--mail", refusing.url, "--mail", imap.url)[0] == ["plan"] and not refusing.heard


def test_two_servers_with_one_user_each_get_the_setting_that_is_advised(imap, refusing, cli, home):
    (home / "daybreak.toml").write_text(f'[mail]\naccounts = ["{imap.url}", "{refusing.url}"]')
    (home / ".env").write_text(f"IMAP_PASSWORD={PASSWORD}\nIMAP_ADA_EXAMPLE_ORG_PASSWORD={PASSWORD}")
    first, second = (word[:-2] for word in inbox(cli)[1].split() if word.endswith("=…"))
    (home / ".env").write_text(f"{first}={PASSWORD}\n{second}=the-other-one")
    assert inbox(cli)[0] == ["plan"] and "the-other-one" in refusing.heard and PASSWORD not in refusing.heard


ADDRESSES = st.builds(
    "imaps://{}@{}{}".format,
    st.sampled_from(["ada", "ada%40x.org", "a.b%40x.org", "a-b%40x.org", "иван", "пётр", "ada%40x"]),
    st.sampled_from(["x.org", "org", "imap.x.org", "imap-x.org"]),
    st.sampled_from(["", ":1143"]),
)


@given(st.lists(ADDRESSES, min_size=1, max_size=4, unique=True), st.integers(0, 4))
def test_every_account_has_a_name_and_no_name_serves_two(urls, count):
    accounts = [Login.of("IMAP", url, urls[:count], urls[count:]) for url in urls]
    names = [name for account in accounts for name in account._usable_prefixes()]
    assert len(names) == len(set(names))
    assert all(account.server_setting.removesuffix("_PASSWORD") in account._usable_prefixes() for account in accounts)


def test_starttls_on_the_usual_port_is_the_same_server(monkeypatch):
    monkeypatch.setenv("IMAP_PASSWORD", PASSWORD)
    assert Login.of("IMAP", "imap://Ada@X.org:143", ["imaps://ada@x.org", "~/Maildir"]).secret().value == PASSWORD


def test_two_caldav_servers_on_the_command_line_do_not_share_a_password(radicale, site, cli):  # noqa: F811
    _, warnings = briefing(cli, "--tasks", radicale.url, "--calendar", site.url.replace("//", "//ada@"))
    assert not site.requests
    assert warnings.count("There is no password") == 2


@pytest.mark.parametrize(
    ("reply", "is_the_password"),
    [("NO [UNAVAILABLE] Temporary failure", False), ("NO IMAP is switched off", True), ("BAD What is {}?", True)],
)
def test_a_refusal_gives_the_servers_words(refusing, cli, monkeypatch, reply, is_the_password):
    monkeypatch.setenv("IMAP_PASSWORD", 'pw"7')
    refusing.reply = reply
    warnings = inbox(cli, "--mail", refusing.url)[1]
    assert reply[4:11] in warnings and ("refused the password" in warnings) == is_the_password and "pw" not in warnings


def test_a_certificate_is_verified_except_on_this_machine(imap, cli, monkeypatch):
    monkeypatch.setenv("IMAP_PASSWORD_COMMAND", printing(PASSWORD))
    assert inbox(cli, "--mail", f"imap://ada%40example.org@localhost:{imap.plain_port}") == (["plan"], "")
    assert "TLS" in (imap.folder / "log").read_text().split("Login:")[-1]
    monkeypatch.delenv("LOCAL_ONLY")
    monkeypatch.setattr(imap_login, "is_loopback", lambda url: False)
    assert "certificate of 127.0.0.1 is not trusted" in inbox(cli, "--mail", imap.url)[1]
    monkeypatch.setenv("SSL_CERT_FILE", str(imap.folder / "cert.pem"))
    assert inbox(cli, "--mail", imap.url) == (["plan"], "")


def test_xoauth2(imap, cli, home):
    (home / "daybreak.toml").write_text(f'[mail]\naccounts = "{imap.url}"')
    (home / ".env").write_text(f"IMAP_ADA_EXAMPLE_ORG_TOKEN_COMMAND={printing(TOKEN)}")
    assert inbox(cli) == (["plan"], "") and "method=XOAUTH2" in (imap.folder / "log").read_text()
    good = cli("doctor")
    (home / ".env").write_text(f"IMAP_TOKEN_COMMAND={printing('ya29.an-expired-one')}")
    subjects, warnings = inbox(cli)
    assert subjects == ["plan"] and "refused the token" in warnings and "IMAP_TOKEN_COMMAND" in warnings
    bad = cli("doctor")
    assert "ok    mail" in good.out and "FAIL  mail" in bad.out and "ya29" not in everything_written(home, good, bad)


@pytest.mark.parametrize("host", ["outlook.office365.com", "outlook.office.com", "imap-mail.outlook.com"])
def test_outlook_gets_no_password(monkeypatch, host):
    monkeypatch.setenv("IMAP_PASSWORD", PASSWORD)
    with pytest.raises(DaybreakError, match="IMAP_TOKEN_COMMAND"):
        Login.of("IMAP", f"imaps://ada%40outlook.com@{host}").secret()


@pytest.fixture
def google(radicale, site, monkeypatch):  # noqa: F811
    """Radicale behind a check of the bearer token, at Google's addresses."""
    root, places = "/caldav/v2/ada%40gmail.com/", {"user": "/ada/", "": "/ada/", "events/": "/ada/work/"}
    places["chores/"] = "/ada/chores/"

    def relay(visit):
        if visit.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {}, "no"
        with requests.Session() as session:
            session.trust_env, session.auth = False, ("ada", PASSWORD)
            url = radicale.plain + places[visit.path.removeprefix(root)]
            reply = session.request(visit.method, url, data=visit.body, headers={"Depth": visit.headers["Depth"]})
        return reply.status_code, {}, reply.text.replace(">/ada/work/", f">{root}events/").replace(">/ada/", f">{root}")

    for place in places:
        site.add(root + place, relay)
    for module in ("tools.personal.caldav", "tools.personal.providers"):
        monkeypatch.setattr(f"{module}.GOOGLE_CALDAV", "127.0.0.1")
    return site.url.replace("//", "//ada%40gmail.com@")


def test_a_bearer_token_opens_googles_layout_and_follows_no_redirect(google, site, cli, home, monkeypatch):
    assert "CALDAV_TOKEN_COMMAND" in briefing(cli, "--calendar", google)[1] and not site.requests
    monkeypatch.setenv("CALDAV_TOKEN_COMMAND", printing(TOKEN))
    assert briefing(cli, "--calendar", google) == (["Review"], "")
    site.add("/caldav/v2/ada%40gmail.com/user", "", 307, {"Location": site.url.replace("127.0.0.1", "localhost")})
    assert "points to localhost, which got no token" in briefing(cli, "--calendar", google)[1]
    assert not any("localhost" in visit.headers["Host"] for visit in site.requests)
    assert "ya29" not in everything_written(home)


@pytest.mark.parametrize(
    ("named", "other", "setting", "may"),
    [
        ("caldav.icloud.com", "p12-caldav.icloud.com", "CALDAV_PASSWORD", True),
        ("caldav.icloud.com", "p12-caldav.icloud.com", "CALDAV_TOKEN_COMMAND", False),
        ("icloud.com", "example.com", "CALDAV_PASSWORD", False),
        ("gmail.com", "x.googleusercontent.com", "CALDAV_PASSWORD", False),
        ("dav.example.org", "www.example.org", "CALDAV_PASSWORD", False),
    ],
)
def test_which_other_hosts_may_see_a_secret(named, other, setting, may):
    url = f"https://ada@{named}"
    account = caldav.Account(url, Login.of("CALDAV", url), Secret(setting, PASSWORD))
    with suppress(DaybreakError):
        account._check_may_see_secret(f"https://{other}/")
        assert may
        return
    assert not may


@pytest.mark.parametrize("is_up", [True, False])
@pytest.mark.parametrize("option", ["--calendar", "--tasks"])
@pytest.mark.parametrize(
    "address", ["http://{t}@{h}/feed", "http://{h}/{t}", "http://{h}/feed?k={t}", "http://ada:{t}@{h}/feed"]
)
def test_a_token_in_an_address_is_written_nowhere(site, cli, home, address, option, is_up):
    token = "Zq7xK2mPw9Lt"
    url = address.format(t=token, h=site.url.removeprefix("http://"))
    link = f"URL:https://example.org/e?k={token[:5]}\n {token[5:]}"
    entry = ics("VEVENT" if option == "--calendar" else "VTODO", *REVIEW, f"DUE:{TODAY}", link, f"LOCATION:{url}")
    for path in ("/feed", f"/{token}"):
        site.add(path, entry, 200 if is_up else 500)
    (home / "daybreak.toml").write_text(f'[briefing]\n{option[2:].rstrip("s")}s = "{url}"')
    results = [cli("briefing", "--no-model", "--json", *options) for options in ([], [option, url])]
    assert [(result.code, "Review" in result.out) for result in results] == [(0 if is_up else 3, is_up)] * 2
    assert token[5:].lower() not in everything_written(home, *results)


def test_a_calendar_that_format_3_kept_with_its_token_stands_in_without_it_and_is_replaced(site, cli, home):
    token = "Zq7xK2mPw9Lt"
    calendar = ics("VEVENT", *REVIEW, f"LOCATION:https://example.org/e?k={token}")
    url, headers = site.add(f"/{token}", "down", 500), {"Content-Type": "text/plain", "ETag": '"1"'}
    with closing(sqlite3.connect(home / "agent.db")) as db, db:
        db.executescript((Path(__file__).parents[2] / "memory/format_3/agent.sql").read_text("utf-8"))
        copy = [sha256_of(f"named {url}"), json.dumps(headers), datetime.now(UTC).isoformat(), zlib.compress(calendar)]
        db.execute("INSERT INTO http_cache VALUES (?, '', ?, ?, 1, ?)", copy)
    during_outage = cli("briefing", "--no-model", "--json", "--calendar", url)
    assert "Review" in during_outage.out and "Its copy of 20" in during_outage.out
    site.add(f"/{token}", lambda visit: (304, {}, "") if visit.headers["If-None-Match"] else (200, headers, calendar))
    for _ in range(2):
        assert briefing(cli, "--calendar", url) == (["Review"], "")
    assert token.lower() not in everything_written(home, during_outage)


@pytest.mark.parametrize("is_in_settings", [True, False])
def test_format_6_loses_a_calendars_token_while_its_server_is_down(site, cli, home, is_in_settings):
    token, call = "Zq7xK2mPw9Lt", "https://meet.google.com/abc-defg-hij"
    calendar = ics(
        "VEVENT", *REVIEW, f"LOCATION:{call}", f"DESCRIPTION:https://example.org/e?k={token[:4]}\r\n {token[4:]}"
    )
    url = site.add(f"/{token}", "down", 500)
    for key, body in ((sha256_of(f"named {url}"), calendar), ("a page", call.encode())):
        http_cache.save(key, http_cache.Copy("", {"ETag": '"1"'}, body, datetime.now(UTC)))
    database.write("PRAGMA user_version = 6")
    database.close()
    (home / "daybreak.toml").write_text(f"[briefing]\ncalendars = ['{url}']" * is_in_settings)
    result = cli("briefing", "--no-model", "--json", "--calendar", url)
    assert ("Review" in result.out, call in result.out) == (True, is_in_settings)
    assert token[4:].encode() not in http_cache.load(sha256_of(f"named {url}")).body
    assert http_cache.load("a page").body == call.encode()


def test_a_feed_with_a_token_gets_no_password(site, cli, monkeypatch):
    monkeypatch.setenv("CALDAV_PASSWORD", PASSWORD)
    feed = site.add("/feed", ics("VEVENT", *REVIEW)).replace("//", "//t0ken@")
    assert briefing(cli, "--calendar", feed) == (["Review"], "")
    assert {visit.headers["Authorization"] for visit in site.requests} == {"Basic dDBrZW46"}


def test_a_feed_with_a_token_leaves_the_password_to_the_account(radicale, site, cli, home):  # noqa: F811
    feed = site.add("/feed", ics("VEVENT", "SUMMARY:Match", f"DTSTART:{TODAY}T150000Z")).replace("//", "//t0ken@")
    (home / "daybreak.toml").write_text(f'[briefing]\ncalendars = ["{feed}", "{radicale.url}"]')
    assert briefing(cli) == (["Review", "Match"], "") == briefing(cli)
    assert {visit.method for visit in site.requests} == {"GET"}


@pytest.mark.parametrize(
    "password", ["horse7 staple9", "horse7@staple9", "horse7/staple9", 'h@horse7/#"staple9', "7/staple9"]
)
@pytest.mark.parametrize(
    ("command", "option", "setting", "scheme"),
    [
        ("inbox", "--mail", "mail.accounts", "imaps://"),
        ("inbox", "--mail", "mail.accounts", ""),
        ("briefing", "--calendar", "briefing.calendars", "https://"),
        ("briefing", "--calendar", "briefing.calendars", "https:/"),
        ("briefing", "--tasks", "briefing.tasks", ""),
    ],
)
def test_a_password_in_an_address_is_written_nowhere(
    cli, home, closed_port, password, command, option, setting, scheme
):
    address = f"{scheme}ada:{password}@127.0.0.1:{closed_port}"
    results = [cli(command, "--no-model", option, address)]
    (home / "daybreak.toml").write_text(f"{setting} = {json.dumps(address)}")
    results.append(cli(command, "--no-model"))
    written = everything_written(home, *results)
    assert [result.code for result in results] == [3, 3] and "horse7" not in written and "staple9" not in written


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_port_and_a_mail_address_in_the_path_are_no_password(site, cli, monkeypatch, host):
    monkeypatch.setenv("CALDAV_PASSWORD", PASSWORD)
    briefing(cli, "--calendar", site.url.replace("127.0.0.1", f"ada%40x.org@{host}") + "/ada@x.org/work/")
    assert site.requests[0].path == "/ada@x.org/work/"


def test_a_token_in_a_services_address_is_written_nowhere(cli, home, closed_port, monkeypatch):
    monkeypatch.setenv("OLLAMA_BASE_URL", f"http://127.0.0.1:{closed_port}/Zq7xK2mPw9Lt")
    written = everything_written(home, cli("ask", "hello there"))
    assert "does not answer" in written and "zq7xk2" not in written


def test_the_advice_for_an_address_keeps_its_user(cli):
    assert "imaps://USER@SERVER" in inbox(cli, "--mail", "imaps://server.example.org")[1]


def test_windows_gets_a_command_whole(monkeypatch):
    command = r'"C:\Program Files\op.exe" read "op://Private/My mail"'
    monkeypatch.setattr(logins.sys, "platform", "win32")
    assert logins._arguments(command) == command


def answering(monkeypatch, capsys, *answers):
    typed = iter(answers)
    monkeypatch.setattr("typer.prompt", lambda *_, **__: next(typed, ""))
    ask_for_inputs(load_settings())
    return capsys.readouterr().out


def test_start_tries_a_password_and_keeps_it_for_that_server(imap, cli, home, monkeypatch, capsys):
    said = answering(
        monkeypatch, capsys, *[""] * 4, "ada:pw@example.org", ME, f"127.0.0.1:{imap.port}", "mistyped", PASSWORD
    )
    assert "app password" in said and "refused the password" in said and PASSWORD not in said
    assert f"IMAP_ADA_EXAMPLE_ORG_127_0_0_1_{imap.port}_PASSWORD=" in (home / ".env").read_text()
    assert inbox(cli) == (["plan"], "")


def test_start_walks_through_the_sign_in(imap, cli, home, monkeypatch, capsys, tmp_path):
    (tmp_path / "ortie").write_text(f'#!/bin/sh\ntest "$*" = "token show -a outlook" && echo {TOKEN}')
    (tmp_path / "ortie").chmod(0o700)
    monkeypatch.setattr("shutil.which", lambda name: str(tmp_path / name))
    monkeypatch.setattr("tools.personal.providers.is_outlook", lambda host: host == "127.0.0.1")
    answers = ["", "ada@hotmail.com", "", "", "", ME, f"127.0.0.1:{imap.port}", printing("stale"), "done"]
    said = answering(monkeypatch, capsys, *answers)
    assert "Outlook has no CalDAV" in said and "ortie auth get -a outlook" in said and "refused the token" in said
    assert inbox(cli) == (["plan"], "") and TOKEN not in said + (home / ".env").read_text()


@pytest.mark.parametrize("way", [sign_in.MICROSOFT, sign_in.GOOGLE])
def test_the_docs_give_the_settings_that_start_prints(way, tmp_path):
    printed = sign_in.ortie_settings(way, windows=False)
    assert printed in (Path(__file__).parents[3] / "docs/accounts.md").read_text("utf-8")
    assert tomllib.loads(sign_in.ortie_settings(way, windows=True))
    storage = tomllib.loads(printed)["accounts"][way.account]["storage"]
    both = f"{storage['write']['command']}; {storage['read']['command']}"
    done = subprocess.run(["sh", "-c", both], input=b"{}", capture_output=True, env={"HOME": str(tmp_path)})
    assert done.stdout == b"{}" and (tmp_path / f".ortie-{way.account}").stat().st_mode & 0o077 == 0
