"""Requests and chats as a person types them, about their own files. Each is a run of the command.

python -m benchmarks.requests_of_a_person [--person DIR] [--kind KIND]... [--every N] [--against DIR] [--show]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from benchmarks.common import SHARED, print_table, read_rows, scratch_home
from benchmarks.research import Row, is_right

ROOT = Path(__file__).parents[1]
SETTINGS = """
timezone = {zone}
[briefing]
tasks = [{vault}]
calendars = [{calendar}]
[documents]
folders = [{papers}]
[mail]
accounts = [{mail}]
"""


@dataclass(frozen=True)
class Scored:
    kind: str
    is_right: bool
    is_wrong: bool
    tokens: int
    seconds: float


@dataclass(frozen=True)
class Assistant:
    """One checkout's assistant, with a home in which the person's files are indexed."""

    code: Path
    home: Path
    day: str

    def chat(self, requests: list[str], home: Path) -> list[Row]:
        """Pipe the requests into one `daybreak chat` in that home, and return the JSON of each turn."""
        command = [sys.executable, "-m", "daybreak", "chat", "--json", "--date", self.day]
        env = os.environ | {"PYTHONPATH": str(self.code), "DAYBREAK_HOME": str(home)}
        done = subprocess.run(command, input="\n".join(requests), capture_output=True, text=True, env=env, cwd=home)
        if len(lines := done.stdout.splitlines()) != len(requests):
            raise RuntimeError(done.stderr)
        return list(map(json.loads, lines))

    def score(self, turns: list[Row], *, show: bool) -> list[Scored]:
        """Ask a conversation's turns and score each. It gets a copy of the home, so that no verdicts are shared."""
        with TemporaryDirectory() as folder:
            home, started = Path(shutil.copytree(self.home, Path(folder) / "home")), time.monotonic()
            replies = self.chat([turn["request"] for turn in turns], home)
        seconds, scored = (time.monotonic() - started) / len(turns), []
        for at, (turn, reply) in enumerate(zip(turns, replies, strict=True)):
            right, tokens = is_right(reply["answer"], turn), reply["model"]["tokens"]
            kind = turn.get("kind", "follow-up" if at else "a chat's first turn")
            scored.append(Scored(kind, right, not right and bool(reply["answer"]), tokens, seconds))
            if show:
                calls = [
                    (call["name"], *call["arguments"].values(), call["error"] or "") for call in reply["tool_calls"]
                ]
                mark = "ok   " if right else "WRONG" if reply["answer"] else "none "
                print(mark, tokens, turn["request"], "→", reply["answer"], calls[1:], *reply["warnings"], flush=True)
        return scored


def settings_of(person: Path) -> str:
    """The daybreak.toml that names the person's files."""
    places = {"vault": "vault", "calendar": "calendar.ics", "papers": "papers", "mail": "mail"}
    values = {key: str(person / name) for key, name in places.items()}
    values["zone"] = json.loads((person / "expected.json").read_bytes())["tz"]
    return SETTINGS.format(**{key: json.dumps(value) for key, value in values.items()})


def day_of(person: Path) -> str:
    return str(json.loads((person / "expected.json").read_bytes())["day"])


def summary(name: str, results: list[Scored]) -> list[object]:
    """The table's row for a group of results: counts, tokens and seconds."""
    right, wrong = sum(result.is_right for result in results), sum(result.is_wrong for result in results)
    tokens, seconds = [result.tokens for result in results], [result.seconds for result in results]
    return [name, len(results), right, wrong, round(median(tokens)), f"{median(seconds):.1f}", f"{fmean(seconds):.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--person", type=Path, default=SHARED / "data/everyday", help="a folder laid out like this")
    parser.add_argument("--kind", action="append", help="only requests of this kind, or `chat`")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth request")
    parser.add_argument("--against", type=Path, metavar="DIR", help="another checkout, asked each request in turn")
    parser.add_argument("--jobs", type=int, default=1, help="conversations at once, for a model on another machine")
    parser.add_argument("--show", action="store_true", help="print each answer")
    options = parser.parse_args()

    person = options.person.resolve()
    talks = [[row] for row in read_rows(person / "requests.jsonl")]
    talks += [row["turns"] for row in read_rows(chats)] if (chats := person / "chats.jsonl").exists() else []
    talks = [talk for talk in talks if not options.kind or talk[0].get("kind", "chat") in options.kind]

    with scratch_home() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        assistants: list[Assistant] = []
        for code in filter(None, [ROOT, options.against]):
            (home := scratch / str(len(assistants))).mkdir()
            (home / "daybreak.toml").write_text(settings_of(person))
            assistants.append(Assistant(code.resolve(), home, day_of(person)))
            assistants[-1].chat(["what does my lease say"], home)  # Indexing and the model's trial are paid once.
        jobs = [
            [pool.submit(assistant.score, talk, show=options.show) for assistant in assistants]
            for talk in talks[:: options.every]
        ]
        ours, *others = ([turn for job in column for turn in job.result()] for column in zip(*jobs, strict=True))
    groups = {kind: [result for result in ours if result.kind == kind] for kind in (result.kind for result in ours)}
    groups |= {"all": ours} | {f"all, by {options.against.name}": results for results in others}
    header = ["", "asked", "right", "wrong", "median tokens", "median s", "mean s"]
    print_table([header, *(summary(name, results) for name, results in groups.items())])


if __name__ == "__main__":
    main()
