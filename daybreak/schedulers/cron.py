"""Our lines in the user's crontab. It is handled as bytes, so that every other line stays exactly as it was."""

import os
import re
import shlex

from daybreak.schedulers.command import TICK_MINUTES, Job, call, catch_up_command, refusal
from memory.errors import DaybreakError

LONGEST_LINE = 990  # Debian's cron refuses more.

_VALUE = r"(?:\d+|[A-Za-z]{3})"
_TERM = rf"(?:(?:\*|{_VALUE}-{_VALUE})(?:/\d+)?|{_VALUE})"
_PLAIN_FIELD = re.compile(rf"{_TERM}(?:,{_TERM})*", re.ASCII)


def install(job: Job) -> None:
    _write(with_our_lines(_read(), our_lines(job), job.name))


def installed(job: str) -> str:
    return os.fsdecode(b"".join(line for line in _split(_read()) if _is_ours(line, job)))


def remove(job: str) -> None:
    _write(b"".join(line for line in _split(_read()) if not _is_ours(line, job)))


def our_lines(job: Job) -> list[str]:
    """A line for each entry, and the tick, which also serves times that cron cannot spell (such as `L`, last day)."""
    fixed = [
        _line(expression, catch_up_command(name), job.name)
        for name, expression in job.at_times.items()
        if all(_PLAIN_FIELD.fullmatch(field) for field in expression.split())
    ]
    return [*fixed, _line(f"*/{TICK_MINUTES} * * * *", job.command, job.name)]


def with_our_lines(crontab: bytes, lines: list[str], job: str) -> bytes:
    """`crontab` with `lines` in place of our earlier ones, or else at its end."""
    old = _split(crontab)
    place = next((number for number, line in enumerate(old) if _is_ours(line, job)), len(old))
    before = b"".join(old[:place])
    if lines and before and not before.endswith(b"\n"):
        before += b"\n"
    after = b"".join(line for line in old[place:] if not _is_ours(line, job))
    return before + b"".join(os.fsencode(line) + b"\n" for line in lines) + after


def _line(expression: str, command: list[str], job: str) -> str:
    line = f"{expression} {' '.join(map(_quote, command))} >/dev/null # {job}"
    if len(os.fsencode(line)) > LONGEST_LINE:
        raise DaybreakError("The paths of Python and the home are too long for a crontab line. Move one of them.")
    return line


def _quote(word: str) -> str:
    # Cron reads the line before the shell does. A bare % ends the command, and crons differ on a backslash before
    # another or before %, so an empty pair of quotes follows each.
    return shlex.quote(word).replace("\\", "\\''").replace("%", "\\%")


def _split(crontab: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", crontab)


def _is_ours(line: bytes, job: str) -> bool:
    return line.rstrip().endswith(f" # {job}".encode())


def _read() -> bytes:
    listed = call("crontab", "-l", check=False)
    # Taking any other failure for an empty crontab would wipe the user's lines.
    if listed.returncode and not re.search(rb"no crontab for|No such file", listed.stderr):
        raise refusal(listed)
    return listed.stdout


def _write(crontab: bytes) -> None:
    call("crontab", "-", stdin=crontab)
