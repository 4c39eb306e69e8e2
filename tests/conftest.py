import json
import os
import socket
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from daybreak.cli import main
from memory import database, secrets
from tests.support.scripted import Scripted
from tests.support.site import Site
from tests.support.small_models import SUPPLY

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SETTINGS_PREFIXES = ("OLLAMA_", "OPENAI_", "ANTHROPIC_", "VOYAGE_", "LLM_", "SEARXNG_", "TAVILY_", "REDDIT_", "NOTIFY_")


@pytest.fixture(scope="session")
def closed_port():
    """Ours for the whole session, and never listening."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, closed_port, pytestconfig):
    """An empty home, none of the developer's settings, and no chat model within reach."""
    for name in list(os.environ):
        if name.startswith((*SETTINGS_PREFIXES, "IMAP_", "CALDAV_", "TODOIST_")) or name == "CONTACT":
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir(mode=0o700)
    monkeypatch.setenv("DAYBREAK_HOME", str(folder))
    monkeypatch.setenv("DAYBREAK_CACHE", str(pytestconfig.stash[SUPPLY].folder))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed_port}")
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("LOCAL_ONLY", "1")  # So that no test can reach a real service by accident.
    monkeypatch.setenv("OLLAMA_BASE_URL", f"http://127.0.0.1:{closed_port}")
    monkeypatch.setenv("OLLAMA_BINARY", str(tmp_path / "no-ollama"))
    monkeypatch.setattr(secrets, "_replacements", {})
    yield folder
    database.close()


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test files are not in ../shared/data")
    return folder


@pytest.fixture
def papers(tmp_path):
    folder = tmp_path / "papers"
    folder.mkdir()
    (folder / "lease.md").write_text(
        "# Lease\n## Rent\nThe monthly rent is 940 euros.\n## Deposit\nThe deposit is 2,820 euros.\n"
        "## Rooms\n| Room | Area (m2) | Windows |\n|---|---|---|\n| Kitchen | 12 | 1 |\n| Bedroom | 18 | 2 |\n"
    )
    return folder


@pytest.fixture
def site():
    site = Site()
    yield site
    site.close()


@pytest.fixture
def scripted(monkeypatch):
    model = Scripted()
    monkeypatch.setenv("OLLAMA_BASE_URL", model.url)
    monkeypatch.setenv("OLLAMA_MODEL", "scripted")
    monkeypatch.setenv("OLLAMA_EMBED_MODEL", "scripted-embed")
    yield model
    model.site.close()


@pytest.fixture(scope="session")
def real_ollama():
    from tests.support.real_ollama import serving

    with serving() as server:
        yield server


@pytest.fixture
def ollama(real_ollama, monkeypatch):
    """A real Ollama with SmolLM2-135M and MiniLM."""
    for name, value in real_ollama.settings.items():
        monkeypatch.setenv(name, value)
    return real_ollama


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs `daybreak` in this process."""

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as end:
            main([str(arg) for arg in args])
        return Result(end.value.code or 0, *capsys.readouterr())

    return run
