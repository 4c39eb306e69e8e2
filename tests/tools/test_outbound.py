"""Each client runs in a process of its own, with a bare environment as under cron."""

import os
import shutil
import ssl
import subprocess
import sys

import pytest

from memory.errors import UsageError
from tests.support.site import Site
from tools.outbound import CERTIFICATES, prepare_connections

CLIENTS = {
    "fetcher": "from tools.web.http import request; request(url)",
    "ddgs": "from tools.web.search import web_search; os.environ['DUCKDUCKGO_SEARCH_URL'] = url; web_search('a')",
    "hosted": "from tools.model.transport import Server; Server('Hosted', url).call('/')",
    "apprise": "from agents.runner.delivery.targets import targets;"
    "os.environ['NOTIFY_URLS'] = url.replace('http', 'json'); targets()[0].send('a', 'b')",
    "hub": "from daybreak.setup import hub; os.environ['HF_ENDPOINT'] = url; hub.listing('a/b')",
}


def use(client, url, home, settings):
    (home / ".env").write_text(f"WEB_BACKENDS=duckduckgo\n{settings}\n")
    # No name but localhost is looked up: behind some proxies, none resolves.
    code = f"""
import os, socket
resolve, url = socket.getaddrinfo, {url!r}
def only_here(host, *args, **options):
    if host not in ("localhost", "127.0.0.1"):
        raise socket.gaierror()
    return resolve(host, *args, **options)
socket.getaddrinfo = only_here
{CLIENTS[client]}
"""
    environment = {"DAYBREAK_HOME": str(home), "HOME": str(home), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True).stderr


@pytest.mark.parametrize("client", CLIENTS)
def test_a_proxy_in_env_is_used_but_never_for_this_machine(client, home, site):
    local = Site()
    said = use(client, "http://outside.test", home, f"HTTP_PROXY={site.url}")
    assert {visit.headers["Host"] for visit in site.requests} == {"outside.test"}, said
    site.requests.clear()
    use(client, local.url, home, f"http_proxy={site.url}\nNO_PROXY=example.org")
    local.close()
    assert local.requests and not site.requests


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
@pytest.mark.parametrize("client", CLIENTS)
def test_a_certificate_in_env_is_trusted(client, home, site):
    key, certificate = home / "key.pem", home / "company.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    options += " -addext basicConstraints=CA:FALSE"
    subprocess.run(["openssl", *options.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    site.server.socket = context.wrap_socket(site.server.socket, server_side=True)
    url = f"https://localhost:{site.server.server_port}"
    use(client, url, home, "")
    assert not site.requests
    said = use(client, url, home, "REQUESTS_CA_BUNDLE=company.pem")
    assert site.requests, said


def test_a_removed_proxy_goes_and_a_missing_certificate_is_named(home, site, monkeypatch):
    for name in CERTIFICATES:
        monkeypatch.delenv(name, raising=False)
    for line, exported in [(f"ALL_PROXY={site.url}", site.url), ("", None)]:
        (home / ".env").write_text(line)
        prepare_connections()
        assert os.environ.get("ALL_PROXY") == exported
    (home / ".env").write_text("REQUESTS_CA_BUNDLE=gone.pem")
    with pytest.raises(UsageError, match=r"gone\.pem"):
        prepare_connections()
