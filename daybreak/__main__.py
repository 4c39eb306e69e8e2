"""Where `daybreak` and `python -m daybreak` start."""

import os
import sys


def main() -> None:
    try:
        if not _is_idle_tick(sys.argv[1:]):
            from daybreak import cli

            cli.main()
    except Exception as error:
        from agents.runner.last_resort import end_with

        end_with(error, sys.argv[1:])


def _is_idle_tick(args: list[str]) -> bool:
    """A scheduler calls every few minutes, mostly for nothing, and importing the option parser is most of the cost."""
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
