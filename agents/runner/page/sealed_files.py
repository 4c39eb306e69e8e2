"""Writes the day's page and the feed, but never over a file that is the user's or another home's."""

import re
import sys
from contextlib import suppress
from html import escape
from pathlib import Path

from memory import outputs
from memory.errors import DaybreakError
from memory.home import home
from tools.files import write_atomic
from tools.outputs import fingerprint, numbered, read_output
from tools.text import printable

PAGE, FEED = "today.html", "editions.atom"
_SEAL = "<!-- Daybreak "
_PLACE_OF_NOTICE = re.compile(r'<main>(?:<aside class="notice" role="alert">.*?</aside>)?', re.DOTALL)


def write_sealed(path: Path, text: str) -> None:
    sealed = _with_seal(text)
    outputs.record(path.resolve(), fingerprint(sealed), outputs.EDITION)
    write_atomic(path, sealed)
    outputs.keep_only(path.resolve(), fingerprint(sealed))


def add_notice(text: str) -> None:
    """Put a notice at the top of the last page, for when no new page can be made."""
    notice = f'<main><aside class="notice" role="alert"><p>{escape(text)}</p></aside>'
    for path in outputs.paths(outputs.EDITION):
        if path.suffix == ".html" and _is_as_this_home_wrote_it(path):
            page = read_output(path).split(_SEAL)[0]
            write_sealed(path, _PLACE_OF_NOTICE.sub(lambda _: notice, page, count=1))


def place_for(usual: Path) -> Path:
    """The path to write the page or feed to: `usual`, or the next numbered one if that file is someone else's."""
    path = next(path for path in numbered(usual) if not path.exists() or _is_as_this_home_wrote_it(path))
    if path != usual and not path.exists():
        note = f"Note: {usual} is not as this home wrote it, so it stays. Daybreak writes {path.name} beside it."
        print(printable(note), file=sys.stderr)
    return path


def _is_as_this_home_wrote_it(path: Path) -> bool:
    """Whether the file matches its record, which outlasts a move, or its seal, which outlasts a loss of agent.db."""
    with suppress(DaybreakError):
        text, known = read_output(path), outputs.fingerprints(path.resolve())
        return fingerprint(text) in {*known, fingerprint(_with_seal(text.rpartition(_SEAL)[0]))}
    return False


def _with_seal(text: str) -> str:
    """The text and a last line with a hash of it and of this home's path."""
    return f"{text.rstrip()}\n{_SEAL}{fingerprint(f'{home()} {text}')[:16]} -->\n"
