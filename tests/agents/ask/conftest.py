import io
import json
import sys

import pytest

from tools.run import Run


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
    """Scripts the model by the title of the schema that it is given. A list is used in order, and its last repeats.

    From a menu it takes the option that has the words in `picks`, else the first.
    """

    def script(picks="", text="", **replies):
        replies = {"answer": {"answer": "Not found", "source": 0}, "Filter": {"where": []}} | replies

        def reply(body):
            if "format" not in body:
                menu = [line for line in body["prompt"].splitlines() if line[1:3] == ") "]
                return next((line[0] for line in menu if picks and picks in line), "A") if menu else text
            if body["format"]["title"] == "_Alone" and "_Alone" not in replies:
                return {"message": body["prompt"].partition("New message: ")[2].splitlines()[0]}
            given = replies[body["format"]["title"]]
            return (given.pop(0) if given[1:] else given[0]) if isinstance(given, list) else given

        scripted.replies[:] = [reply]
        return scripted

    return script
