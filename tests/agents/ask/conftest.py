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
def native(scripted):
    """A scripted model with tool calls. Where it is asked for a short answer from a quote, it gives none."""
    scripted.capabilities = ["completion", "tools"]

    def script(*turns):
        waiting = [turn if isinstance(turn, str) else scripted.tool_call(turn[0], **turn[1]) for turn in turns]
        scripted.reply(
            lambda body: {"answer": "", "source": 0} if "tools" not in body else waiting.pop(0) if waiting else ""
        )
        return scripted

    return script
