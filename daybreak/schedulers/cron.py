"""Daybreak's lines in the user's crontab. It is handled as bytes, so that every other line stays exactly as it was."""

import os
import re
import shlex

from daybreak.schedulers.command import TICK_MINUTES, Job, catch_up_command, failure_of, run_program
from memory.errors import DaybreakError

LONGEST_LINE_BYTES = 990  # Debian's cron refuses more.

_VALUE = r"(?:\d+|[A-Za-z]{3})"
_TERM = rf"(?:(?:\*|{_VALUE}-{_VALUE})(?:/\d+)?|{_VALUE})"
_PLAIN_FIELD = re.compile(rf"{_TERM}(?:,{_TERM})*", re.ASCII)


def install(job: Job) -> None:
    """Write the job's lines into the crontab, in place of its earlier ones."""
    _write_crontab(with_our_lines(_read_crontab(), our_lines(job), job.name))


def installed(job_name: str) -> str:
    """The named job's lines in the crontab, or an empty string."""
    return os.fsdecode(b"".join(line for line in _lines_with_ends(_read_crontab()) if _is_line_of_job(line, job_name)))


def remove(job_name: str) -> None:
    """Take the named job's lines out of the crontab."""
    _write_crontab(with_our_lines(_read_crontab(), [], job_name))


def our_lines(job: Job) -> list[str]:
    """The job's crontab lines: one for each entry of [schedule], and one that runs every few minutes.

    The last also serves times that cron cannot spell, such as `L`, the last day.
    """
    fixed = [
        _crontab_line(expression, catch_up_command(name), job.name)
        for name, expression in job.at_times.items()
        if all(_PLAIN_FIELD.fullmatch(field) for field in expression.split())
    ]
    return [*fixed, _crontab_line(f"*/{TICK_MINUTES} * * * *", job.command, job.name)]


def with_our_lines(crontab: bytes, lines: list[str], job_name: str) -> bytes:
    """The crontab with `lines` in place of the named job's earlier ones, or else at its end."""
    old = _lines_with_ends(crontab)
    place = next((number for number, line in enumerate(old) if _is_line_of_job(line, job_name)), len(old))
    before = b"".join(old[:place])
    if lines and before and not before.endswith(b"\n"):
        before += b"\n"
    after = b"".join(line for line in old[place:] if not _is_line_of_job(line, job_name))
    return before + b"".join(os.fsencode(line) + b"\n" for line in lines) + after


def _crontab_line(expression: str, command: list[str], job_name: str) -> str:
    line = f"{expression} {' '.join(map(_quote_for_cron, command))} >/dev/null # {job_name}"
    if len(os.fsencode(line)) > LONGEST_LINE_BYTES:
        raise DaybreakError("The paths of Python and the home are too long for a crontab line. Move one of them.")
    return line


def _quote_for_cron(word: str) -> str:
    # Cron reads the line before the shell does. A bare % ends the command, and crons differ on a backslash before
    # another or before %, so an empty pair of quotes follows each.
    return shlex.quote(word).replace("\\", "\\''").replace("%", "\\%")


def _lines_with_ends(crontab: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", crontab)


def _is_line_of_job(line: bytes, job_name: str) -> bool:
    return line.rstrip().endswith(f" # {job_name}".encode())


def _read_crontab() -> bytes:
    listed = run_program("crontab", "-l", check=False)
    # Taking any other failure for an empty crontab would wipe the user's lines.
    if listed.returncode and not re.search(rb"no crontab for|No such file", listed.stderr):
        raise failure_of(listed)
    return listed.stdout


def _write_crontab(crontab: bytes) -> None:
    run_program("crontab", "-", stdin=crontab)
