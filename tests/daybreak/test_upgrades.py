"""After `git pull` alone: new code, in a Python whose libraries are those of before."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from agents.runner import libraries
from tests.support.routine import MailServer, add_agent, daily, set_feed, set_schedule

INSTALLED = Path(sysconfig.get_path("purelib"))
ADVICE = "libraries are out of date. Run `"


class Clone:
    """A copy of the code, with links to the real libraries that a test can take away."""

    def __init__(self, folder):
        self.code, self.libraries = folder / "clone", folder / "site-packages"
        for package in ("daybreak", "agents", "tools", "memory"):
            shutil.copytree(libraries.ROOT / package, self.code / package)
        for file in ("pyproject.toml", ".env.example"):
            shutil.copy(libraries.ROOT / file, self.code)
        self.libraries.mkdir()
        self.install()

    def install(self):
        for path in INSTALLED.iterdir():
            if not (self.libraries / path.name).exists():
                (self.libraries / path.name).symlink_to(path)

    def remove(self, name):
        for path in [*self.libraries.glob(name), *self.libraries.glob(f"{name}-*")]:
            path.unlink()

    def add_first_line(self, file, line):
        path = self.code / file
        path.write_text(f"{line}\n{path.read_text()}")

    def run(self, first, *args):
        start = [str(self.code / "agents" / first)] if first.endswith(".py") else ["-P", "-m", "daybreak", first]
        return subprocess.run([sys.executable, "-S", *start, *args], input="", capture_output=True, text=True)


@pytest.fixture
def clone(tmp_path, monkeypatch, home, site):
    clone = Clone(tmp_path)
    monkeypatch.setenv("PYTHONPATH", f"{clone.code}:{clone.libraries}")
    monkeypatch.setenv("NOTIFY_URLS", site.url.replace("http", "json") + "/push")
    site.add("/push", "")
    set_feed(home, "Harbour bridge reopens")
    set_schedule(home, '[digest]\nfeeds = ["feed.xml"]', digest=daily(minutes=10))
    return clone


def pushes(site):
    return [visit.json["message"] for visit in site.requests]


def page(home):
    return (home / "output" / "today.html").read_text()


@pytest.mark.parametrize("command", [["catch-up", "--no-model"], ["research_digest.py"]])
def test_a_missing_library_is_told_every_way_once_and_then_caught_up(clone, home, site, monkeypatch, command):
    clone.remove("rapidfuzz")
    clone.add_first_line("agents/digest/gather.py", "import rapidfuzz")
    with MailServer() as server:
        monkeypatch.setenv("NOTIFY_URLS", f"{site.url.replace('http', 'json')}/push {server.url}")
        failed = clone.run(*command)
        assert failed.returncode == 1 and "Traceback" not in failed.stderr
        told = [failed.stderr, " ".join(clone.run("status").stdout.split()), *pushes(site)]
        assert all(ADVICE in text for text in told) and "rapidfuzz" in page(home)
        assert "rapidfuzz" in server.mails[0].get_body(["html"]).get_content()
        assert clone.run("catch-up").stderr == "" and len(pushes(site)) == 1
        clone.install()
        assert clone.run("catch-up", "--no-model").returncode == 0
    assert "Harbour bridge" in page(home) and "out of date" not in page(home) and "1 new story" in pushes(site)[1]


def test_a_run_that_can_do_without_an_old_library_is_written_and_says_so(clone, home, site):
    clone.remove("imapclient")
    (clone.libraries / "imapclient-3.0.1.dist-info").mkdir()
    result = clone.run("catch-up", "--no-model")
    assert result.returncode == 3 and "too old: imapclient" in Path(result.stdout.strip()).read_text()
    assert "1 new story" in pushes(site)[0] and ADVICE in pushes(site)[0]
    (clone.libraries / "imapclient-3.0.1.dist-info").rmdir()
    clone.install()
    assert [bool(clone.run("catch-up", "--no-model").stdout) for _ in range(2)] == [True, False]
    assert "out of date" not in page(home)


def test_a_library_that_is_missed_in_mid_run(clone, home):
    clone.remove("rapidfuzz")
    add_agent(home, "journal", "import rapidfuzz")
    result = clone.run("run", "journal")
    assert result.returncode == 1 and ADVICE in result.stderr and "daybreak run journal" in result.stderr


@pytest.mark.parametrize("command", ["catch-up", "research_digest.py"])
def test_a_library_that_the_runner_needs(clone, home, site, cli, command):
    cli("briefing", "--no-model")
    site.requests.clear()
    clone.remove("typer")
    first, second = clone.run(command), clone.run(command)
    assert (first.returncode, second.returncode) == (1, 1) and ADVICE in first.stderr
    assert bool(second.stderr) == (command != "catch-up")
    assert ADVICE in page(home) and len(pushes(site)) == 1 and ADVICE in clone.run("status").stderr
    clone.install()
    assert clone.run("catch-up", "--no-model").returncode == 0 and "Harbour bridge" in page(home)


@pytest.mark.parametrize(
    ("command", "file"),
    [("catch-up", "gather.py"), ("research_digest.py", "report.py"), ("catch-up", "declaration.py")],
)
def test_any_crash_while_loading_is_a_failed_run(clone, home, site, cli, command, file):
    cli("briefing", "--no-model")
    site.requests.clear()
    clone.add_first_line(f"agents/digest/{file}", "<<<<<<< HEAD")
    assert clone.run(command).returncode == 1
    assert "SyntaxError" in page(home) and "out of date" not in page(home)
    assert len(pushes(site)) == 1 and "failed" in pushes(site)[0]


def test_the_run_script_is_named_where_it_would_install(tmp_path, monkeypatch, home):
    (tmp_path / "pyproject.toml").write_text("[project]\ndependencies = ['pytest>=1', 'absent', 'other; os_name']")
    (tmp_path / "requirements.txt").touch()
    (tmp_path / ".venv").mkdir()
    monkeypatch.setattr(libraries, "ROOT", tmp_path)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / ".venv"))
    assert libraries.advice("digest").endswith(
        f"`DAYBREAK_HOME={home} {tmp_path}/run digest`. Missing or too old: absent."
    )
    (tmp_path / ".venv" / "requirements.txt.done").touch()
    assert " install " in libraries.advice("digest")


def test_without_any_library_it_still_says_what_to_run(clone):
    shutil.rmtree(clone.libraries)
    assert all(ADVICE in clone.run(command).stderr for command in ("catch-up", "morning_briefing.py"))
