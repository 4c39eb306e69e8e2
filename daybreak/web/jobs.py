"""The server's queue of questions and drafts, worked through one at a time: the model can do no more."""

import queue
import secrets
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from fastapi import HTTPException
from fastapi.responses import RedirectResponse

from agents.runner.execution import Outcome
from agents.runner.logbook import log
from memory.errors import DaybreakError

MOST_UNFINISHED = 8
MOST_REMEMBERED = 50
CONSENT_SECONDS = 300


@dataclass
class ConsentQuestion:
    """An action of the assistant that waits for the user's yes or no on the progress page."""

    reason: str
    action: str
    id: str = field(default_factory=lambda: secrets.token_urlsafe(8))
    """Sent back with the answer, so that a page left open can't allow a later action."""
    answer: queue.SimpleQueue[bool] = field(default_factory=queue.SimpleQueue)


@dataclass
class Job:
    title: str
    work: Callable[["Job"], Outcome]
    result_page: Callable[[Outcome], str] = lambda outcome: f"/runs/{outcome.id}"
    """The address of the page that shows its outcome."""
    by_guest: bool = False
    id: str = field(default_factory=lambda: secrets.token_urlsafe(8))
    stages: list[str] = field(default_factory=list)
    question: ConsentQuestion | None = None
    outcome: Future[Outcome] = field(default_factory=Future)

    def redirect_to_progress(self) -> RedirectResponse:
        return RedirectResponse(f"/ask/{self.id}", 303)

    def ask_consent(self, reason: str, action: str) -> bool:
        """Wait for the user's answer on the progress page. Silence is a no."""
        self.question = question = ConsentQuestion(reason, action)
        try:
            return question.answer.get(timeout=CONSENT_SECONDS)
        except queue.Empty:
            return False
        finally:
            self.question = None


class Jobs:
    """The queue of jobs and the thread that runs them. Only the server's event loop may use it."""

    def __init__(self) -> None:
        self.by_id: dict[str, Job] = {}
        self._waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
        # A daemon, so that Ctrl-C does not wait for it. An interrupted research resumes when it is asked again.
        threading.Thread(target=self._run_jobs_forever, daemon=True).start()

    def unfinished(self) -> list[Job]:
        return [job for job in self.by_id.values() if not job.outcome.done()]

    def submit(self, job: Job) -> Job:
        """Queue the job and return it. Raises HTTPException 429 if too many are waiting."""
        if len(self.unfinished()) >= MOST_UNFINISHED:
            message = f"{MOST_UNFINISHED} questions are waiting already. Ask again when one is answered."
            raise HTTPException(429, message, headers={"Retry-After": "30"})
        self.by_id = dict([*self.by_id.items(), (job.id, job)][-MOST_REMEMBERED:])
        self._waiting.put(job)
        return job

    def _run_jobs_forever(self) -> None:
        while True:
            job = self._waiting.get()
            if not job.outcome.set_running_or_notify_cancel():
                continue
            try:
                job.outcome.set_result(job.work(job))
            except DaybreakError as error:
                job.outcome.set_exception(error)
            except Exception:
                log(f"a job of the server crashed: {traceback.format_exc()}")
                job.outcome.set_exception(DaybreakError("That crashed. logs/daybreak.log has the details."))
