"""Requests as a person types them, about her own files. Each is a run of `ask`, with a search engine standing by.

python -m benchmarks.everyday_requests [--person DIR] [--kind KIND]... [--show]
"""

import argparse
import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from agents.assistant import AGENT
from benchmarks.common import SHARED, print_table, read_rows, scratch_home
from benchmarks.research import Row, is_right

DAY = date(2027, 3, 17)
SETTINGS = """
timezone = "Europe/London"
[briefing]
tasks = [{vault}]
calendars = [{calendar}]
[documents]
folders = [{papers}]
[mail]
accounts = [{mail}]
"""


@contextmanager
def search_engine() -> Iterator[tuple[str, list[str]]]:
    """Its address, and what it has been asked."""
    asked: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            asked.append(self.path)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def summary(kind: str, results: list[Row]) -> list[object]:
    counts = [sum(result[name] for result in results) for name in ("right", "wrong")]
    return [kind, len(results), *counts, *(f"{median(one[name] for one in results):,.0f}" for name in ("tokens", "s"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--person", type=Path, default=SHARED / "data/everyday", help="a folder laid out like this")
    parser.add_argument("--kind", action="append", help="only requests of this kind")
    parser.add_argument("--show", action="store_true", help="print each answer")
    options = parser.parse_args()

    places = {"vault": "vault", "calendar": "calendar.ics", "papers": "papers", "mail": "mail"}
    settings = SETTINGS.format(**{key: json.dumps(str(options.person / name)) for key, name in places.items()})
    rows = read_rows(options.person / "requests.jsonl")
    rows = [row for row in rows if not options.kind or row["kind"] in options.kind]
    results = []
    with search_engine() as (url, searches), scratch_home(settings, SEARXNG_URL=url):
        for row in rows:
            started, data = time.monotonic(), AGENT.run(DAY, question=row["request"]).data
            right = is_right(data["answer"], row)
            cost = {"tokens": data["model"]["tokens"], "s": time.monotonic() - started}
            results.append({"kind": row["kind"], "right": right, "wrong": not right and bool(data["answer"]), **cost})
            if options.show:
                print("ok  " if right else "MISS", cost["tokens"], row["request"], "→", data["answer"], flush=True)
    kinds = dict.fromkeys(row["kind"] for row in rows)
    groups = {kind: [result for result in results if result["kind"] == kind] for kind in kinds} | {"all": results}
    header = ["", "asked", "right", "wrong", "median tokens", "median s"]
    print_table([header, *(summary(kind, group) for kind, group in groups.items())])
    print(f"Searches: {len(searches)}")


if __name__ == "__main__":
    main()
