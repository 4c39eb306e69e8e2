import gzip
import shutil
import socket
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from memory import database, http_cache
from memory.database import connection
from tests.support.site import Site
from tools.web import http
from tools.web.fetch import fetch, last_copy
from tools.web.http import FetchError, request


@pytest.fixture
def other():
    """A second server, standing for something private on the user's machine."""
    server = Site()
    server.add("/private", "private")
    yield server
    server.close()


def failure(call, *args, **options):
    with pytest.raises(FetchError) as caught:
        call(*args, **options)
    return caught.value


def paths(site):
    return [visit.path for visit in site.requests]


@pytest.mark.parametrize(("status", "kind"), [(403, "blocked"), (429, "blocked"), (404, "failed"), (500, "failed")])
def test_errors_have_a_kind_and_keep_the_url_secret(site, status, kind):
    error = failure(request, site.add("/secret-token", "no", status=status))
    assert (error.kind, error.http_status, error.status) == (kind, status, 1)
    assert "secret-token" not in str(error)


def test_a_dead_server_is_unreachable(closed_port):
    assert failure(request, f"http://127.0.0.1:{closed_port}/").kind == "unreachable"


def test_a_short_retry_after_is_obeyed_once(site):
    url = site.add("/", "busy", status=429, headers={"Retry-After": "0"})
    assert failure(request, url).kind == "blocked"
    assert len(site.requests) == 2


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"], ids=["headers", "body"])
def test_a_dripping_server_is_hung_up_on_at_the_deadline(start):
    def drip():
        with listener.accept()[0] as client, pytest.raises(OSError):
            client.sendall(start)
            while True:
                client.sendall(b"x")
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = threading.Thread(target=drip, daemon=True)
        server.start()
        error = failure(request, f"http://127.0.0.1:{listener.getsockname()[1]}/", seconds=0.5)
        server.join(20)
    assert "took too long" in str(error)
    assert not server.is_alive()


@pytest.mark.parametrize("status", [200, 302])
def test_the_size_limit_counts_decompressed_bytes(site, status):
    headers = {"Content-Encoding": "gzip", "Location": "/next"}
    url = site.add("/", gzip.compress(bytes(3_000_000)), status=status, headers=headers)
    assert "limit of 1 MB" in str(failure(request, url, max_bytes=1_000_000))


@pytest.mark.parametrize("headers", [{"Content-Length": "99"}, {"Content-Encoding": "gzip"}])
def test_a_broken_body_is_a_failure(site, headers):
    assert "broken" in str(failure(request, site.add("/", "half a calendar", headers=headers)))


def test_redirects_carry_cookies_and_end(site):
    site.add("/next", lambda visit: visit.headers["Cookie"])
    reply = request(site.add("/", "", status=302, headers={"Location": "/next", "Set-Cookie": "seen=1"}))
    assert (reply.url, reply.body) == (f"{site.url}/next", b"seen=1")
    assert "too many" in str(failure(request, site.add("/loop", "", status=302, headers={"Location": "/loop"})))


def test_keys_stay_behind_when_a_redirect_leaves_the_server(site, other, monkeypatch):
    monkeypatch.setattr("tools.web.addresses.is_public", lambda address: address == "127.0.0.1")
    url = site.add("/", "", status=307, headers={"Location": f"{other.url}/private"})
    request(url, headers={"Authorization": "Bearer key", "X-Key": "key"})
    assert not {"Authorization", "X-Key"} & set(other.requests[0].headers)


def test_a_link_reaches_its_own_source_and_no_other_private_server(site, other):
    assert fetch(site.add("/page", "fine"), origin=site.url).body == b"fine"
    for origin in (site.url, ""):
        for url in (other.url, other.url.replace("127.0.0.1", "localhost")):
            assert failure(fetch, f"{url}/private", origin=origin).kind == "blocked"
    assert other.requests == []


@pytest.mark.parametrize("named_by_user", [True, False])
def test_a_redirect_is_guarded_too(site, other, named_by_user):
    url = site.add("/", "", status=302, headers={"Location": f"{other.url}/private"})
    assert failure(fetch, url, origin=None if named_by_user else site.url).kind == "blocked"
    assert other.requests == []


def test_a_redirect_cannot_leave_http(site):
    assert "not a valid" in str(failure(fetch, site.add("/", "", status=302, headers={"Location": "file:///notes"})))


def test_the_connection_goes_to_the_address_that_was_checked(site, monkeypatch):
    resolve, asked = socket.getaddrinfo, []
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *a, **k: asked.append(host) or resolve("127.0.0.1", *a, **k)
    )
    url = site.add("/", "fine").replace("127.0.0.1", "localhost")
    assert request(url).body == b"fine"
    assert asked == ["localhost", "127.0.0.1"]


def test_a_link_cannot_read_a_private_page_from_the_cache(site, other):
    url = other.add("/calendar", "private", headers={"Cache-Control": "max-age=600"})
    fetch(url)
    fetch(url, origin=other.url)
    assert failure(fetch, url, origin=site.url).kind == "blocked"


def test_a_proxy_is_used_and_the_guard_still_holds(site, monkeypatch):
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *args, **options: resolve("127.0.0.1", *args, **options))
    monkeypatch.delenv("LOCAL_ONLY", raising=False)
    monkeypatch.setenv("http_proxy", site.url)
    site.add("/page", "proxied")
    assert request("http://intranet.test/page").body == b"proxied"
    assert failure(request, "http://intranet.test/page", origin="").kind == "blocked"
    assert len(site.requests) == 1


def test_local_only_stops_a_redirect_before_any_lookup(site, monkeypatch):
    resolve, asked = socket.getaddrinfo, set()
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *a, **k: asked.add(host) or resolve("127.0.0.1", *a, **k))
    monkeypatch.setenv("LOCAL_ONLY", "1")
    error = failure(fetch, site.add("/", "", status=302, headers={"Location": "http://outside.test/"}))
    assert "LOCAL_ONLY" in str(error)
    assert asked == {"127.0.0.1"}


def test_loopback_is_not_paced(site, monkeypatch):
    monkeypatch.setattr(http, "wait_for_turn", lambda *args: pytest.fail("paced"))
    assert request(site.add("/", "fine")).body == b"fine"


@pytest.mark.parametrize(("header", "condition"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")])
def test_an_unchanged_page_comes_from_the_cache(site, header, condition):
    url = site.add(
        "/", lambda visit: (304, {}, "") if visit.headers[condition] == "v1" else (200, {header: "v1"}, "one")
    )
    assert [fetch(url).body, fetch(url).body] == [b"one", b"one"]
    assert site.requests[1].headers[condition] == "v1"
    site.add("/", "two")
    assert fetch(url).body == b"two"


def test_max_age_spares_a_request_for_links_only(site):
    url = site.add("/page", "text", headers={"Cache-Control": "public, max-age=600"})
    for origin in (site.url, site.url, None, None):
        fetch(url, origin=origin)
    assert paths(site).count("/page") == 3


def test_the_last_copy_outlives_a_failure_and_stores_no_url(site):
    url = site.add("/secret-token.ics", "events")
    assert last_copy(url) is None
    fetch(url)
    site.add("/secret-token.ics", "down", status=500)
    failure(fetch, url)
    assert last_copy(url)[0].body == b"events"
    assert "secret-token" not in "".join(connection().iterdump())


def test_robots_txt_is_read_once_and_binds_links_and_their_redirects(site):
    site.add("/robots.txt", "User-agent: *\nDisallow: /closed")
    opened = [site.add(f"/open{number}", "text") for number in range(4)]
    with ThreadPoolExecutor() as pool:
        assert all(pool.map(lambda url: fetch(url, origin=site.url).body, opened))
    for url in (site.add("/closed", "text"), site.add("/moved", "", status=301, headers={"Location": "/closed"})):
        assert "robots.txt" in str(failure(fetch, url, origin=site.url))
    assert paths(site).count("/robots.txt") == 1
    assert "/closed" not in paths(site)
    assert fetch(f"{site.url}/closed").body == b"text"


def test_a_server_that_fails_on_robots_txt_is_left_alone(site):
    site.add("/robots.txt", "down", status=503)
    failure(fetch, site.add("/page", "text"), origin=site.url)
    assert paths(site) == ["/robots.txt"]


def test_pruning_drops_old_copies_and_then_the_oldest(monkeypatch):
    now = datetime.now(UTC)
    for age in (0, 1, 2, 30):
        http_cache.save(str(age), http_cache.Copy("", {}, bytes(range(256)), now - timedelta(age)))
    http_cache.prune(now)
    assert [bool(http_cache.load(key)) for key in ("0", "1", "2", "30")] == [True, True, True, False]
    monkeypatch.setattr(http_cache, "MAX_BYTES", 600)
    http_cache.prune(now)
    assert [bool(http_cache.load(key)) for key in "012"] == [True, True, False]


def test_refused_content_leaves_the_last_good_copy(site):
    url = site.add("/", {"events": []})
    fetch(url, check=lambda reply: reply.json())
    site.add("/", "<html>Log in to the hotel's network</html>")
    failure(fetch, url, check=lambda reply: reply.json())
    assert last_copy(url)[0].json() == {"events": []}


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_https_checks_the_certificate(other, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run(["openssl", *options.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    other.server.socket = context.wrap_socket(other.server.socket, server_side=True)
    url = f"https://localhost:{other.server.server_port}/private"
    assert "certificate" in str(failure(request, url))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    assert request(url).body == b"private"
    assert "certificate" in str(failure(request, url.replace("localhost", "127.0.0.1")))
    assert failure(request, url, origin="").kind == "blocked"


def _unchanged_after(body):
    return lambda visit: (304, {}, "") if visit.headers["If-None-Match"] else (200, {"ETag": "1"}, body)


def _cached_bodies():
    keys = [key for (key,) in database.connection().execute("SELECT key FROM http_cache")]
    return b"".join(http_cache.load(key).body for key in keys)


def test_a_feed_is_kept_without_its_address_and_comes_back_whole(site):
    body = "<rss><link>/u/1234/feed?t=ab%2FSECRET&amp;x=1</link><a>1234 SECRETS 0 1</a></rss>"
    address = site.add("/u/1234/feed", _unchanged_after(body)) + "?t=ab%2FSECRET&x=1"
    assert fetch(address).body == body.encode()  # Kept in the clear, until it is fetched as a feed.
    assert [fetch(address, secret=True).body for _ in range(2)] == [body.encode()] * 2
    assert site.requests[-1].headers["If-None-Match"] == "1"
    assert b"<rss>" in _cached_bodies() and b"SECRET" not in _cached_bodies()
    assert fetch(address).body == body.encode()


@pytest.mark.parametrize("body", ["<opml>SECRET</opml>", "<rss><link>https://a.test/?token=SECRET</link></rss>"])
def test_a_plain_copy_goes_once_its_address_is_secret_and_blanks_are_not_enough(site, body):
    address = site.add("/list", _unchanged_after(body))
    fetch(address)
    assert b"SECRET" in _cached_bodies()
    assert fetch(address, secret=True).body == body.encode()
    assert _cached_bodies() == b""


def test_a_feed_that_is_redirected_elsewhere_is_fetched_anew(site):
    for name in ("first", "second/feed"):
        site.add(f"/{name}", _unchanged_after(body := f"<rss>first and {name}</rss>"))
        assert fetch(site.add("/old", "", 302, {"Location": f"/{name}"}), secret=True).body == body.encode()
