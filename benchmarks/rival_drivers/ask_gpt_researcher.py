"""Runs in gpt-researcher's own environment: QUESTION OUTPUT.json. Its settings come from the environment."""

import asyncio
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import tiktoken  # type: ignore[import-not-found]
from gpt_researcher import GPTResearcher  # type: ignore[import-not-found]

# tiktoken would download its tables, and only serves to estimate a price.
tiktoken.get_encoding = tiktoken.encoding_for_model = lambda name: SimpleNamespace(
    encode=lambda text, **_: text.split()
)


async def research(question: str) -> str:
    researcher = GPTResearcher(question)
    await researcher.conduct_research()
    return str(await researcher.write_report())


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps({"report": asyncio.run(research(sys.argv[1]))}), encoding="utf-8")
