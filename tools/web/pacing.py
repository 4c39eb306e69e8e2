"""Spaces out the requests that this process sends to one host."""

import threading
from collections import defaultdict
from dataclasses import dataclass

LONGEST_WAIT_SECONDS = 30.0


@dataclass(frozen=True)
class Pace:
    requests: int
    seconds: float


POLITE = Pace(2, 1.0)


class Pacer:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._turns: dict[tuple[str, Pace], list[float]] = defaultdict(list)

    def reserve(self, host: str, pace: Pace, now: float) -> float | None:
        """Book the host's next turn. Returns the seconds until then, or None if that is too far off."""
        with self._lock:
            turns = self._turns[host, pace]
            turn = max(now, turns[-pace.requests] + pace.seconds) if len(turns) >= pace.requests else now
            if turn - now > max(LONGEST_WAIT_SECONDS, pace.seconds):
                return None
            turns.append(turn)
            del turns[: -pace.requests]
            return turn - now
