import math
import os
import socket
import subprocess
import sys
import time
from typing import Literal

import pytest
from pydantic import BaseModel

from agents.runner.catalog import load_settings
from tests.support.real_ollama import free_port
from tools import ask_model
from tools.model import client
from tools.model.current import current_model
from tools.model.errors import ModelMissing, PromptTooLong
from tools.model.ollama import Ollama
from tools.model.transport import Server


class Pick(BaseModel):
    colour: Literal["red", "green"]


def test_text_streams_and_is_capped(ollama):
    model, pieces = current_model(), []
    text = model.ask("Tell a long story.", max_tokens=8, on_text=pieces.append)
    assert text and "".join(pieces).strip() == text
    # A reply that is cut short costs one more call, which finds that the model does not think.
    assert model.usage.calls == 2 and 8 < model.usage.tokens < 60


def test_a_schema_is_enforced(ollama):
    assert ask_model("What colour is grass?", Pick).colour in ("red", "green")


def test_embeddings_put_like_with_like(ollama):
    cat, kitten, tax, _ = current_model().embed(
        ["a sleeping cat", "a kitten naps", "corporate tax law", "word " * 2000]
    )
    assert cat @ kitten > cat @ tax + 0.3


def test_the_same_weights_under_another_name_run_in_our_process(ollama, monkeypatch):
    text = "Rents in the old town rose again last year"
    [served] = Ollama(ollama.embedder, math.inf).embed([text])
    client.Model("ask", load_settings(), private=True).embed(["This run compares the two."])
    monkeypatch.setattr(Ollama, "embed", lambda self, texts: pytest.fail("Ollama was asked again"))
    assert client.Model("ask", load_settings(), private=True).embed([text])[0] @ served > 0.98


def test_the_server_refuses_a_prompt_that_the_estimate_let_through(ollama, monkeypatch):
    monkeypatch.setattr(client, "estimate_tokens", lambda text: 0)
    with pytest.raises(PromptTooLong):
        ask_model("word " * 6000)


def test_a_missing_model_says_how_to_add_it(ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_MODEL", "absent:1b")
    with pytest.raises(ModelMissing, match="daybreak model add absent:1b"):
        ask_model("Hello")


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_ollamas_compatible_routes(ollama, home, monkeypatch, provider):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{ollama.url}/v1")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", ollama.url)
    monkeypatch.setenv("OPENAI_EMBED_MODEL", ollama.embedder)
    (home / "daybreak.toml").write_text(f'[models]\nask = "{provider}:{ollama.chat}"')
    model = client.Model("ask", load_settings(), private=True)
    assert model.ask("Tell a long story.", max_tokens=6)
    assert 6 < model.usage.tokens < 60
    assert model.embed(["one", "two"]).shape == (2, 384)
    if provider == "openai":  # Ollama's Anthropic route ignores schemas.
        assert model.ask("What colour is grass?", Pick).colour in ("red", "green")


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def stopped_ollama(ollama):
    """Gives a port where nothing runs yet, and a function that starts a process which uses the Ollama there."""
    port = free_port()
    environment = os.environ | {"OLLAMA_BASE_URL": f"127.0.0.1:{port}", "OLLAMA_BINARY": ollama.program}
    environment |= {"OLLAMA_MODELS": str(ollama.models_folder)}
    code = "from tools.model.ollama import *; print(ollama_server().call('/api/version'), flush=True); input()"
    users = []

    def use():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        users.append(subprocess.Popen([sys.executable, "-c", code], env=environment, text=True, **pipes))
        assert "version" in users[-1].stdout.readline()
        return users[-1]

    yield port, use
    for user in users:
        user.kill()


def test_the_last_run_stops_the_ollama_that_the_first_started(stopped_ollama):
    port, use = stopped_ollama
    first, second = use(), use()
    first.communicate("\n")
    assert listening(port)
    second.communicate("\n")
    assert not listening(port)


def test_a_killed_run_leaves_no_ollama_behind(stopped_ollama):
    port, use = stopped_ollama
    use().kill()
    for _ in range(600):
        if not listening(port):
            return
        time.sleep(0.1)
    pytest.fail("Ollama is still running")


def test_a_model_is_loaded_ahead_and_only_once(ollama):
    server = Server("Ollama", ollama.url)
    server.call("/api/generate", {"model": ollama.chat, "keep_alive": 0, "stream": False})
    while ollama.chat in str(server.call("/api/ps")):
        time.sleep(0.05)
    Ollama(ollama.chat, math.inf).load()
    [loaded] = [model for model in server.call("/api/ps")["models"] if model["name"].startswith(ollama.chat)]
    assert loaded["context_length"] == 4096
    Ollama(ollama.chat, math.inf).load()
    assert loaded in server.call("/api/ps")["models"]  # A request would have moved its expiry.
