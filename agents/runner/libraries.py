"""Checks that the installed libraries are those that this code needs, since `git pull` brings the code alone."""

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
MOST_LIBRARIES_NAMED = 3


def lacking_libraries() -> list[str]:
    """The dependencies in pyproject.toml that are missing or too old. In a wheel, none."""
    if not (ROOT / "pyproject.toml").exists():
        return []
    required = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    # One with a marker is for some systems only, and does not match.
    matches = filter(
        None, (re.fullmatch(r"([\w.-]+)(?:\[.*\])? *(?:[>~=]= *([\d.]+))?[^;]*", line) for line in required)
    )
    installed = _installed_versions()
    return [
        match[1]
        for match in matches
        if installed.get(_normalised_name(match[1]), []) < _version_numbers(match[2] or "0")
    ]


def advice(command: str) -> str:
    """A message on how to install the lacking libraries and then run `command`. Empty if none is lacking."""
    names = lacking_libraries()
    more = f" and {len(names) - MOST_LIBRARIES_NAMED} more" if names[MOST_LIBRARIES_NAMED:] else ""
    return (
        f"{_install_instruction(command)} Missing or too old: {', '.join(names[:MOST_LIBRARIES_NAMED])}{more}."
        if names
        else ""
    )


def as_library_fault(error: BaseException, command: str) -> DaybreakError | None:
    """The error with advice on installing, if a library may have caused it. Otherwise None.

    A library that is too old can fail in any way, so any error counts while one is lacking.
    """
    if not isinstance(error, Exception) or isinstance(error, UsageError) or str(error).startswith(OUTDATED):
        return None
    instruction = advice(command)
    if (
        not instruction
        and isinstance(error, ImportError)
        and not (ROOT / (error.name or "").partition(".")[0]).is_dir()
    ):
        instruction = _install_instruction(command)
    cause = error if isinstance(error, DaybreakError) else f"{type(error).__name__}: {error}"
    return DaybreakError(f"{instruction} ({cause})") if instruction else None


def were_lacking_in(run: Interaction) -> bool:
    """Whether that run failed or warned because libraries were missing or too old."""
    return any(text.startswith(OUTDATED) for text in (run.output, *run.warnings))


def were_mended_since(run: Interaction) -> bool:
    """Whether the run lacked libraries, and they have been installed since."""
    return (
        were_lacking_in(run)
        and bool(run.started and run.started.timestamp() < last_install())
        and not lacking_libraries()
    )


def _install_instruction(command: str) -> str:
    """A sentence that says how to install the libraries in this kind of install, and then run `command`."""
    quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
    if not (ROOT / "pyproject.toml").exists():
        return f"{OUTDATED} Install Daybreak again, and then run `daybreak {command}`."
    if _run_script_would_install():
        which_home = "" if home() == Path.home() / "Mornings" else f"DAYBREAK_HOME={shlex.quote(str(home()))} "
        return f"{OUTDATED} Run `{which_home}{quoted([str(ROOT / 'run'), *command.split()])}`."
    pip, uv = [sys.executable, "-m", "pip", "install"], ["uv", "pip", "install", "--python", sys.executable]
    install = quoted([*(pip if "pip" in _installed_versions() else uv), "-e", str(ROOT)])
    return f"{OUTDATED} Run `{install}`, and then `daybreak {command}`."


def _run_script_would_install() -> bool:
    """Whether this Python is the clone's .venv, and `./run` would find its requirements changed."""
    if os.name != "posix" or Path(sys.prefix).resolve() != (ROOT / ".venv").resolve():
        return False
    note = ROOT / ".venv" / "requirements.txt.done"
    return not note.exists() or note.stat().st_mtime < (ROOT / "requirements.txt").stat().st_mtime


def _installed_versions() -> dict[str, list[int]]:
    """Each library's version, from the name of its metadata folder. importlib.metadata would add 70 ms to a run."""
    found = (path.stem.partition("-") for folder in reversed(sys.path) for path in Path(folder).glob("*.*-info"))
    return {
        _normalised_name(name): _version_numbers(version) if version else [sys.maxsize] for name, _, version in found
    }


def _normalised_name(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name.lower())


def _version_numbers(version: str) -> list[int]:
    """The first three numbers of a version, filled up with zeros."""
    return [int(number) for number in re.findall(r"\d+", f"{version}.0.0")[:3]]
