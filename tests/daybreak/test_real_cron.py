"""Debian's cron runs the installed lines and the example's. It takes up to a minute and a half, and needs root.

The daemon gets a mount namespace of its own with an empty spool, so it neither sees nor changes anyone's crontab.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from memory import interactions
from tests.support.real_ollama import missing

CHECKOUT = Path(__file__).parents[2]
DAEMON = """
set -e
for folder in /var/spool/cron/crontabs /etc/cron.d /run; do mount -t tmpfs -o mode=755 none $folder; done
mount --bind "$SCRATCH/empty" /etc/crontab
crontab "$SCRATCH/example"
"$PYTHON" -m daybreak schedule install
"$PYTHON" -m daybreak schedule install
crontab -l > "$SCRATCH/installed"
"$PYTHON" -m daybreak schedule remove
crontab -l > "$SCRATCH/removed"
# Only the tick's time changes, so that it fires in the same minute as the fixed line.
sed 's|^[*]/5 |* |' "$SCRATCH/installed" | crontab -
exec cron -f
"""
SETTINGS = "timezone = 'UTC'\n[digest]\nfeeds = 'feed.xml'\n[draft]\ntopics = 'Ferries'\n"
FEED = "<rss version='2.0'><channel><title>News</title><item><title>Ferry returns</title></item></channel></rss>"

pytestmark = pytest.mark.skipif(
    not (os.environ.get("CI") or os.environ.get("DAYBREAK_TEST_CRON")), reason="set DAYBREAK_TEST_CRON=1, as root"
)


def furnish(home, settings):
    home.mkdir()
    (home / "daybreak.toml").write_text(settings)
    (home / "feed.xml").write_text(FEED)
    names = ("OLLAMA_BASE_URL", "OLLAMA_BINARY", "LOCAL_ONLY")
    (home / ".env").write_text("".join(f"{name}={os.environ[name]}\n" for name in names))
    return home


def test_real_cron_runs_the_installed_lines_and_the_example(tmp_path, monkeypatch):
    if os.geteuid() or not shutil.which("cron"):
        missing("this needs root and Debian's cron")
    if subprocess.run(["unshare", "--mount", "true"]).returncode:
        pytest.skip("this machine allows no mount namespace, and the test will not use the real crontab")
    # Both of the next minutes would do, but a slot for each would allow two runs.
    slot = datetime.fromtimestamp((time.time() + 15) // 60 * 60 + 60, UTC)
    when, local = f"{slot.minute} {slot.hour} * * *", slot.astimezone()
    schedule = f"[schedule]\nmorning = '{when}'\ndraft = '0 0 29 2 *'"
    ours = furnish(tmp_path / "100% my 'own' \\% home", SETTINGS + schedule)
    theirs = furnish(tmp_path / "example home", SETTINGS)
    checkout = tmp_path / "check out"
    checkout.mkdir()
    (checkout / "agents").symlink_to(CHECKOUT / "agents")
    (checkout / ".venv").symlink_to(sys.prefix)
    example = (CHECKOUT / "crontab.example").read_text().replace("/path/to/daybreak", str(checkout))
    example = re.sub(r"(?m)^\d+(?: +\S+){4}", f"{local.minute} * * * *", example)
    (tmp_path / "example").write_text(example := f"MAILTO=''\nDAYBREAK_HOME={theirs}\n{example}")
    (tmp_path / "empty").touch(mode=0o644)
    monkeypatch.setenv("DAYBREAK_HOME", str(ours))

    def written(home):
        return {path.name.partition("_")[0] for path in home.glob("output/[!.]*_*")}

    environment = os.environ | {"SCRATCH": str(tmp_path), "PYTHON": sys.executable}
    with subprocess.Popen(["unshare", "--mount", "sh", "-c", DAEMON], env=environment) as daemon:
        try:
            while len(written(ours)) < 2 or len(written(theirs)) < 3:
                assert daemon.poll() is None
                assert time.time() < slot.timestamp() + 90, (written(ours), written(theirs))
                time.sleep(1)
            time.sleep(3)  # A second run, were there one, would start now.
        finally:
            daemon.send_signal(signal.SIGTERM)

    assert (written(ours), written(theirs)) == ({"digest", "briefing"}, {"digest", "briefing", "draft"})
    assert [run.agent for run in interactions.recent()] == ["briefing", "digest"]
    assert (tmp_path / "installed").read_text().startswith(example)
    assert (tmp_path / "installed").read_text().count("catch-up") == 3
    assert (tmp_path / "removed").read_text() == example
