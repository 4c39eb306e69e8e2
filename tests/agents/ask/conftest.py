import io
import json
import re
import sys

import pytest

from tools.run import Run

DEFAULTS = {
    "Days": {"words": "", "when": "any time"},
    "Answer": {"answer": "Not found"},
}


@pytest.fixture
def settings(home):
    return (home / "daybreak.toml").write_text


@pytest.fixture
def chat(cli, monkeypatch):
    """Pipes lines into `daybreak chat`; with --json, `.turns` has each turn's object."""

    def run(lines, *options):
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(lines) + "\n"))
        result = cli("chat", *options)
        result.turns = [json.loads(line) for line in result.out.splitlines()] if "--json" in options else None
        return result

    return run


@pytest.fixture
def at_terminal(monkeypatch):
    """Someone is there, and types this when asked."""

    def answer(typed=""):
        monkeypatch.setattr(Run, "interactive", True)
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))

    return answer


@pytest.fixture
def web(site, monkeypatch):
    text = "The lighthouse on the north pier is 42 metres tall."
    page = site.add(
        "/page", f"<html><title>Lighthouse</title><p>{text}</p></html>", headers={"Content-Type": "text/html"}
    )
    site.add("/search", {"results": [{"url": page, "title": "Lighthouse", "content": text}]})
    monkeypatch.setenv("SEARXNG_URL", site.url)
    return site


@pytest.fixture
def says(scripted):
    """Scripts a guided model by the title of its schema. A list is used in order, and its last repeats.

    From a menu it takes the option that has the words in `picks`, or one of a list of them, else the first. Other
    prompts get `text`.
    """

    def script(picks="", text="", **replies):
        def next_of(given):
            return (given.pop(0) if given[1:] else given[0]) if isinstance(given, list) else given

        def reply(body):
            if "format" not in body:
                return next_of(text)
            if body["format"]["title"] == "Choice":
                menu = re.findall(r"(?m)^- (\w+): (.*)", body["prompt"])
                wanted = [picks] if isinstance(picks, str) else picks
                fitting = (name for name, said in menu if any(word and word in f"{name}: {said}" for word in wanted))
                return {"choice": next(fitting, menu[0][0])}
            if body["format"]["title"] == "Standalone" and "Standalone" not in replies:
                return {"question": body["prompt"].rpartition("User: ")[2].splitlines()[0]}
            if body["format"]["title"] == "Query" and "Query" not in replies:
                return {"sql": body["format"]["properties"]["sql"]["enum"][0]}
            return next_of((DEFAULTS | replies)[body["format"]["title"]])

        scripted.replies[:] = [reply]
        return scripted

    return script


@pytest.fixture
def plans(scripted):
    """Scripts a capable model with its calls, as (tool, arguments). The last one ends the request, and repeats.

    In `sources`, words stand for the number of the source that has them.
    """

    def script(*calls):
        left = list(calls)

        def reply(body):
            if "format" not in body:
                return "Hello."
            is_last, (tool, arguments) = not left[1:], left.pop(0) if left[1:] else left[0]
            shown = re.findall(r"(?ms)^\[(\d+)\] (.*?)(?=^\[\d+\] |^$)", body["prompt"])
            cited = [next(int(n) for n, text in shown if words in text) for words in arguments.get("sources", [])]
            return {"thought": "", "call": {"tool": tool, **arguments, "sources": cited}, "last": is_last}

        scripted.pass_the_trial()
        scripted.replies[:] = [reply]
        return scripted

    return script
