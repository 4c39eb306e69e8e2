import os
import plistlib
import shutil
import subprocess
import sys
from types import SimpleNamespace
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from agents.runner.catalog import load_settings
from daybreak.commands import schedule
from daybreak.schedulers import Cron, Launchd, Systemd, Windows, catch_up_command, job_name, reader_job, tick_job
from memory import database
from tests.support.mail import wait_for_port
from tests.support.routine import set_schedule

THEIRS = b"# caf\xe9 \r\n\nMAILTO = ''\n  5  4 * * *\tbackup  # daybreak\n\n\n"
ODD = "my 100% 'odd' \\% $HOME \"home\" & <co>"


@pytest.fixture
def crontab(tmp_path, monkeypatch):
    """A `crontab` program that keeps its table in a file, in place of the developer's own."""
    table, program = tmp_path / "table", tmp_path / "bin" / "crontab"
    program.parent.mkdir()
    program.write_text(
        f'#!/bin/sh\n[ "$1" = - ] && exec cat > {table}\n[ -e {table} ] && exec cat {table}\n'
        'echo "${REFUSAL:-no crontab for you}" >&2; exit 1\n'
    )
    program.chmod(0o700)
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    return table


@pytest.fixture
def odd_home(tmp_path, monkeypatch):
    monkeypatch.setenv("DAYBREAK_HOME", str(tmp_path / ODD))


def test_install_and_remove_leave_other_lines_byte_for_byte(home, cli, crontab):
    crontab.write_bytes(THEIRS)
    set_schedule(home, morning="0 7 * * *")
    cli("schedule", "install")
    crontab.write_bytes(crontab.read_bytes() + b"@reboot later\n")
    set_schedule(home, morning="@daily", draft="0 10 * * 2,4", market="0 18 L * *")
    assert cli("schedule", "install").code == 0
    ours = crontab.read_bytes().removeprefix(THEIRS).removesuffix(b"@reboot later\n").decode().splitlines()
    assert [line.split(" /")[0] for line in ours] == ["0 0 * * *", "0 10 * * 2,4", "*/5 * * * *"]
    assert ours[0] in cli("schedule", "show").out
    cli("schedule", "remove")
    assert crontab.read_bytes() == THEIRS + b"@reboot later\n"


@given(st.lists(st.binary(max_size=20)))
def test_any_crontab_survives_a_round_trip(lines):
    theirs = b"".join(line + b"\n" for line in lines)
    installed = Cron().with_our_lines(theirs, Cron().our_lines(tick_job({"morning": "0 8 * * *"})), job_name())
    assert installed.startswith(theirs)
    assert Cron().with_our_lines(installed, [], job_name()) == theirs


def test_an_empty_home_gets_a_morning_at_eight_and_no_false_misses(home, cli, crontab):
    (home / "daybreak.toml").write_text("# mine\n[briefing]\nweather = ''\n")
    assert cli("schedule", "install").code == 0
    assert load_settings().schedule == {"morning": "0 8 * * *"}
    assert (home / "daybreak.toml").read_text().startswith("# mine\n")
    assert cli("status", "--json").json["problems"] == []


def test_two_homes_keep_their_own_lines(cli, crontab, tmp_path, monkeypatch):
    cli("schedule", "install")
    first = crontab.read_bytes()
    monkeypatch.setenv("DAYBREAK_HOME", str(tmp_path / "work"))
    cli("schedule", "install"), cli("schedule", "remove")
    assert crontab.read_bytes() == first


def test_a_crontab_that_cannot_be_read_is_not_overwritten(cli, crontab, monkeypatch):
    monkeypatch.setenv("REFUSAL", "You are not allowed to use this program")
    result = cli("schedule", "install")
    assert (result.code, crontab.exists()) == (1, False)
    assert "not allowed" in result.err


def test_wrong_times_and_impossible_paths_install_nothing(home, cli, crontab, monkeypatch):
    set_schedule(home, morning="8:00")
    assert cli("schedule", "install").code == 2
    monkeypatch.setenv("DAYBREAK_HOME", str(home / "two\nlines"))
    assert "control characters" in cli("schedule", "install").err
    assert not crontab.exists()


def test_settings_that_cron_will_not_see_are_named(cli, crontab, monkeypatch):
    monkeypatch.setenv("NOTIFY_URLS", "ntfy://secret-topic")
    result = cli("schedule", "install")
    assert "NOTIFY_URLS" in result.err
    assert "secret-topic" not in result.out + result.err + crontab.read_text()


def test_a_shell_reads_back_the_paths_of_a_cron_line(odd_home):
    [line] = Cron().our_lines(tick_job({}))
    command = line.split(" ", 5)[5].replace(" >/dev/null", "")
    assert "%" not in command.replace("\\%", "")
    words = subprocess.check_output(["sh", "-c", "printf '%s\\n' " + command.replace("\\%", "%")], text=True)
    assert words.splitlines() == catch_up_command()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_units(odd_home, tmp_path):
    for path, text in Systemd().units(tick_job({})).items():
        (tmp_path / path.name).write_text(text)
    units = [tmp_path / f"{job_name()}.{kind}" for kind in ("service", "timer")]
    checked = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert checked.returncode == 0
    assert job_name() not in checked.stderr


def test_launchd_and_windows_get_the_same_tick(odd_home):
    assert plistlib.loads(Launchd().property_list(tick_job({})).encode())["ProgramArguments"] == catch_up_command()
    task = ElementTree.fromstring(Windows().task_xml(tick_job({})).encode("utf-16"))
    assert task.findtext(".//{*}Arguments") == subprocess.list2cmdline(catch_up_command()[1:])
    assert task.findtext(".//{*}DisallowStartIfOnBatteries") == "false"


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a machine without schtasks")
def test_a_missing_scheduler_is_named(cli):
    result = cli("schedule", "install", "--system", "windows")
    assert result.code == 1
    assert "no `schtasks` program" in result.err


def test_the_schedule_follows_a_moved_home_and_not_a_copy(home, cli, crontab, monkeypatch):
    cli("schedule", "install")
    database.close()
    installed = crontab.read_text()
    monkeypatch.setenv("DAYBREAK_HOME", str(shutil.copytree(home, home.with_name("copy"))))
    assert (cli("status").err, crontab.read_text()) == ("", installed)

    moved = home.rename(home.with_name("moved"))
    tick = subprocess.run(
        [sys.executable, "-m", "daybreak", "catch-up", "--home", home],
        env=os.environ | {"DAYBREAK_HOME": str(home)},
        capture_output=True,
    )
    assert (tick.returncode, b"no home" in tick.stderr, home.exists()) == (2, True, False)
    monkeypatch.setenv("DAYBREAK_HOME", str(moved))
    assert "has moved" in cli("status").err
    assert crontab.read_text().splitlines() == Cron().our_lines(tick_job({"morning": "0 8 * * *"}))
    assert cli("schedule", "remove").err == crontab.read_text() == ""


@pytest.fixture
def macos(crontab, tmp_path, monkeypatch):
    """Its `launchctl` refuses the first `bootstrap` after a loaded job's `bootout`. Gives the folder of the jobs."""
    program = tmp_path / "bin" / "launchctl"
    program.write_text(
        f"#!/bin/sh\ncd {tmp_path}\n"
        '[ "$1" = bootout ] && exec mv loaded leaving\n[ -e leaving ] && rm leaving && exit 5\ntouch loaded\n'
    )
    program.chmod(0o700)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(schedule, "sys", SimpleNamespace(**vars(sys) | {"platform": "darwin"}))
    return tmp_path / "Library" / "LaunchAgents"


def test_macos_gets_launchd_and_can_install_again(cli, macos, crontab):
    assert ["with launchd" in cli("schedule", "install").out for _ in range(2)] == [True, True]
    assert len(list(macos.iterdir())) == 1 and not crontab.exists()


def test_macos_still_finds_an_install_in_cron(home, cli, macos, crontab):
    cli("schedule", "install", "--system", "cron")
    set_schedule(home, morning="0 6 * * *")
    cli("schedule", "install")
    assert crontab.read_text().startswith("0 6") and not macos.exists()
    assert "Installed with cron" in cli("schedule", "show").out
    assert (cli("schedule", "remove").out, crontab.read_text()) == ("Removed from cron.\n", "")
    cli("schedule", "install", "--system", "cron"), cli("schedule", "install", "--system", "launchd")
    assert crontab.read_text() == ""


def test_servers_on_the_local_network_are_named_under_launchd(home, cli, macos, monkeypatch):
    assert "Local Network" not in cli("schedule", "install").err
    monkeypatch.setenv("OLLAMA_BASE_URL", "192.168.1.20:11434")
    (home / ".env").write_text("NOTIFY_URLS=ntfy://secret-topic,gotify://push.lan/secret\nSEARXNG_URL=http://[fd00::5]")
    calendars = ["caldavs://ada@nas.local", "https://calendar.example.org/secret", "http://localhost:5232/a"]
    set_schedule(home, f'[briefing]\ncalendars = {calendars}\n[mail]\naccounts = ["imaps://ada@mailbox"]')
    warned = cli("schedule", "install").err
    assert "reaching 192.168.1.20, fd00::5, mailbox, nas.local, push.lan, even" in warned and "secret" not in warned
    assert plistlib.loads(next(macos.iterdir()).read_bytes())["ProcessType"] == "Interactive"


@pytest.mark.parametrize("name", ["IMAP_PASSWORD", "CALDAV_TOKEN_COMMAND", "TODOIST_API_TOKEN", "DAYBREAK_CACHE"])
def test_a_login_that_only_the_shell_has_is_named(cli, crontab, monkeypatch, name):
    monkeypatch.setenv(name, "only-here")
    assert name in cli("schedule", "install").err


@pytest.mark.parametrize(("subsystem", "is_wrapped"), [(2, False), (3, True)])
def test_windows_gets_no_console_from_a_pythonw_that_has_one(tmp_path, monkeypatch, subsystem, is_wrapped):
    header = b"PE\0\0".ljust(92, b"\0") + bytes([subsystem, 0])
    (tmp_path / "pythonw.exe").write_bytes(b"MZ".ljust(60, b"\0") + bytes([64, 0, 0, 0]) + header)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python.exe"))
    task = ElementTree.fromstring(Windows().task_xml(tick_job({})).encode("utf-16"))
    assert task.findtext(".//{*}Command") == f"{sys.base_prefix if is_wrapped else tmp_path}/pythonw.exe"
    assert ("CREATE_NO_WINDOW" in task.findtext(".//{*}Arguments")) == is_wrapped


def test_inputs_that_macos_guards_are_named(home, cli, macos, tmp_path):
    assert "Full Disk Access" not in cli("schedule", "install").err
    (tmp_path / "Documents" / "vault").mkdir(parents=True)
    set_schedule(home, "[briefing]\ntasks = '~/Documents/vault'", morning="@daily")
    assert f"reading {tmp_path / 'Documents' / 'vault'}. Move" in cli("schedule", "install").err


def test_the_schedule_keeps_one_reader_running_until_it_is_removed(home, cli, crontab):
    link = cli("schedule", "install", "--reader").out.partition("to yourself: ")[2].split()[0]
    cli("schedule", "install")
    [line] = [line for line in crontab.read_text().splitlines() if line.endswith("-reader")]
    with subprocess.Popen(["sh", "-c", line.split(" ", 5)[5]]) as reader:
        try:
            wait_for_port(urlsplit(link).port, reader)
            assert requests.get(link, timeout=60, proxies={"http": ""}).ok
            assert subprocess.run(reader_job().command, capture_output=True, check=True, timeout=60).stderr == b""
            assert link in cli("serve").out
        finally:
            cli("schedule", "remove")
        assert (reader.wait(60), crontab.read_text()) == (0, "")
