"""The reader and the API on a home of three mornings and on one of a year, beside another checkout.

python -m benchmarks.reader --checkout DIR [--homes DIR]

That checkout writes the homes, with the inputs of benchmarks.year, and each side serves a copy of them. `--homes` keeps
them for the next time. Requests go over one connection, as a browser's do, and the two sides take turns.
"""

import argparse
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from statistics import median
from typing import Any

import requests
from lxml import html

from benchmarks.common import SHARED, corpus_web, print_table, read_rows
from benchmarks.year import SETTINGS

REPEATS = 9
SECONDS_TO_OPEN_THE_LINK = 3
MORNINGS = {"3 mornings": 3, "a year": 365}
CORPUS = SHARED / "data/qa/wiki"
# Run inside the other checkout.
WRITE_MORNINGS = """
import contextlib, datetime, pathlib, sys
from benchmarks import year
home = pathlib.Path(sys.argv[1])
for back in reversed(range(int(sys.argv[2]))):
    day = year.LAST_DAY - datetime.timedelta(back)
    if not (home / f"output/briefing_{day:%Y%m%d}.txt").exists():
        year._set_out(home, day, year.QUIET_ITEMS)
        with year.morning_of(day), contextlib.suppress(SystemExit):
            year.daybreak(["morning", "--no-model", "--json"])
"""


def _environment(checkout: Path, home: Path) -> dict[str, str]:
    """The environment that runs a checkout on a home without models, whose time is not the server's."""
    no_models = {"OLLAMA_BINARY": str(home / "none"), "DAYBREAK_CACHE": str(home / "none")}
    return os.environ | no_models | {"PYTHONPATH": str(checkout), "DAYBREAK_HOME": str(home), "LOCAL_ONLY": "1"}


def write_home(checkout: Path, home: Path, mornings: int) -> None:
    """Have the checkout write that many mornings into the home. Those that are there already are kept."""
    home.mkdir(parents=True, exist_ok=True)
    (home / "daybreak.toml").write_text(SETTINGS)
    command = [sys.executable, "-c", WRITE_MORNINGS, str(home), str(mornings)]
    subprocess.run(command, cwd=checkout, env=_environment(checkout, home), capture_output=True, check=True)
    for file in (home / "output").iterdir():
        if day := re.search(r"_(\d{8})", file.name):
            os.utime(file, (written := datetime.fromisoformat(day[1]).timestamp(), written))


@dataclass
class Server:
    pid: int
    url: str
    session: requests.Session

    def send(self, method: str, path: str, **options: Any) -> str:
        reply = self.session.request(method, self.url + path, **options)
        reply.raise_for_status()
        return reply.text

    def press(self, label: str, number: int) -> Callable[[], object]:
        """A function that presses the front page's button with that label and index, as its form would."""
        button = html.fromstring(self.send("GET", "/")).xpath(f"//button[.='{label}']")[number]
        form = next(button.iterancestors("form"))
        fields = dict(form.fields) | {button.get("name"): button.get("value")}
        return lambda: self.send("POST", form.action, data=fields)

    def timed(self, action: Callable[[], object]) -> tuple[float, float]:
        """The milliseconds that the action takes: of waiting, and of the server's processor time."""
        clock = (~self.pid << 3) | 2  # Linux's id for the processor clock of another process.
        wall, processor = time.perf_counter(), time.clock_gettime(clock)
        action()
        return 1000 * (time.perf_counter() - wall), 1000 * (time.clock_gettime(clock) - processor)


@contextmanager
def serving(checkout: Path, home: Path, search: str) -> Iterator[Server]:
    """Run the checkout's server on a copy of the home, with `search` as its SearXNG."""
    with tempfile.TemporaryDirectory() as folder, socket.socket() as never_listening, requests.Session() as session:
        never_listening.bind(("127.0.0.1", 0))
        copy = Path(shutil.copytree(home, Path(folder) / "home"))
        env = _environment(checkout, copy)
        env |= {"SEARXNG_URL": search, "OLLAMA_BASE_URL": f"http://127.0.0.1:{never_listening.getsockname()[1]}"}
        command = [sys.executable, "-m", "daybreak"]
        # The copy is upgraded, and learns of its new place, before anything is timed.
        subprocess.run([*command, "history"], cwd=checkout, env=env, capture_output=True, check=True)
        with subprocess.Popen(
            [*command, "serve", "--port", "0"], cwd=checkout, env=env, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                assert process.stdout
                url, token = process.stdout.readline().split()[-1].split("/?token=")
                session.trust_env, session.headers["Authorization"] = False, f"Bearer {token}"
                yield Server(process.pid, url, session)
            finally:
                process.terminate()


Job = Callable[[Server, int], Callable[[], object]]


def _get(path: str) -> Job:
    return lambda server, turn: lambda: server.send("GET", path)


def jobs(mornings: int) -> dict[str, tuple[int, Job]]:
    """The requests to time, by name: how often each is sent, and the function that prepares it."""
    questions = [row["question"] for row in read_rows(CORPUS / "questions.jsonl")]

    def research(server: Server, turn: int) -> Callable[[], object]:
        return lambda: server.send("POST", "/research", json={"question": questions[turn], "include_sources": ["web"]})

    return {
        "the first page after a start": (1, _get("/")),
        "today's edition": (REPEATS, _get("/")),
        "the oldest edition": (REPEATS, _get(f"/editions/{date.today() - timedelta(mornings - 1)}")),
        "a report": (REPEATS, _get("/runs/3")),
        "the archive": (REPEATS, _get("/archive")),
        "the first search after a start": (1, _get("/archive?q=volcano+eruption")),
        "a search for rare words": (REPEATS, _get("/archive?q=volcano+eruption")),
        "a search for a common word": (REPEATS, _get("/archive?q=new")),
        "More, until the page is back": (REPEATS, lambda server, turn: server.press("More", turn)),
        "GET /openapi.json": (REPEATS, _get("/openapi.json")),
        "POST /research, without models": (REPEATS, research),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkout", type=Path, required=True, help="another Daybreak to measure")
    parser.add_argument("--homes", type=Path, help="a folder to keep the homes in")
    options = parser.parse_args()
    rows = [["home", "request", "other, ms", "this, ms", "other, processor ms", "this, processor ms"]]
    with tempfile.TemporaryDirectory() as scratch, corpus_web(CORPUS / "corpus.jsonl") as search:
        for name, mornings in MORNINGS.items():
            write_home(options.checkout, home := (options.homes or Path(scratch)) / str(mornings), mornings)
            with ExitStack() as stack:
                checkouts = (options.checkout, Path(__file__).parents[1])
                servers = [stack.enter_context(serving(checkout, home, search)) for checkout in checkouts]
                time.sleep(SECONDS_TO_OPEN_THE_LINK)
                for request, (repeats, job) in jobs(mornings).items():
                    turns = [[server.timed(job(server, turn)) for server in servers] for turn in range(repeats)]
                    medians = (median(turn[side][kind] for turn in turns) for kind in (0, 1) for side in (0, 1))
                    rows.append([name, request, *(f"{value:,.0f}" for value in medians)])
    print_table(rows)


if __name__ == "__main__":
    main()
