"""Makes a crash in the imports of an agent's script a failed run of that agent."""

import sys
import traceback

from agents.runner.last_resort import end_with, was_recorded


def guard_script(command: str) -> None:
    """Make any uncaught exception a failed run of that agent. Call it before the script imports a library."""

    def on_crash(kind: type[BaseException], error: BaseException, _: object) -> None:
        if not isinstance(error, Exception) or was_recorded(error):
            traceback.print_exception(error)
            return
        try:
            from agents.runner.loader import unloadable_agent

            unloadable_agent(command, error).main()
        except Exception as further:
            end_with(further, [command])

    sys.excepthook = on_crash
