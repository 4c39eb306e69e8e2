"""Writes today.html and editions.atom, but never over a file that is the user's or another home's."""

from contextlib import suppress
from pathlib import Path

from agents.runner.console import complain
from agents.runner.page.feed import atom_feed
from agents.runner.page.rendering import render
from memory import outputs
from memory.errors import DaybreakError
from memory.home import home
from tools.files import write_atomic
from tools.outputs import fingerprint, numbered, read_output
from tools.settings import Settings

_SEAL = "<!-- Daybreak "
_UNSEALED = "always replaced"  # What 0.1.0 recorded in place of a fingerprint.


def refresh(settings: Settings) -> None:
    outputs.follow(settings.output_dir)
    page, feed = (_place(settings.output_dir / name) for name in ("today.html", "editions.atom"))
    for path, text in ((page, render(settings, feed_name=feed.name)), (feed, atom_feed(settings, page.name))):
        sealed = _sealed(text)
        outputs.record(path.resolve(), fingerprint(sealed), outputs.EDITION)
        write_atomic(path, sealed)
        outputs.keep_only(path.resolve(), fingerprint(sealed))


def _place(usual: Path) -> Path:
    path = next(path for path in numbered(usual) if not path.exists() or _is_ours(path))
    if path != usual and not path.exists():
        complain(f"Note: {usual} is not as this home wrote it, so it stays. Daybreak writes {path.name} beside it.")
    return path


def _is_ours(path: Path) -> bool:
    """The record outlasts a move of the home, and the seal a loss of agent.db."""
    with suppress(DaybreakError):
        text, known = read_output(path), outputs.fingerprints(path.resolve())
        if _UNSEALED in known and "<title>Daybreak" in text and _SEAL not in text:
            return True
        return fingerprint(text) in {*known, fingerprint(_sealed(text.rpartition(_SEAL)[0]))}
    return False


def _sealed(text: str) -> str:
    """With a last line that holds only for this text, written by this home."""
    return f"{text.rstrip()}\n{_SEAL}{fingerprint(f'{home()} {text}')[:16]} -->\n"
