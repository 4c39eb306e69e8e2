import json
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests

from daybreak.web import api
from memory import interactions, ratings
from tests.support.mail import letter

QUESTION = "When was the harbour ferry built?"
PRIVATE = ["/", "/archive", "/archive?q=dentist", "/runs/2", "/files/today.html", "/ask"]


def test_a_running_server_no_longer_finds_what_was_forgotten(server, edition, cli):
    def matches():
        return server.request("GET", "/archive?q=ferry", token=True).text.count('class="kicker"')

    assert matches() == 2  # The digest's story, and the briefing that names it.
    cli("forget", "--agent", "digest")
    assert matches() == 0


def test_research_works_with_plain_curl(server, web):
    body = json.dumps({"question": QUESTION, "max_results_per_source": 3, "include_sources": ["Web"]})
    reply = server.request(
        "POST", "/research", data=body, headers={"Content-Type": "application/x-www-form-urlencoded"}
    )
    report = reply.json()
    assert "1987" in report["findings"][0]["quote"]
    assert (report["file"], "1987" in report["report_markdown"]) == (None, True)
    documented = server.request("GET", "/openapi.json").json()["components"]["schemas"]["ResearchReply"]
    assert set(report) == set(documented["properties"])


def test_only_research_with_the_token_reaches_the_users_pages(server, web, home, edition):
    def shown():
        pages = [server.request("GET", path, token=True).text for path in ("/", "/archive?q=harbour", "/ask")]
        return [QUESTION in text for text in pages + [file.read_text() for file in (home / "output").iterdir()]]

    meanwhile, results = [], web.pages["/search"][2]
    web.add("/search", lambda visit: meanwhile.extend(shown()) or results)
    guest = server.request("POST", "/research", json={"question": QUESTION}).json()
    assert meanwhile and not any(meanwhile + shown())
    own = server.request("POST", "/research", token=True, json={"question": QUESTION}).json()
    assert (own["report_markdown"], own["findings"]) == (Path(own["file"]).read_text(), guest["findings"])
    assert shown()[:2] == [True, True]


@pytest.mark.parametrize("fault", ["settings", "env", "model"])
def test_a_caller_without_the_token_learns_no_path(server, web, home, monkeypatch, fault):
    if fault == "model":
        monkeypatch.setenv("OLLAMA_MODEL", str(home / "my models" / "own.gguf"))
    else:
        (home / {"settings": "daybreak.toml", "env": ".env"}[fault]).write_text("not valid")
    guest, own = (server.request("POST", "/research", token, json={"question": QUESTION}) for token in (False, True))
    assert (str(home.parent) in guest.text, str(home.parent) in own.text) == (False, True)
    assert guest.status_code == own.status_code


def test_wrong_requests_get_a_422_that_names_the_field(server):
    cases = {
        "{}": "question",
        '{"question": "  "}': "question",
        json.dumps({"question": "why " * 2500}): "question",
        '{"question": NaN}': "question",
        '{"question": "\\ud800"}': "question",
        '{"question": "Why?", "max_results_per_source": 0}': "max_results_per_source",
        '{"question": "Why?", "max_results_per_source": true}': "max_results_per_source",
        '{"question": "Why?", "include_sources": []}': "include_sources",
        '{"question": "Why?", "include_sources": ["wikpedia"]}': "Did you mean 'wikipedia'?",
        '{"question": "Why?", "sources": ["web"]}': "sources",
        "question=Why": "JSON",
        "": "body",
    }
    for body, named in cases.items():
        reply = server.request("POST", "/research", data=body)
        assert (reply.status_code, named in reply.text) == (422, True), body
    assert server.request("POST", "/research", data="[" * 60_000).status_code in (400, 422)
    assert server.request("POST", "/research", data="x" * 65_000).status_code == 413
    assert interactions.recent() == []


def test_the_queue_is_bounded_and_pages_stay_open_meanwhile(server, web, monkeypatch):
    monkeypatch.setattr(api, "MOST_UNFINISHED", 2)
    release = threading.Event()
    web.add("/search", lambda visit: release.wait(60) and {"results": []})
    with ThreadPoolExecutor() as pool:
        asked = [
            pool.submit(server.request, "POST", "/research", token=True, json={"question": QUESTION}) for _ in range(3)
        ]
        while not any(request.done() for request in asked):
            time.sleep(0.02)
        assert server.request("GET", "/ask", token=True).text.count(QUESTION) == 2
        release.set()
    assert sorted(request.result().status_code for request in asked) == [200, 200, 429]


def test_private_pages_need_the_token(server, edition):
    for path in PRIVATE:
        assert server.request("GET", path).status_code == 401
        assert server.request("GET", path, params={"token": "wröng"}).status_code == 401
        assert server.request("GET", path, token=True).status_code == 200
    assert server.request("POST", "/review", data={"id": 1, "verdict": "approve"}).status_code == 401


def test_other_sites_and_host_names_are_refused_even_with_the_token(server, edition):
    for headers in [
        {"Host": "example.org"},
        {"Host": "127.0.0.1.example.org"},
        {"Host": "example.org@127.0.0.1"},
        {"Origin": "https://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ]:
        rating = {"url": "https://example.org/ferry", "rating": "less"}
        assert server.request("GET", "/", token=True, headers=headers).status_code == 403
        assert server.request("POST", "/rate", token=True, headers=headers, data=rating).status_code == 403
        assert server.request("POST", "/research", headers=headers, json={"question": QUESTION}).status_code == 403
    assert ratings.load() == []


@pytest.mark.parametrize("server", ["0.0.0.0"], indirect=True)
def test_beyond_loopback_research_needs_the_token_too(server):
    assert server.request("POST", "/research", json={}).status_code == 401
    assert server.request("POST", "/research", json={}, token=True, headers={"Host": "192.0.2.7"}).status_code == 422
    assert server.request("GET", "/", token=True, headers={"Host": "example.org"}).status_code == 403


def test_only_daybreaks_own_files_are_served(server, home, edition):
    (home / "output" / "diary.md").write_text("private")
    assert "MORNING BRIEFING" in server.request("GET", f"/files/{Path(edition['file']).name}", token=True).text
    for path in ["/files/diary.md", "/files/..%2Ftasks.json", "/files/%00", "/files/" + "é" * 200, "/runs/" + "9" * 30]:
        assert server.request("GET", path, token=True).status_code == 404, path
    assert server.request("GET", "/editions/1999-01-01", token=True).status_code == 404


def test_the_command_prints_its_link_logs_no_token_and_stops_on_ctrl_c(cli):
    command = [sys.executable, "-m", "daybreak", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            link = re.search(r"http://127.0.0.1:(\d+)/\?token=(\S+)", process.stdout.readline())
            assert "Daybreak" in requests.get(link[0], proxies={"http": ""}, timeout=60).text
            busy = cli("serve", "--port", link[1])
        finally:
            process.send_signal(signal.SIGINT)
        rest = process.communicate(timeout=60)[0]
    assert link[2] not in rest
    assert "Traceback" not in rest
    assert (busy.code, "Choose another --port" in busy.err) == (1, True)


def test_local_only_listens_on_loopback_only(cli):
    assert cli("serve", "--host", "0.0.0.0").code == 2


def test_mail_is_marked_done_in_the_reader(server, cli, home):
    (home / "plan.eml").write_bytes(letter("plan", "Can you send me the plan?"))
    command = ("inbox", "--no-model", "--json", "--mail", home / "plan.eml")
    cli(*command)
    box = re.search(r'value="(done:\w+)"', server.request("GET", "/", token=True).text)[1]
    for button, left in (("set", 0), ("set", 0), ("undo", 1)):
        assert server.request("POST", "/mark", token=True, data={button: box}).status_code == 200
        assert len(cli(*command).json["needs_reply"]) == left
