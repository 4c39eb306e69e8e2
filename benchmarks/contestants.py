"""How each research tool is installed, pointed at loopback, and asked one question."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from tools.model.small.catalog import RANKER

PROJECT = Path(__file__).parents[1]
DRIVERS = Path(__file__).parent / "rival_drivers"
MODEL = os.environ.get("OLLAMA_MODEL", "smol3:3b")
EMBEDDER = os.environ.get("OLLAMA_EMBED_MODEL", "minilm")
RIVAL_CONTEXT = 8192


@dataclass(frozen=True)
class Servers:
    ollama: str
    corpus: str
    search: str  # the corpus's search alone, on another port
    dead_end: str


@dataclass(frozen=True)
class Contestant:
    requirement: str
    context: int
    settings: Callable[[Servers], dict[str, str]]
    driver: str | None = None


def _daybreak(servers: Servers) -> dict[str, str]:
    models = {"OLLAMA_MODEL": MODEL, "OLLAMA_EMBED_MODEL": EMBEDDER, "DAYBREAK_CACHE": str(RANKER.folder.parent)}
    # Each question has an empty home, so LLM_PROFILE stands in for the trial that a user's home makes once.
    models |= {name: value for name, value in os.environ.items() if name.startswith("LLM_")}
    return models | {"SEARXNG_URL": servers.corpus, "LOCAL_ONLY": "1"}


def _gpt_researcher(servers: Servers) -> dict[str, str]:
    return dict.fromkeys(["FAST_LLM", "SMART_LLM", "STRATEGIC_LLM"], f"ollama:{MODEL}") | {
        "RETRIEVER": "searx",
        "SEARX_URL": servers.corpus,
        "EMBEDDING": f"ollama:{EMBEDDER}",
        "LLM_KWARGS": json.dumps({"num_ctx": RIVAL_CONTEXT}),
        # Its setting for self-hosted pages. Without it, it would read none of the corpus.
        "ALLOW_PRIVATE_URLS": "true",
    }


def _local_deep_research(servers: Servers) -> dict[str, str]:
    return {
        "LDR_LLM_PROVIDER": "ollama",
        "LDR_LLM_MODEL": MODEL,
        "LDR_LLM_OLLAMA_URL": servers.ollama,
        "LDR_LLM_OLLAMA_ENABLE_THINKING": "false",
        "LDR_LLM_LOCAL_CONTEXT_WINDOW_SIZE": str(RIVAL_CONTEXT),
        "LDR_EMBEDDINGS_OLLAMA_URL": servers.ollama,
        "LDR_SEARCH_TOOL": "searxng",
        "LDR_SEARCH_ENGINE_WEB_SEARXNG_DEFAULT_PARAMS_INSTANCE_URL": servers.search,
        "LDR_SEARCH_ENGINE_WEB_SEARXNG_DEFAULT_PARAMS_RESULT_FORMAT": "json",
    }


CONTESTANTS = {
    "daybreak": Contestant(str(PROJECT), 4096, _daybreak),
    "gpt-researcher": Contestant("gpt-researcher==0.16.1", RIVAL_CONTEXT, _gpt_researcher, "ask_gpt_researcher.py"),
    "local-deep-research": Contestant(
        "local-deep-research==1.10.7", RIVAL_CONTEXT, _local_deep_research, "ask_local_deep_research.py"
    ),
}


def install(contestant: Contestant, folder: Path, python: str) -> int:
    """Install it unless that was done before. Returns its bytes, without bytecode."""
    if not (folder / "installed").exists():
        subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
        pip = [sys.executable, "-m", "pip", "--python", str(folder / "bin" / "python")]
        subprocess.run([*pip, "install", "--quiet", contestant.requirement], check=True)
        (folder / "installed").touch()
    files = (path for path in (folder / "lib").rglob("*") if path.suffix != ".pyc" and path.is_file())
    return sum(path.stat().st_size for path in files)


def ask(contestant: Contestant, folder: Path, servers: Servers, question: str, seconds: int) -> dict[str, Any]:
    """A fresh process with an empty home and none of our environment. Gives `report`, or else `error`."""
    with tempfile.TemporaryDirectory(prefix="daybreak-") as home:
        # Whatever is not meant for loopback goes to a proxy that isn't there.
        env = dict.fromkeys(["http_proxy", "https_proxy"], servers.dead_end) | {"no_proxy": "127.0.0.1"}
        env |= {"HOME": home, "PATH": os.defpath, "HF_HUB_OFFLINE": "1", "OLLAMA_BASE_URL": servers.ollama}
        output = Path(home) / "output.json"
        command: list[str | Path] = (
            [folder / "bin" / "python", DRIVERS / contestant.driver, question, output]
            if contestant.driver
            else [sys.executable, PROJECT / "agents" / "research_report.py", question, "--source", "web", "--json"]
        )
        try:
            env |= contestant.settings(servers)
            ran = subprocess.run(command, cwd=home, env=env, capture_output=True, text=True, timeout=seconds)
        except subprocess.TimeoutExpired:
            return {"error": f"stopped after {seconds} s"}
        if ran.returncode:
            return {"error": ran.stderr[-2000:] or ran.stdout[-2000:]}
        if contestant.driver:
            return dict(json.loads(output.read_text(encoding="utf-8")))
        result = json.loads(ran.stdout)
        return {"report": Path(result["file"]).read_text(encoding="utf-8"), "answer": result["answer"]}


@contextmanager
def servers_around(ollama: str, corpus: str) -> Iterator[Servers]:
    """local-deep-research drops results on its search engine's own address, so the search gets a second one."""

    class Relay(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()
            if self.path.startswith("/search?"):
                with urlopen(corpus + self.path) as reply:
                    self.wfile.write(reply.read())

        def log_message(self, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay, socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        ports = (relay.server_port, never_listening.getsockname()[1])
        yield Servers(ollama, corpus, *(f"http://127.0.0.1:{port}" for port in ports))
        relay.shutdown()
