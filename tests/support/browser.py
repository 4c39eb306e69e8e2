"""A real browser."""

import shutil
from contextlib import contextmanager

from tests.support.real_ollama import missing


@contextmanager
def chromium():
    """Playwright keeps an event loop running meanwhile, so a module of tests may share one, but no more."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or missing("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
