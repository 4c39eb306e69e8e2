"""Ollama 0.30 to 0.40, as its source and its bug reports describe it."""

import json
import subprocess
import sys
from typing import Literal
from unittest.mock import Mock

import pytest
from pydantic import create_model

from tests.support.real_ollama import free_port
from tools.model import ollama_keeper
from tools.model.current import current_model
from tools.model.errors import PromptTooLong

FAULTS = ["refuses", "ignores", "writes white space"]


def without_schemas(scripted, fault, reply):
    def generate(visit):
        if "format" in visit.json and fault == "refuses":
            return 501, {}, {"error": "structured output is unavailable"}
        if "format" in visit.json and fault == "writes white space":
            return scripted.events({"response": "{" + "\n " * 20, "done": True, "done_reason": "length"})
        text = f"```json\n{json.dumps(reply)}\n```" if "JSON schema" in visit.json["prompt"] else "Well, it depends."
        return scripted.events({"response": text, "done": True})

    scripted.site.add("/api/generate", generate)


def calls(scripted, path):
    return [visit for visit in scripted.site.requests if visit.path == path]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_server_without_schemas_is_told_in_words_from_then_on(scripted, fault):
    without_schemas(scripted, fault, {"colour": "green"})
    model = current_model()
    assert [model.ask("Grass?", create_model("Choice", colour=Literal["red", "green"])).colour for _ in range(3)] == [
        "green"
    ] * 3
    assert len(calls(scripted, "/api/generate")) == 4 and model.failures == []


def test_an_overlong_prompt_is_named_as_such(scripted):
    scripted.site.add("/api/generate", {"error": "request (5000 tokens) exceeds the available context size"}, 400)
    with pytest.raises(PromptTooLong):
        current_model().ask("Hi")


def test_long_text_in_other_scripts_is_shortened_until_it_is_embedded(scripted):
    def embed(visit):
        if any(len(text) > 256 and not text.isascii() for text in visit.json["input"]):
            return 400, {}, {"error": "the input length exceeds the context length"}
        return {"embeddings": [[1, len(text)] for text in visit.json["input"]]}

    scripted.site.add("/api/embed", embed)
    texts = ["новости дня " * 300, "新闻" * 900, "plain " * 300 + "end", "café"]
    assert current_model().embed(texts).shape == (4, 2)
    assert calls(scripted, "/api/embed")[-1].json["input"][2:] == texts[2:]


PROGRAM = """
import json, os, socket, time
json.dump(dict(os.environ), open(os.environ["DAYBREAK_HOME"] + "/seen.json", "w"))
listener = socket.create_server(("127.0.0.1", int(os.environ["OLLAMA_HOST"].split(":")[1])))
time.sleep(60)
"""


@pytest.mark.parametrize(("model", "no_cloud"), [("qwen3:8b", "1"), ("big:120b-cloud", None)])
def test_what_an_ollama_that_we_start_is_told(home, tmp_path, monkeypatch, site, model, no_cloud):
    program = tmp_path / "ollama"
    program.write_text(f"#!{sys.executable}{PROGRAM}")
    program.chmod(0o700)
    (home / ".env").write_text(f"https_proxy={site.url}\n")
    (home / "daybreak.toml").write_text(f'[models]\nresearch = "{model}"')
    monkeypatch.delenv("LOCAL_ONLY")
    monkeypatch.setenv("OLLAMA_BINARY", str(program))
    monkeypatch.setenv("OLLAMA_BASE_URL", f"127.0.0.1:{free_port()}")
    subprocess.run([sys.executable, "-c", "from tools.model.ollama import *; ollama_server()"], check=True)
    seen = json.loads((home / "seen.json").read_text())
    assert (seen.get("OLLAMA_NO_CLOUD"), seen["LLAMA_ARG_CACHE_RAM"], seen["HTTPS_PROXY"]) == (
        no_cloud,
        "256",
        site.url,
    )


def test_on_windows_the_runner_is_ended_with_the_server(monkeypatch):
    monkeypatch.setattr(ollama_keeper, "sys", Mock(platform="win32"))
    monkeypatch.setattr(ollama_keeper.subprocess, "run", run := Mock())
    ollama_keeper._stop(Mock(pid=77))
    assert run.call_args.args == (["taskkill", "/T", "/F", "/PID", "77"],)
