"""The test command itself, where the small models are not in the cache."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import subprocess, sys
OPEN = "from tools.model.small import catalog, encoder; encoder.load(catalog.RANKER.folder)"

def test_here(): exec(OPEN)
def test_needs_none(): assert True
def test_in_a_child(): subprocess.run([sys.executable, "-c", OPEN], check=True)
def test_fails_by_itself(): assert False
"""
# Stands in for the download, which has tests of its own.
DOWNLOAD = """
from tests.support import small_models
small_models._ensure = lambda download: None if download and not small_models.FETCHED.symlink_to({!r}) else "missing"
"""


@pytest.fixture
def run_tests(tmp_path, monkeypatch):
    def run(*options, tests=TESTS, **settings):
        (tmp_path / "test_some.py").write_text(tests)
        (tmp_path / "cache").mkdir()
        command = [sys.executable, "-m", "pytest", "-q", "-c", "pyproject.toml", "-p", "tests.conftest", *options]
        environment = os.environ | {"CI": "", "DAYBREAK_TEST_CACHE": str(tmp_path / "cache")} | settings
        command += ["-p", "no:cacheprovider", tmp_path / "test_some.py"]
        return subprocess.run(
            command, cwd=Path(__file__).parents[1], env=environment, capture_output=True, text=True
        ).stdout

    return run


def test_offline_only_tests_that_open_a_model_are_skipped(run_tests):
    said = run_tests()
    assert "1 failed, 1 passed, 2 skipped" in said and "The small models can't be had" in said


def test_in_ci_they_fail(run_tests):
    assert "1 failed, 1 passed, 2 errors" in run_tests(CI="true")


def test_nothing_is_downloaded_for_tests_that_open_no_model(run_tests, site):
    assert "1 passed" in run_tests("-k", "needs_none", HF_ENDPOINT=site.url) and not site.requests


def test_online_the_first_test_that_opens_one_is_run_again_with_the_models(run_tests, small_models):
    assert "1 failed, 3 passed" in run_tests(tests=TESTS + DOWNLOAD.format(str(small_models)))
