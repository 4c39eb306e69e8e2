"""Writes a report's file without undoing what the user did to an earlier one."""

import os
import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from memory import outputs
from memory.errors import DaybreakError
from tools.files import read_limited, write_atomic
from tools.text import decode, sha256_of

LARGEST_OUTPUT = 50_000_000
_SETTLED_SECONDS = 3  # Sooner than this, a file could change again and keep its timestamp.
# A checkbox as tools.report.markdown writes it, or as an editor leaves it.
_BOX = re.compile(r"^[ \t]*[-*+] \[(?P<mark>[^\]\n]{0,3})\](?P<rest>.*<!-- (?P<key>\S+) -->).*", re.MULTILINE)
_OWN_BOX = re.compile(r"<!-- (?:(?:more|less|follow|done|mute):[0-9a-f]{12}|\w+:(?:approve|reject)) -->")
# Around a copy that is written among the user's notes, where it may be renamed, edited or pasted into another.
COPY_BEGINS, COPY_ENDS = "<!-- daybreak:begin -->", "<!-- daybreak:end -->"
_COPY = re.compile(f"{COPY_BEGINS}(?:(?!{COPY_BEGINS}).)*?{COPY_ENDS}", re.DOTALL)
_NOTE_SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".text", ".org")
_DATED_NAME = re.compile(r"_\d{8}.*\.(md|txt)$")
_FOOTER = re.compile(r"(?m)(?:Written without a language model|· [\d,]+ tokens?\b.{0,80})\s·\s[\d.]+\ss\*?\s*$")


def write_output(path: Path, text: str, agent: str, keep: Collection[str] = (), add_to: Collection[str] = ()) -> Path:
    """Write an agent's report to `path`, or to the next numbered name if the user has edited that file.

    Returns the path used. Ticked boxes carry over and are no edit. The names in `keep` are passed over, and a file
    named in `add_to` gets the text at its end.
    """
    ticked: frozenset[str] = frozenset()
    for target in (target for target in numbered(path) if target.name not in keep):
        if not target.exists():
            break
        old = read_output(target)
        ticked = _parse_boxes(old).ticked
        if is_as_written(target, old):
            text = f"{old}\n{text}" if target.name in add_to else text
            break
    text = _BOX.sub(lambda box: f"- [x]{box['rest']}" if box["key"] in ticked else box[0], text)
    # Recorded first: were the run killed in between, its file must not pass for the user's edit.
    outputs.record(target.resolve(), fingerprint(text), agent)
    write_atomic(target, text)
    return target


def is_as_written(path: Path, text: str) -> bool:
    """Whether `text` is what Daybreak wrote to this file, apart from ticked boxes."""
    return fingerprint(text) in outputs.fingerprints(path.resolve())


def numbered(path: Path) -> Iterator[Path]:
    """The path, and then without end its numbered forms: NAME_2, NAME_3 and so on."""
    return (path.with_stem(f"{path.stem}_{number}") if number > 1 else path for number in count(1))


def read_ticks(path: Path) -> set[str]:
    """The keys of the file's ticked boxes. A file that is gone has none."""
    return set(_current_boxes(path).ticked)


def read_boxes(path: Path) -> dict[str, bool]:
    """The key of each box in the file, and whether it is ticked. A file that is gone has none."""
    boxes = _current_boxes(path)
    return {key: key in boxes.ticked for key in boxes.keys}


class _Boxes(NamedTuple):
    keys: tuple[str, ...] = ()
    ticked: frozenset[str] = frozenset()


def _current_boxes(path: Path) -> _Boxes:
    """The file's boxes, parsed again only if it has changed: a server asks for every page."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return _Boxes()
    if time.time() - max(status.st_ctime, status.st_mtime) < _SETTLED_SECONDS:
        return _parse_boxes(read_output(path))
    return _cached_boxes(path, status.st_ctime_ns, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1024)
def _cached_boxes(path: Path, *cache_key: int) -> _Boxes:
    return _parse_boxes(read_output(path))


def _parse_boxes(text: str) -> _Boxes:
    found = list(_BOX.finditer(text))
    ticked = frozenset(box["key"] for box in found if box["mark"].strip() not in ("", "-"))
    return _Boxes(tuple(box["key"] for box in found), ticked)


def written_files(agent: str) -> list[Path]:
    """The agent's files that still exist, oldest first."""
    return [path for path in outputs.paths(agent) if os.path.isfile(path)]  # noqa: PTH113 (half the time)


def is_own_output(path: Path) -> bool:
    """Whether Daybreak wrote this file, by its record or, if it was moved or forgotten, by its name and footer."""
    with suppress(UnicodeEncodeError):  # No name that Daybreak gives is invalid Unicode.
        if outputs.fingerprints(path.resolve()):
            return True
    with suppress(DaybreakError):
        return bool(_DATED_NAME.search(path.name) and _FOOTER.search(read_output(path)))
    return False


def without_own_lines(text: str) -> str:
    """The text with Daybreak's boxes and marked copies blanked out. Empty if it is a whole report."""
    if _FOOTER.search(text) and outputs.is_recorded(fingerprint(text)):
        return ""
    if "<!--" not in text:
        return text
    text = _COPY.sub(lambda copy: "\n" * copy[0].count("\n"), text)
    return "\n".join("" if _OWN_BOX.search(line) else line for line in text.split("\n"))


def without_own_text(path: Path, data: bytes) -> bytes:
    """A note's bytes without Daybreak's copies in it. A report under its own name stays whole: the user named it."""
    if path.suffix.lower() not in _NOTE_SUFFIXES:
        return data
    text = decode(data)
    kept = without_own_lines(text)
    return data if kept == text or is_own_output(path) else kept.encode(errors="replace")


def read_output(path: Path) -> str:
    return decode(read_limited(path, LARGEST_OUTPUT))


def fingerprint(text: str) -> str:
    """A hash of the text that ignores ticks, and the line endings and trailing spaces that editors change."""
    unticked = _BOX.sub(lambda box: "- [ ]" + box.string[box.start("rest") : box.end()], text)
    return sha256_of("\n".join(map(str.rstrip, unticked.strip().splitlines())))
