"""Proxies and company certificates. Every library, and Ollama, reads them from the environment, so .env's go there."""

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
    """The real environment. Of two spellings, the one in small letters wins, as it does in curl."""
    return {name.upper(): value for name, value in sorted(os.environ.items()) if value not in ("", _exported.get(name))}


def prepare_connections() -> None:
    """Call before a library connects. The system's certificates are trusted too, and loopback takes no proxy."""
    import truststore

    with _lock:
        real = from_shell()
        given = env_file() | real
        wanted = {name: given[name] for name in PROXIES if given.get(name)}
        if wanted.keys() - {"NO_PROXY"} and "*" not in (direct := wanted.get("NO_PROXY", "").split(",")):
            wanted["NO_PROXY"] = ",".join(dict.fromkeys(filter(None, [*direct, "localhost", "127.0.0.1", "::1"])))
        wanted |= {name.lower(): value for name, value in wanted.items() if os.name != "nt"}
        named = next(filter(None, map(given.get, CERTIFICATES)), None)
        wanted |= {name: _bundle(named) for name in CERTIFICATES if named and name not in real}
        for name in _exported.keys() - wanted.keys():
            if os.environ.get(name) == _exported.pop(name):
                del os.environ[name]
        _exported.update({n: value for n, value in wanted.items() if os.environ.get(n) in (None, "", _exported.get(n))})
        os.environ.update({name: value for name, value in wanted.items() if os.environ.get(name) != value})
        truststore.inject_into_ssl()


def _bundle(named: str) -> str:
    """Libraries trust the named file alone, and a company's seldom holds the public authorities too."""
    import certifi

    own, path = home() / typed_path(named), home() / "trusted-certificates.pem"
    if not own.exists():
        raise UsageError(f"The certificates in {own} are missing. Mend REQUESTS_CA_BUNDLE or SSL_CERT_FILE in .env.")
    if own.is_dir():
        return str(own)
    text = f"{certifi.contents()}\n{own.read_text('ascii', 'ignore')}"
    if not path.exists() or path.read_text() != text:
        write_atomic(path, text)
    return str(path)
