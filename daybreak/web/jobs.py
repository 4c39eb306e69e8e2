"""Research requests, worked through one at a time: the model can do no more."""

import queue
import secrets
import threading
import traceback
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from fastapi import HTTPException

from agents.runner.execution import Outcome
from agents.runner.loader import load_agent
from agents.runner.logbook import log
from daybreak.web import guests
from memory.errors import DaybreakError

MOST_UNFINISHED = 8
MOST_REMEMBERED = 50


@dataclass
class Job:
    options: dict[str, Any]
    by_guest: bool
    id: str = field(default_factory=lambda: secrets.token_urlsafe(8))
    stages: list[str] = field(default_factory=list)
    outcome: Future[Outcome] = field(default_factory=Future)


class Jobs:
    """Used from the server's event loop only."""

    def __init__(self) -> None:
        self.by_id: dict[str, Job] = {}
        self._waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
        # A daemon, so that Ctrl-C does not wait for it. An interrupted research resumes when it is asked again.
        threading.Thread(target=self._work, daemon=True).start()

    def unfinished(self) -> list[Job]:
        return [job for job in self.by_id.values() if not job.outcome.done()]

    def submit(self, *, by_guest: bool, **options: Any) -> Job:
        if len(self.unfinished()) >= MOST_UNFINISHED:
            message = f"{MOST_UNFINISHED} questions are waiting already. Ask again when one is answered."
            raise HTTPException(429, message, headers={"Retry-After": "30"})
        job = Job(options, by_guest)
        self.by_id = dict([*self.by_id.items(), (job.id, job)][-MOST_REMEMBERED:])
        self._waiting.put(job)
        return job

    def _work(self) -> None:
        while True:
            job = self._waiting.get()
            if not job.outcome.set_running_or_notify_cancel():
                continue
            try:
                agent = guests.unfiled(load_agent("research")) if job.by_guest else load_agent("research")
                job.outcome.set_result(agent.run(on_stage=job.stages.append, **job.options))
            except DaybreakError as error:
                job.outcome.set_exception(error)
            except Exception:
                log(f"research crashed: {traceback.format_exc()}")
                job.outcome.set_exception(DaybreakError("The research crashed. logs/daybreak.log has the details."))
