"""Puts .env's proxies and company certificates into the environment, where every library and Ollama read them."""

import os
import threading

from memory.errors import UsageError
from memory.home import home
from tools.env import env_file
from tools.files import typed_path, write_atomic

PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
CERTIFICATES = ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE")

_lock = threading.Lock()
_exported: dict[str, str] = {}


def from_shell() -> dict[str, str]:
    """The shell's own variables by upper-case name. Of two spellings, the one in small letters wins, as in curl."""
    return {name.upper(): value for name, value in sorted(os.environ.items()) if value not in ("", _exported.get(name))}


def prepare_connections() -> None:
    """Export the proxy and certificate settings, and trust the system's certificates. Call it before connecting."""
    import truststore

    with _lock:
        shell = from_shell()
        given = env_file() | shell
        wanted = {name: given[name] for name in PROXIES if given.get(name)}
        if wanted.keys() - {"NO_PROXY"} and "*" not in (direct := wanted.get("NO_PROXY", "").split(",")):
            wanted["NO_PROXY"] = ",".join(dict.fromkeys(filter(None, [*direct, "localhost", "127.0.0.1", "::1"])))
        wanted |= {name.lower(): value for name, value in wanted.items() if os.name != "nt"}
        named = next(filter(None, map(given.get, CERTIFICATES)), None)
        wanted |= {name: _bundle_with_public_authorities(named) for name in CERTIFICATES if named and name not in shell}
        for name in _exported.keys() - wanted.keys():
            if os.environ.get(name) == _exported.pop(name):
                del os.environ[name]
        _exported.update({n: value for n, value in wanted.items() if os.environ.get(n) in (None, "", _exported.get(n))})
        os.environ.update({name: value for name, value in wanted.items() if os.environ.get(name) != value})
        truststore.inject_into_ssl()


def _bundle_with_public_authorities(named: str) -> str:
    """A file with the named certificates and the public ones: libraries trust one file alone. A folder stays as is."""
    import certifi

    company, path = home() / typed_path(named), home() / "trusted-certificates.pem"
    if not company.exists():
        advice = "Mend REQUESTS_CA_BUNDLE or SSL_CERT_FILE in .env."
        raise UsageError(f"The certificates in {company} are missing. {advice}")
    if company.is_dir():
        return str(company)
    text = f"{certifi.contents()}\n{company.read_text('ascii', 'ignore')}"
    if not path.exists() or path.read_text() != text:
        write_atomic(path, text)
    return str(path)
