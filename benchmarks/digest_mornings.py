"""Mornings of the news corpus in order, for a reader with five topics, some tasks and a muted subject.

python -m benchmarks.digest_mornings [--since DAY] [--until DAY] [--every DAYS] [--topics TOPIC …] [--write]

It prints each story's reasons, to be read against the article. With --write, it prints the digests, summaries and all.
"""

import argparse
import json
from datetime import date, timedelta
from pathlib import Path

from benchmarks.as_on import morning_of
from benchmarks.common import SHARED, corpus_web, run_in_process, scratch_home

# Ollama refuses a model that it does not have at once, which leaves a digest everything but the chat model.
NO_CHAT = {"OLLAMA_MODEL": "no-such-model"}
TOPICS = ["artificial intelligence", "stock markets", "music industry", "rugby", "social media"]
TASKS = [
    "Cancel Spotify subscription",
    "Move our scripts to the new OpenAI API",
    "Book ski holiday",
    "Call Sam",
    "Send Taylor the invoice",
    "Return Amazon parcel",
    "Review budget",
    "Buy Christmas presents",
    "Update Google Sheet with Q3 numbers",
    "Prepare slides on the EU AI Act",
    "Pick up kids from school",
    "Decide whether to sell Tesla shares",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--since", type=date.fromisoformat, default="2023-09-25")
    parser.add_argument("--until", type=date.fromisoformat, default="2023-12-26")
    parser.add_argument("--every", type=int, default=4, help="days between mornings")
    parser.add_argument("--topics", nargs="+", default=TOPICS)
    parser.add_argument("--stories", type=int, default=10)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--without-chat", action="store_true", help="leave the choice to the small models")
    options = parser.parse_args()
    digest = {"topics": options.topics, "mute": ["betting"], "sources": [], "stories": options.stories}
    settings = "".join(f"digest.{key} = {json.dumps(value)}\n" for key, value in digest.items())
    with (
        corpus_web(SHARED / "data/qa/news/corpus.jsonl") as url,
        scratch_home(settings, **NO_CHAT if options.without_chat else {}) as home,
    ):
        (home / "tasks.json").write_text(json.dumps([{"title": title} for title in TASKS]))
        for passed in range(options.every, (options.until - options.since).days + 1, options.every):
            day = options.since + timedelta(days=passed)
            with morning_of(day):
                data = run_in_process("digest", "--feed", f"{url}/feeds.opml?since={options.since}&until={day}")
            if options.write:
                print(Path(data["file"]).read_text("utf-8"), flush=True)
                continue
            for place in ("stories", "headlines"):
                for story in data[place]:
                    print(day, place, story["why"], story["title"], sep=" | ", flush=True)


if __name__ == "__main__":
    main()
