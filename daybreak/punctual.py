"""Writes the briefing on time when the agents before it are slow.

That takes a process of its own, since a run's model, deadline and count of network faults belong to its process.
"""

import subprocess
import sys
import threading
from datetime import datetime
from types import TracebackType
from typing import Any

from agents.runner.deadline import LEADS_PATIENCE, PATIENCE_WITH_THE_AWAITED
from agents.runner.loader import load_agent
from agents.runner.schedule.ledger import Trigger


class EarlyRun:
    """Runs an agent in a child process if the `with` block takes too long. Leaving the block waits for that run."""

    def __init__(self, agent: str, trigger: Trigger, deadline_minutes: float, *, is_patient: bool) -> None:
        self.happened = False
        self._command = [sys.executable, "-P", "-m", __name__, agent, trigger.by, trigger.at.isoformat()]
        share = PATIENCE_WITH_THE_AWAITED if is_patient else LEADS_PATIENCE
        self._timer = threading.Timer(deadline_minutes * 60 * share, self._run)

    def __enter__(self) -> "EarlyRun":
        self._timer.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._timer.cancel()
        self._timer.join()

    def _run(self) -> None:
        """Run the agent in a child process, and record whether it succeeded."""
        # Its faults are in the log, and the round's own run of the agent shows them.
        self.happened = not subprocess.run(self._command, stdin=subprocess.DEVNULL, capture_output=True).returncode


if __name__ == "__main__":
    asked_by: Any = sys.argv[2]
    load_agent(sys.argv[1]).run(trigger=Trigger(asked_by, datetime.fromisoformat(sys.argv[3])))
