"""The processor time of `daybreak ask` outside the chat model, in a new home and later, beside another checkout.

python -m benchmarks.assistant_speed [--against DIR [--its-cache DIR]] [--person DIR] [--every N] [--homes N] [--show]
"""

import argparse
import compileall
import json
import os
import resource
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, median

from benchmarks.common import SHARED, print_table, read_rows, scratch_home
from benchmarks.requests_of_a_person import ROOT, day_of, settings_of
from tools.model.ollama import DEFAULT_EMBED_MODEL
from tools.model.small.catalog import cache_folder


@dataclass
class Checkout:
    code: Path
    small_models: Path
    folder: Path
    first_seconds: list[float] = field(default_factory=list)
    later_seconds: list[float] = field(default_factory=list)

    def start_afresh(self, settings: str) -> None:
        """Make a new home, and a cache that holds the small models and nothing that was fitted."""
        shutil.rmtree(self.folder, ignore_errors=True)
        (self.folder / "home").mkdir(parents=True)
        (self.folder / "home/daybreak.toml").write_text(settings)
        for file in self.small_models.glob("*/*"):
            if file.suffix != ".npz" or file.name == "head.npz":
                (link := self.folder / "cache" / file.relative_to(self.small_models)).parent.mkdir(0o700, True, True)
                link.symlink_to(file)

    def seconds_to_ask(self, request: str, day: str) -> float:
        """The user and system time of the process. The chat model runs in another, which is not its child."""
        places = {
            "PYTHONPATH": self.code,
            "DAYBREAK_HOME": self.folder / "home",
            "DAYBREAK_CACHE": self.folder / "cache",
        }
        env = os.environ | {name: str(place) for name, place in places.items()}
        command = [sys.executable, "-m", "daybreak", "ask", request, "--json", "--date", day]
        before = _seconds_of_children()
        done = subprocess.run(command, capture_output=True, text=True, env=env, cwd=self.folder)
        report = json.loads(done.stdout or "{}")
        if not report or (report["warnings"] and not report["model"]["calls"]):  # Without a model it does less.
            raise SystemExit(done.stdout + done.stderr)
        return _seconds_of_children() - before


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def table_row(name: str, target: str, seconds: list[float]) -> list[object]:
    """A measure's row: each checkout's seconds, and the ratio of ours to the other's."""
    return [name, *(f"{figure:.2f}" for figure in seconds), *(f"{seconds[0] / s:.2f} ({target})" for s in seconds[1:])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--person", type=Path, default=SHARED / "data/untidy", help="a folder laid out like this")
    parser.add_argument("--against", type=Path, metavar="DIR", help="another checkout, asked each request in turn")
    parser.add_argument("--its-cache", type=Path, metavar="DIR", help="the small models of that checkout")
    parser.add_argument("--every", type=int, default=5, metavar="N", help="only every Nth request")
    parser.add_argument("--homes", type=int, default=1, metavar="N", help="new homes, each with another first request")
    parser.add_argument("--show", action="store_true", help="print each request's seconds")
    options = parser.parse_args()

    person, cache = options.person.resolve(), cache_folder()
    day = day_of(person)
    requests = [row["request"] for row in read_rows(person / "requests.jsonl")][:: options.every]
    if not 0 < options.homes < len(requests):
        parser.error("--homes must leave a request for a later ask.")
    with scratch_home(OLLAMA_EMBED_MODEL=DEFAULT_EMBED_MODEL) as scratch:
        checkouts = [Checkout(ROOT, cache, scratch / "ours")]
        if options.against:
            their_cache = (options.its_cache or cache).resolve()
            checkouts.append(Checkout(options.against.resolve(), their_cache, scratch / "theirs"))
        for checkout in checkouts:
            for package in ("daybreak", "agents", "tools", "memory"):  # as an install does
                compileall.compile_dir(checkout.code / package, quiet=1)
        for number, request in enumerate(requests):
            for checkout in checkouts:
                if is_first := number < options.homes:
                    checkout.start_afresh(settings_of(person))
                seconds = checkout.seconds_to_ask(request, day)
                (checkout.first_seconds if is_first else checkout.later_seconds).append(seconds)
                if options.show:
                    print(f"{seconds:6.2f} {checkout.code.name}: {request}", flush=True)
    print_table(
        [
            [
                "processor seconds",
                "this checkout",
                *([options.against.name, "ratio (target)"] if options.against else []),
            ],
            table_row("a first ask, median", "0.33", [median(checkout.first_seconds) for checkout in checkouts]),
            table_row("a later ask, median", "0.5", [median(checkout.later_seconds) for checkout in checkouts]),
            table_row("a later ask, mean", "0.5", [fmean(checkout.later_seconds) for checkout in checkouts]),
        ]
    )


if __name__ == "__main__":
    main()
