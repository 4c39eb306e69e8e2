"""The OpenAI-compatible provider against a real llama.cpp server."""

import re
import shutil
import subprocess
from typing import Literal

import pytest
from pydantic import BaseModel

from daybreak.setup.install import install, install_command
from tests.support.real_ollama import CACHE, free_port, missing, wait_for
from tools.model.client import Model
from tools.model.transport import Server
from tools.settings import Settings


class Pick(BaseModel):
    colour: Literal["red", "green"]


def llama_server():
    prefix = CACHE / "llama.cpp"
    if not (shutil.which("llama-server") or (prefix / "bin" / "llama-server").exists()):
        command = install_command(prefix)
        if command is None or str(prefix) not in command:
            missing("llama-server is not installed, and there is no conda, mamba or micromamba to get it with")
        install([*command[:-1], "llama.cpp=*=cpu*"])
    return shutil.which("llama-server") or prefix / "bin" / "llama-server"


@pytest.fixture
def model(ollama, monkeypatch, tmp_path):
    modelfile = Server("Ollama", ollama.url).call("/api/show", {"model": ollama.chat})["modelfile"]
    weights, port = re.search(r"(?m)^FROM (.+)", modelfile)[1], free_port()
    command = [llama_server(), "-m", weights, "--port", str(port), "-c", "2048", "-t", "1", "--chat-template", "chatml"]
    with (tmp_path / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            wait_for(Server("llama.cpp", f"http://127.0.0.1:{port}"), "/health", process)
            monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
            yield Model("ask", Settings(models={"ask": "openai:smol"}), private=True)
        finally:
            process.terminate()


def test_text_and_schemas(model):
    assert model.ask("Tell a long story.", max_tokens=6) and model.usage.tokens > 6
    assert model.ask("What colour is grass?", Pick).colour in ("red", "green")
