"""A small round of benchmarks/faults.py."""

import shutil
import subprocess

import pytest

from benchmarks import faults


@pytest.fixture(autouse=True)
def settings(home):
    (home / "daybreak.toml").write_text(faults.SETTINGS)


@pytest.mark.parametrize(
    ("trial", "count"), [(faults.kills, 2), (faults.crowd, 3), (faults.crowd_of_ticks, 3), (faults.model_fails, 2)]
)
def test_nothing_is_lost_or_damaged(home, trial, count):
    assert trial(home, count) == []


@pytest.mark.parametrize(("trial", "count"), [(faults.full_disk, 1), (faults.read_only, 1)])
def test_a_disk_that_takes_nothing_is_named(home, trial, count):
    if not shutil.which("unshare") or subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode:
        pytest.skip("this machine allows no private mount")
    assert trial(home, count) == []
