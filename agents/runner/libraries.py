"""Whether the installed libraries are those that this code needs. `git pull` brings the code alone."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

from memory.errors import DaybreakError, UsageError
from memory.home import home, last_install
from memory.interactions import Interaction

OUTDATED = "Daybreak's libraries are out of date."
"""The start of each message on this fault, by which its runs are known in the log."""
OUTDATED_IN_A_PUSH = f"{OUTDATED} Run `./run catch-up` in its folder, or the command that today.html names."
ROOT = Path(__file__).resolve().parents[2]
MOST_NAMED = 3


def lacking() -> list[str]:
    """The dependencies in pyproject.toml that are missing or too old. A wheel has no such file, and brings its own."""
    if not (ROOT / "pyproject.toml").exists():
        return []
    required = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    # One with a marker is for some systems only, and does not match.
    matches = filter(None, (re.fullmatch(r"([\w.-]+)(?:\[.*\])? *(?:[>~=]= *([\d.]+))?[^;]*", one) for one in required))
    installed = _installed()
    return [match[1] for match in matches if installed.get(_key(match[1]), []) < _numbers(match[2] or "0")]


def advice(command: str) -> str:
    """What to run so that `command` follows the install, and what is lacking. Empty while nothing is."""
    names = lacking()
    more = f" and {len(names) - MOST_NAMED} more" if names[MOST_NAMED:] else ""
    return f"{_what_to_run(command)} Missing or too old: {', '.join(names[:MOST_NAMED])}{more}." if names else ""


def as_library_fault(error: BaseException, command: str) -> DaybreakError | None:
    """The error with what to run, if a library may have caused it. One that is too old can fail in any way."""
    if not isinstance(error, Exception) or isinstance(error, UsageError) or str(error).startswith(OUTDATED):
        return None
    said = advice(command)
    if not said and isinstance(error, ImportError) and not (ROOT / (error.name or "").partition(".")[0]).is_dir():
        said = _what_to_run(command)
    cause = error if isinstance(error, DaybreakError) else f"{type(error).__name__}: {error}"
    return DaybreakError(f"{said} ({cause})") if said else None


def were_lacking_in(run: Interaction) -> bool:
    return any(text.startswith(OUTDATED) for text in (run.output, *run.warnings))


def were_mended_since(run: Interaction) -> bool:
    """Whether the run lacked libraries, and they have been installed since."""
    return were_lacking_in(run) and bool(run.started and run.started.timestamp() < last_install()) and not lacking()


def _what_to_run(command: str) -> str:
    quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
    if not (ROOT / "pyproject.toml").exists():
        return f"{OUTDATED} Install Daybreak again, and then run `daybreak {command}`."
    if _run_script_would_install():
        which_home = "" if home() == Path.home() / "Mornings" else f"DAYBREAK_HOME={shlex.quote(str(home()))} "
        return f"{OUTDATED} Run `{which_home}{quoted([str(ROOT / 'run'), *command.split()])}`."
    pip, uv = [sys.executable, "-m", "pip", "install"], ["uv", "pip", "install", "--python", sys.executable]
    install = quoted([*(pip if "pip" in _installed() else uv), "-e", str(ROOT)])
    return f"{OUTDATED} Run `{install}`, and then `daybreak {command}`."


def _run_script_would_install() -> bool:
    """`./run` keeps the clone's .venv, and installs when the requirements have changed since its last install."""
    if os.name != "posix" or Path(sys.prefix).resolve() != (ROOT / ".venv").resolve():
        return False
    note = ROOT / ".venv" / "requirements.txt.done"
    return not note.exists() or note.stat().st_mtime < (ROOT / "requirements.txt").stat().st_mtime


def _installed() -> dict[str, list[int]]:
    """Each library's version, from the name of its metadata folder. importlib.metadata would add 70 ms to a run."""
    found = (path.stem.partition("-") for folder in reversed(sys.path) for path in Path(folder).glob("*.*-info"))
    return {_key(name): _numbers(version) if version else [sys.maxsize] for name, _, version in found}


def _key(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name.lower())


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", f"{version}.0.0")[:3]]
