"""Kills, crowds, a full disk, a read-only home and a model that dies: is anything half-written, damaged or lost?

Every run is the real digest in a process of its own. Each trial returns what it found wrong.
"""

import argparse
import json
import random
import re
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.common import environment, print_table, scratch_home
from memory import database, incidents, interactions, ratings
from tools.locks import agent_lock, held_if_free

DAYBREAK = [sys.executable, "-m", "daybreak"]
DIGEST = [*DAYBREAK, "digest", "--all", "--no-model"]
SETTINGS = "[digest]\nfeeds = 'feed.xml'\n"
_FOOTER = re.compile(r"· [\d.]+ s\*\n\Z")
NEWS = (
    "The council voted on Tuesday to close the old harbour bridge to lorries for the next two years. A survey found "
    "rust in 212 of its cables. The repairs will cost 14 million euros, and the city will pay for half of them.",
    "The island school will reopen in March with 40 pupils, its head teacher said on Friday. A storm tore off its "
    "roof last winter. Parents raised the money for a new one, and a builder from the mainland gave his time for free.",
    "A city museum has bought a Viking sword that a farmer found in his field in May. It paid 9,000 pounds for the "
    "weapon, which is about a thousand years old. Visitors will be able to see it from the start of next summer.",
    "Hospital nurses ended their strike on Monday after the health service offered them a rise of 6 percent. The "
    "walkout had lasted for eleven days. About 3,000 operations were put off, and will be made up by the autumn.",
)


class Feed:
    """A feed file that grows, with headlines that share no word."""

    def __init__(self, home: Path) -> None:
        self.home, self.chance = home, random.Random(0)
        self.titles: dict[str, str] = {}

    def grow(self, count: int, text: str = "") -> None:
        """Add that many items and write the feed. The newest gets `text`, without which no item is summarised."""
        for _ in range(count):
            words = ("".join(self.chance.choices("bcdfghklmnprstaeiou", k=8)) for _ in range(6))
            self.titles[f"https://example.org/{len(self.titles)}.html"] = " ".join(words).capitalize()
        items = [f"<item><title>{title}</title><link>{url}</link></item>" for url, title in self.titles.items()]
        items[-1] = items[-1].replace("</item>", f"<description>{text}</description></item>")
        (self.home / "feed.xml").write_text(f"<rss><channel><title>News</title>{''.join(items)}</channel></rss>")

    def not_delivered_once(self) -> list[str]:
        """A sentence for each item that the digests hold more or less often than once."""
        text = "".join(path.read_text() for path in self.home.glob("output/digest_*"))
        counts = Counter(re.findall(r"https://example\.org/\d+\.html", text))
        return [f"{url} was delivered {counts[url]} times" for url in self.titles if counts[url] != 1]


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, timeout=600)


def find_damage(home: Path) -> list[str]:
    """A sentence for each half-written file, fault in the database and stuck lock in the home."""
    found = [f"{path.name} is cut short" for path in home.glob("output/*.md") if not _FOOTER.search(path.read_text())]
    found += [f"{p.name} is cut short" for p in home.glob("output/*.html") if "</html>" not in p.read_text()]
    database.close()
    with closing(sqlite3.connect(home / "agent.db")) as db:
        found += [row[0] for row in db.execute("PRAGMA integrity_check") if row[0] != "ok"]
    for name in (agent_lock("digest"), "output", "model"):
        with held_if_free(name) as free:
            found += [] if free else [f"the lock {name} is stuck"]
    return found


def faults_after_recovery(feed: Feed) -> list[str]:
    """Run the digest undisturbed, and return whatever is still out of order afterwards."""
    last = run(DIGEST)
    found = [f"the next run failed: {last.stderr}"] if last.returncode else []
    found += [f"{path.name} was left behind" for path in feed.home.glob("output/.*")]
    found += [f"run {row.id} is still running" for row in incidents.unfinished_runs()]
    return found + find_damage(feed.home) + feed.not_delivered_once()


def kills(home: Path, count: int) -> list[str]:
    """Kill `count` digests at random moments, and return what was damaged or lost."""
    feed, chance, found = Feed(home), random.Random(1), []
    feed.grow(12)
    run(DIGEST)
    [file] = home.glob("output/digest_*")
    file.write_text(re.sub(r"\[ \](?= more)", "[x]", file.read_text(), count=3))
    working = 0.1
    while (killed := sum(row.status == "interrupted" for row in interactions.recent(limit=10**6))) < count:
        feed.grow(2)
        before = interactions.recent(limit=1)[0].id
        with subprocess.Popen(DIGEST, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            # Most of a run is imports, so the moment is drawn from the time after it has opened its log row.
            while process.poll() is None and interactions.recent(limit=1)[0].id == before:
                time.sleep(0.002)
            with suppress(subprocess.TimeoutExpired):
                process.wait(chance.uniform(0, working))
            process.kill()
        found += find_damage(home)
        if process.returncode > 0:
            return [*found, f"a run failed by itself after {killed} kills"]
        last = interactions.recent(limit=1)[0]
        working *= 1.03 if last.status == "running" else 0.85  # Settles where the latest kills come after the write.
    found += faults_after_recovery(feed)
    return found + ([] if len(ratings.load()) == 3 else [f"{len(ratings.load())} of 3 ratings are left"])


def crowd(home: Path, count: int) -> list[str]:
    """Start `count` digests at once in a new home, where they also race to make the database. Returns the faults."""
    feed = Feed(home)
    feed.grow(12)
    processes = [subprocess.Popen(DIGEST, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) for _ in range(count)]
    found = [said.decode() for process in processes if (said := process.communicate()[1]) or process.returncode]
    return found + faults_after_recovery(feed)


def crowd_of_ticks(home: Path, count: int) -> list[str]:
    """Start `count` ticks and fixed-time lines at once for one slot, and return the faults."""
    Feed(home).grow(12)
    now = time.localtime()
    (home / "daybreak.toml").write_text(f"{SETTINGS}[schedule]\ndigest = '{now.tm_min} {now.tm_hour} * * *'")
    lines = [[*DAYBREAK, "catch-up", "--no-model", *["digest"] * (number % 2)] for number in range(count)]
    processes = [subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) for line in lines]
    found = [said.decode() for process in processes if (said := process.communicate()[1]) or process.returncode]
    runs = len(interactions.recent())
    return found + find_damage(home) + ([] if runs == 1 else [f"the slot ran {runs} times"])


def digest_on_a_small_disk(home: Path, preparation: str) -> subprocess.CompletedProcess[str]:
    """Run the digest with the home on a 4 MB file system, mounted where only that run sees it."""
    script = f"""
        exec 3<"$0"; mount -t tmpfs -o size=4m none "$0"; cp -a /dev/fd/3/. "$0"; {preparation}
        "$@"; status=$?
        rm -f /dev/fd/3/agent.db*; tar -C "$0" --exclude filler -c . | tar -C /dev/fd/3/ -x; exit $status"""
    database.close()
    return run(["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(home), *DIGEST])


def faults_in_message(failed: subprocess.CompletedProcess[str], cause: str) -> list[str]:
    """The run's status and stderr, unless it failed with status 1, that cause and no traceback."""
    clear = failed.returncode == 1 and re.search(cause, failed.stderr) and "Traceback" not in failed.stderr
    return [] if clear else [f"exit status {failed.returncode}: {failed.stderr}"]


def full_disk(home: Path, count: int) -> list[str]:
    """Run `count` digests on a disk that fills a little later each time, and return the faults."""
    feed, found, failures = Feed(home), [], 0
    feed.grow(12)
    run(DIGEST)
    for step in range(count):
        feed.grow(2)
        free = 4096 * round(80 * step / count)
        result = digest_on_a_small_disk(
            home, f'cat /dev/zero >"$0/filler" 2>/dev/null; truncate -s -{free} "$0/filler"'
        )
        failures += bool(result.returncode)
        found += (faults_in_message(result, "full|No space") if result.returncode else []) + find_damage(home)
    return found + ([] if failures else ["the disk never filled"]) + faults_after_recovery(feed)


def read_only(home: Path, count: int) -> list[str]:
    """Run `count` digests in a read-only home, and return the faults."""
    feed, found = Feed(home), []
    for _ in range(count):  # First a new home, then a used one.
        feed.grow(6)
        found += faults_in_message(
            digest_on_a_small_disk(home, 'mount -o remount,ro,bind "$0"'), "(?i)read-only"
        ) + faults_after_recovery(feed)
    return found


@contextmanager
def failing_model(hangs: bool) -> Iterator[str]:
    """Give the address of a server that begins each reply as Ollama does, and then hangs or breaks off."""
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            whole = self.path in ("/api/show", "/api/version")
            body = b"{}" if whole else b'{"response": "The"}\n'
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (2 if whole else 999, body))
            if hangs and not whole:
                over.wait()

        do_GET = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            over.set()
            server.shutdown()


def model_fails(home: Path, count: int) -> list[str]:
    """Run `count` mornings whose model breaks off or hangs in turn, and return the faults."""
    feed, found = Feed(home), []
    (home / "tasks.json").write_text(json.dumps(["Call the dentist", "Pay rent"]))
    for number in range(count):
        feed.grow(4, NEWS[number % len(NEWS)])
        hangs = bool(number % 2)
        with failing_model(hangs) as url, environment(OLLAMA_BASE_URL=url, LLM_STALL_SECONDS="0.3"):
            result = run([*DAYBREAK, "morning"])
        cause, files = "was silent" if hangs else "broke off", result.stdout.splitlines()
        if result.returncode != 3 or len(files) != 2 or not all(cause in Path(file).read_text() for file in files):
            found.append(f"exit status {result.returncode}: {result.stderr}")
    return found + faults_after_recovery(feed)


TRIALS: dict[str, tuple[Callable[[Path, int], list[str]], int]] = {
    "killed with SIGKILL in mid-run": (kills, 200),
    "started at once": (crowd, 20),
    "ticks and fixed lines at once": (crowd_of_ticks, 20),
    "full disk": (full_disk, 20),
    "read-only home": (read_only, 2),
    "model dies or hangs in mid-reply": (model_fails, 4),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the trials whose name has this text")
    only = parser.parse_args().only
    rows: list[list[object]] = [["trial", "runs", "faults"]]
    for name, (trial, count) in TRIALS.items():
        if only in name:
            with scratch_home(SETTINGS) as home:
                found = trial(home, count)
            print(*(f"{name}: {fault}\n" for fault in found), end="", file=sys.stderr)
            rows.append([name, count, len(found)])
    print_table(rows)


if __name__ == "__main__":
    main()
