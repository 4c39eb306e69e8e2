"""What the benchmarks share: a scratch home, the corpus server, the meter and a table."""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memory import database

SHARED = Path(__file__).parents[2] / "shared"


def ollama_url() -> str:
    return os.environ.get("OLLAMA_BASE_URL", "http://127.0.0.1:11500")


@contextmanager
def environment(**values: str) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(values)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@contextmanager
def scratch_home(settings: str = "", **env: str) -> Iterator[Path]:
    """An empty home with that daybreak.toml, the benchmark models, and no way off this machine."""
    with tempfile.TemporaryDirectory(prefix="daybreak-") as folder:
        (Path(folder) / "daybreak.toml").write_text(settings, encoding="utf-8")
        defaults = {
            "DAYBREAK_HOME": folder,
            "OLLAMA_BASE_URL": ollama_url(),
            "OLLAMA_MODEL": os.environ.get("OLLAMA_MODEL", "smol3:3b"),
            "OLLAMA_EMBED_MODEL": os.environ.get("OLLAMA_EMBED_MODEL", "minilm"),
            "LOCAL_ONLY": "1",
        }
        with environment(**defaults | env):
            try:
                yield Path(folder)
            finally:
                database.close()


def run_in_process(*arguments: str) -> dict[str, Any]:
    """The `--json` report of a `daybreak` command that runs in this process, so that the small models load once."""
    from daybreak.cli import main

    with redirect_stdout(io.StringIO()) as output, suppress(SystemExit):
        main([*arguments, "--json"])
    return dict(json.loads(output.getvalue()))


@contextmanager
def _serving(program: str, *args: object) -> Iterator[str]:
    command = [sys.executable, str(SHARED / "bin" / program), *map(str, args)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@contextmanager
def corpus_web(corpus: Path, delay: float = 0) -> Iterator[str]:
    """Serve a corpus as a search engine, pages and feeds, and give its URL."""
    with _serving("corpus-web", corpus, "--delay", delay) as url:
        yield url


@dataclass(frozen=True)
class Meter:
    url: str
    log: Path

    def calls(self) -> list[dict[str, Any]]:
        return read_rows(self.log) if self.log.exists() else []


@contextmanager
def meter() -> Iterator[Meter]:
    """A stand between a program and Ollama that records each call. Point OLLAMA_BASE_URL at its `url`."""
    with tempfile.TemporaryDirectory(prefix="daybreak-") as folder:
        log = Path(folder) / "calls.jsonl"
        with _serving("meter", log, "--ollama", ollama_url()) as url:
            yield Meter(url, log)


def read_rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """As Markdown, with the first row as its header."""
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def run_parts(description: str | None, *parts: Callable[[], None]) -> None:
    """The command line of a benchmark that is a few independent measurements."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", choices=[part.__name__ for part in parts])
    only = parser.parse_args().only
    for part in parts:
        if only in (None, part.__name__):
            part()
