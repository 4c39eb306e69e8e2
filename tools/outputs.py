"""Writes a report's file without undoing what the user did to an earlier one."""

import hashlib
import re
from itertools import count
from pathlib import Path

from memory import outputs
from tools.files import read_limited, write_atomic
from tools.text import decode

LARGEST_OUTPUT = 50_000_000
# A checkbox as tools.report.markdown writes it, or as an editor leaves it.
_BOX = re.compile(r"^[ \t]*[-*+] \[(?P<mark>[^\]\n]{0,3})\](?P<rest>.*<!-- (?P<key>\S+) -->).*", re.MULTILINE)


def write_output(path: Path, text: str, agent: str) -> Path:
    """Replace `path` if the user did no more than tick it; else take the next free name. Ticks carry over."""
    ticked: set[str] = set()
    for number in count(1):
        target = path if number == 1 else path.with_stem(f"{path.stem}_{number}")
        if not target.exists():
            break
        old = _read(target)
        ticked = _ticks(old)
        if _fingerprint(old) in outputs.fingerprints(target.resolve()):
            break
    text = _BOX.sub(lambda box: f"- [x]{box['rest']}" if box["key"] in ticked else box[0], text)
    # Recorded first: were the run killed in between, its file must not pass for the user's edit.
    outputs.record(target.resolve(), _fingerprint(text), agent)
    write_atomic(target, text)
    return target


def read_ticks(path: Path) -> set[str]:
    """The keys of the ticked boxes. A file that is gone has none."""
    return _ticks(_read(path)) if path.is_file() else set()


def written_files(agent: str) -> list[Path]:
    """The agent's files that still exist, oldest first."""
    return [path for path in outputs.paths(agent) if path.is_file()]


def is_own_output(path: Path) -> bool:
    return bool(outputs.fingerprints(path.resolve()))


def _read(path: Path) -> str:
    return decode(read_limited(path, LARGEST_OUTPUT))


def _ticks(text: str) -> set[str]:
    return {box["key"] for box in _BOX.finditer(text) if box["mark"].strip() not in ("", "-")}


def _fingerprint(text: str) -> str:
    """Blind to ticks, and to the line endings and trailing spaces that editors change unasked."""
    unticked = _BOX.sub(lambda box: "- [ ]" + box.string[box.start("rest") : box.end()], text)
    return hashlib.sha256(
        "\n".join(map(str.rstrip, unticked.strip().splitlines())).encode(errors="replace")
    ).hexdigest()
