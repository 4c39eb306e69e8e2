import json
import os
import pty
import subprocess
import sys
from datetime import date

import pytest

from agents.runner.catalog import load_settings
from daybreak.commands import start
from daybreak.setup import install, models
from tests.support import sample_day
from tools.env import env_file
from tools.settings import PersonalSources


@pytest.fixture
def library(scripted, monkeypatch):
    """An Ollama with the default settings, whose models and library the test decides."""
    for name in ("OLLAMA_MODEL", "OLLAMA_EMBED_MODEL", "LOCAL_ONLY"):
        monkeypatch.delenv(name)

    def stock(models, *pull_events):
        scripted.site.add("/api/tags", {"models": models})
        scripted.site.add("/api/pull", scripted.events(*pull_events))
        kind = lambda visit: "embedding" if "minilm" in visit.json["model"] else "completion"  # noqa: E731
        scripted.site.add("/api/show", lambda visit: {"capabilities": [kind(visit)]})

    return stock


UNREACHABLE = {"error": "pull model manifest: dial tcp: no such host"}


def test_start_with_a_real_model(ollama, cli, home):
    result = cli("start", "--yes")
    assert result.code in (0, 3) and "MORNING BRIEFING — " in result.out
    assert f"{ollama.chat} · " in result.out and "Add your own task list" in result.out
    assert env_file()["OLLAMA_MODEL"] == ollama.chat
    assert {path.stat().st_mode & 0o777 for path in home.rglob("*") if path.is_file()} == {0o600}
    faults = [line for line in cli("doctor").out.splitlines() if line.startswith("FAIL")]
    assert all("plain yes" in line or "neither yes" in line for line in faults)  # So small a model may get those wrong.


def test_without_any_package_manager_the_briefing_still_arrives(cli, monkeypatch, tmp_path):
    monkeypatch.delenv("LOCAL_ONLY")
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cli("start", "--yes")
    assert "ollama.com/download" in result.err and "MORNING BRIEFING" in result.out and result.code == 3


def test_nothing_is_installed_without_a_yes(cli, monkeypatch):
    monkeypatch.delenv("LOCAL_ONLY")
    monkeypatch.setattr(start, "install_command", lambda prefix: ["manager"])
    monkeypatch.setattr(start, "install", lambda command: pytest.fail("installed"))
    assert "start --yes" in cli("start").err


@pytest.mark.parametrize(("manager", "word"), [("brew", "ollama"), ("winget", "Ollama.Ollama"), ("conda", "--prefix")])
def test_each_package_manager_is_found(manager, word, tmp_path, monkeypatch):
    (tmp_path / manager).touch(mode=0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    command = install.install_command(tmp_path / "own")
    assert command[0] == str(tmp_path / manager) and word in command


def test_the_build_suits_the_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    for program in ("conda", "nvidia-smi"):
        (tmp_path / program).touch(mode=0o700)
    assert "build='cuda*'" in install.install_command(tmp_path)[-1]
    (tmp_path / "brew").touch(mode=0o700)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert install.install_command(tmp_path)[1:] == ["install", "--cask", "ollama-app"]


def test_missing_models_are_pulled(library, scripted, cli):
    library([], {"digest": "a", "total": 9, "completed": 3}, {"status": "success"})
    assert "qwen3.5:2b from Ollama's library: about 2.7 GB" in cli("start", "--yes").out
    pulled = [visit.json["model"] for visit in scripted.site.requests if visit.path == "/api/pull"]
    assert pulled == ["qwen3.5:2b"]


@pytest.mark.parametrize("failure", [UNREACHABLE, {"error": "pull model manifest: 403: Blocked by your company"}])
def test_without_the_library_an_installed_model_is_taken(library, cli, failure, monkeypatch):
    monkeypatch.setenv("OLLAMA_EMBED_MODEL", "other-embedder")
    sizes = {"huge:70b": 40e9, "fit:3b": 2e9, "far:cloud": 2.5e9, "minilm:latest": 4e7}
    library([{"name": name, "size": size} for name, size in sizes.items()], failure)
    assert "taking fit:3b" in cli("start", "--yes").out
    assert (env_file()["OLLAMA_MODEL"], env_file()["OLLAMA_EMBED_MODEL"]) == ("fit:3b", "minilm")


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (
            "pull model manifest: 412: \n\nThe model you are attempting to pull requires a newer version of Ollama.",
            "Upgrade",
        ),
        ("max retries exceeded: write /models/blobs/sha256-1-partial: no space left on device", "no space left"),
        ("mkdir /models/blobs: permission denied", "permission denied"),
    ],
)
def test_any_other_failed_pull_shows_its_cause_and_brings_no_substitute(library, cli, error, shown):
    library([{"name": "codellama:34b", "size": 19e9}], {"error": error})
    result = cli("start", "--yes")
    assert shown in result.err and "MORNING BRIEFING" in result.out
    assert "OLLAMA_MODEL" not in env_file() and "Hugging Face" not in result.out


@pytest.mark.parametrize(("chosen", "last"), [(False, "qwen3.5:2b"), (True, "fit:3b")])
def test_a_later_start_undoes_the_substitute_unless_it_was_chosen(library, cli, chosen, last):
    library([{"name": "fit:3b", "size": 2e9}, {"name": "all-minilm"}], UNREACHABLE)
    for _ in range(2):
        assert "no such host" in cli("start", "--yes").out
    assert env_file()["OLLAMA_MODEL"] == "fit:3b"
    if chosen:
        cli("model", "add", "fit:3b", "--use")
    library([{"name": "fit:3b", "size": 2e9}, {"name": "all-minilm"}], {"status": "success"})
    cli("start", "--yes")
    assert env_file()["OLLAMA_MODEL"] == last


def test_the_models_folder_and_the_shells_proxy_are_recorded_for_cron(scripted, cli, tmp_path, monkeypatch, site):
    (tmp_path / "app models/blobs").mkdir(parents=True)
    scripted.site.add("/api/show", {"modelfile": f"# FROM scripted\nFROM {tmp_path}/app models/blobs/sha256-12\n"})
    monkeypatch.setenv("https_proxy", site.url)
    cli("start", "--yes")
    assert (env_file()["OLLAMA_MODELS"], env_file()["HTTPS_PROXY"]) == (str(tmp_path / "app models"), site.url)


def test_without_the_library_or_any_model_they_are_imported(library, cli, monkeypatch):
    monkeypatch.setenv("OLLAMA_EMBED_MODEL", "other-embedder")
    library([], UNREACHABLE)
    monkeypatch.setattr(models, "import_repo", lambda server, repo: models.model_name(repo))
    assert "importing HuggingFaceTB/SmolLM2-1.7B-Instruct" in cli("start", "--yes").out
    assert env_file()["OLLAMA_EMBED_MODEL"] == "all-minilm-l6-v2"


def test_an_unknown_tag_or_an_empty_folder_is_named(library, cli, tmp_path):
    library([], {"error": "pull model manifest: file does not exist"})
    assert "has no model lama9" in cli("model", "add", "lama9").err
    assert "holds no .safetensors" in cli("model", "add", tmp_path).err


def test_starting_again_loses_nothing(scripted, cli, home):
    cli("start", "--yes")
    (home / "tasks.json").write_text(json.dumps([{"title": "Mine"}]))
    (home / "daybreak.toml").write_text("# mine\n")
    cli("start", "--yes")
    assert "Mine" in (home / "tasks.json").read_text() and (home / "daybreak.toml").read_text() == "# mine\n"


def test_a_terminal_is_asked_for_its_inputs(scripted, tmp_path, home, papers):
    (tmp_path / "my todo.txt").write_text("(A) Renew the passport due:2020-01-01\n")
    ours, theirs = pty.openpty()
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-m", "daybreak", "start"], cwd=tmp_path, **terminal):
        os.write(ours, b"nowhere.txt\nmy todo.txt\n\n\n\n\npapers\n\n\n\nn\n")
        screen = b""
        while b"Install the schedule, so" not in screen:
            screen += os.read(ours, 4096)
    assert b"There is nothing there" in screen and b"Renew the passport" in screen
    assert b"Found 1 open task." in screen and b"Found 1 file to read." in screen
    assert load_settings().documents.folders == [str(papers)]
    assert load_settings().of(PersonalSources).tasks == [str(tmp_path / "my todo.txt")]
    assert "# Files or folders" in (home / "daybreak.toml").read_text()


def test_the_first_edition_is_whole_and_its_briefing_comes_first(scripted, cli, home):
    sample_day.set_out(home, date.today())
    out = cli("start", "--yes").out
    assert out.index("MORNING BRIEFING") < out.index("Inbox: ") < out.index("Digest: ") < out.index("Your page is")
    page = (home / "output/today.html").read_text()
    assert all(words in page for words in ("Harbour Hall", "Night trains", "<code>daybreak serve</code>"))
    assert "Night trains" in next((home / "output").glob("briefing_*")).read_text()
