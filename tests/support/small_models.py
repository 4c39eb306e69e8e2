"""A pytest plugin that fetches the small models when a test first opens one, or skips the tests that do.

Until they are fetched, DAYBREAK_CACHE names stand-ins, whose config.json is a named pipe. That shows who opens one,
in whichever process, so no test needs a mark.
"""

import os
import tempfile
import threading
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from daybreak.setup.small_models import ensure_small_models
from memory.errors import DaybreakError
from tests.support.real_ollama import CACHE, missing
from tools.model.small.catalog import SMALL_MODELS

FETCHED = CACHE / "small"


class Supply:
    def __init__(self):
        self.folder, self.fault, self.opened = FETCHED, None, threading.Event()
        if _ensure(download=False):
            self._stand_ins = tempfile.TemporaryDirectory(prefix="daybreak-stand-ins-")
            self.folder = Path(self._stand_ins.name)
            for name in _folder_names():
                (self.folder / name).mkdir()
                os.mkfifo(pipe := self.folder / name / "config.json")
                threading.Thread(target=self._watch, args=[pipe], daemon=True).start()

    def fetch(self):
        """Whether the real models are there. The download is tried once."""
        if self.folder != FETCHED and not self.fault:
            if error := _ensure(download=True):
                self.fault = f"The small models can't be had: {error}"
            else:
                self.folder = FETCHED
        return self.folder == FETCHED

    def _watch(self, pipe):
        while pipe.exists():
            with os.fdopen(os.open(pipe, os.O_WRONLY), "wb"):  # Waits for a reader, who then finds it empty.
                self.opened.set()


SUPPLY = pytest.StashKey[Supply]()


def _folder_names():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DAYBREAK_CACHE", str(FETCHED))  # So that the developer's own .env is not read.
        return [model.folder.name for model in SMALL_MODELS]


def _ensure(download):
    """Does as `daybreak start` does, and returns its error."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DAYBREAK_HOME", str(CACHE / "home"))
        patch.setenv("DAYBREAK_CACHE", str(FETCHED))
        patch.setenv("LOCAL_ONLY", "0" if download else "1")
        try:
            return ensure_small_models()
        except DaybreakError as error:
            return error


def pytest_sessionstart(session):
    session.config.stash[SUPPLY] = Supply()


def pytest_runtest_protocol(item, nextitem):
    supply = item.config.stash[SUPPLY]
    if supply.folder == FETCHED:
        return None
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    supply.opened.clear()
    reports = runtestprotocol(item, log=False, nextitem=nextitem)
    if supply.opened.is_set() and supply.fetch():
        reports = runtestprotocol(item, log=False, nextitem=nextitem)
    elif supply.opened.is_set():
        setup, *_, teardown = reports
        skipped = "skipped", (str(item.path), 1, supply.fault)  # With one line number, a file's skips are summed.
        setup.outcome, setup.longrepr = ("failed", supply.fault) if os.environ.get("CI") else skipped
        reports = [setup, teardown]
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True


@pytest.fixture(scope="session")
def small_models(pytestconfig):
    """The folder with the real small models, for a fixture that outlives a test, or a test that reads the files."""
    supply = pytestconfig.stash[SUPPLY]
    if not supply.fetch():
        missing(supply.fault)
    return supply.folder


@pytest.fixture
def no_small_models(monkeypatch, tmp_path):
    monkeypatch.setenv("DAYBREAK_CACHE", str(tmp_path / "empty-cache"))
