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

OUTDATED = "Daybreak's libraries are out of date."  # By this start, the log tells which runs met the fault.
OUTDATED_IN_A_PUSH = f"{OUTDATED} Run `./run catch-up` in its folder, or the command that today.html names."
ROOT = Path(__file__).resolve().parents[2]
MOST_LIBRARIES_NAMED = 3


def lacking_libraries() -> list[str]:
    """The dependencies in pyproject.toml that are missing or too old. In a wheel, none."""
    if not (ROOT / "pyproject.toml").exists():
        return []
    required = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    # One with a marker is for some systems only, and does not match.
    matches = (re.fullmatch(r"([\w.-]+)(?:\[.*\])? *(?:[>~=]= *([\d.]+))?[^;]*", line) for line in required)
    least = {match[1]: _version_numbers(match[2] or "0") for match in matches if match}
    installed = _installed_versions()
    return [name for name, version in least.items() if installed.get(_normalised_name(name), []) < version]


def advice(command: str) -> str:
    """A message on how to install the lacking libraries and then run `command`. Empty if none is lacking."""
    if not (names := lacking_libraries()):
        return ""
    more = f" and {len(names) - MOST_LIBRARIES_NAMED} more" if names[MOST_LIBRARIES_NAMED:] else ""
    return f"{_install_instruction(command)} Missing or too old: {', '.join(names[:MOST_LIBRARIES_NAMED])}{more}."


def as_library_fault(error: BaseException, command: str) -> DaybreakError | None:
    """The error with advice on installing, or None. While a library is too old, it may have caused any error."""
    if not isinstance(error, Exception) or isinstance(error, UsageError) or str(error).startswith(OUTDATED):
        return None
    is_foreign_import = isinstance(error, ImportError) and not (ROOT / (error.name or "").partition(".")[0]).is_dir()
    instruction = advice(command) or (_install_instruction(command) if is_foreign_import else "")
    cause = error if isinstance(error, DaybreakError) else f"{type(error).__name__}: {error}"
    return DaybreakError(f"{instruction} ({cause})") if instruction else None


def lacked_libraries(run: Interaction) -> bool:
    return any(text.startswith(OUTDATED) for text in (run.output, *run.warnings))


def lacked_libraries_now_installed(run: Interaction) -> bool:
    began_before_install = bool(run.started and run.started.timestamp() < last_install())
    return lacked_libraries(run) and began_before_install and not lacking_libraries()


def _install_instruction(command: str) -> str:
    quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
    if not (ROOT / "pyproject.toml").exists():
        return f"{OUTDATED} Install Daybreak again, and then run `daybreak {command}`."
    is_clones_venv = os.name == "posix" and Path(sys.prefix).resolve() == (ROOT / ".venv").resolve()
    note = ROOT / ".venv" / "requirements.txt.done"  # `./run` installs if this is older than the requirements.
    if is_clones_venv and (not note.exists() or note.stat().st_mtime < (ROOT / "requirements.txt").stat().st_mtime):
        which_home = "" if home() == Path.home() / "Mornings" else f"DAYBREAK_HOME={shlex.quote(str(home()))} "
        return f"{OUTDATED} Run `{which_home}{quoted([str(ROOT / 'run'), *command.split()])}`."
    pip, uv = [sys.executable, "-m", "pip", "install"], ["uv", "pip", "install", "--python", sys.executable]
    install = quoted([*(pip if "pip" in _installed_versions() else uv), "-e", str(ROOT)])
    return f"{OUTDATED} Run `{install}`, and then `daybreak {command}`."


def _installed_versions() -> dict[str, list[int]]:
    """Each library's version, from the name of its metadata folder. importlib.metadata would add 70 ms to a run."""
    found = (path.stem.partition("-") for folder in reversed(sys.path) for path in Path(folder).glob("*.*-info"))
    return {_normalised_name(name): _version_numbers(text) if text else [sys.maxsize] for name, _, text in found}


def _normalised_name(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name.lower())


def _version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", f"{version}.0.0")[:3]]
