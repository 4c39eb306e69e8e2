"""The entry point of `daybreak` and `python -m daybreak`."""

import os
import sys


def main() -> None:
    """Run the command line, unless it is a scheduler's call with nothing to do. A crash is reported as a failed run."""
    try:
        if not _is_idle_tick(sys.argv[1:]):
            from daybreak import cli

            cli.main()
    except Exception as error:
        from agents.runner.last_resort import end_with

        end_with(error, sys.argv[1:])


def _is_idle_tick(args: list[str]) -> bool:
    """Whether this is a scheduler's `catch-up` with nothing due. Most are, and importing the parser would cost most."""
    match args:
        case ["catch-up", "--home", home] if os.path.isdir(home):  # noqa: PTH112 (pathlib is slow to import)
            os.environ["DAYBREAK_HOME"] = home
        case ["catch-up"]:
            pass
        case _:
            return False
    from daybreak import heartbeat

    heartbeat.beat()
    return heartbeat.is_resting()


if __name__ == "__main__":
    main()
