"""What the models make of a message's new text. Each verdict is kept, so nothing is judged twice."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from memory import mail as stored
from memory.mail import Mail
from tools.evidence.classifier import classify
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.personal.mail.folder import key_of
from tools.run import Run
from tools.text import one_line, shorten

REQUESTS, DEADLINES = Path(__file__).with_name("requests.txt"), Path(__file__).with_name("deadlines.txt")
SENTENCES, SENTENCE_CHARACTERS, SHOWN_CHARACTERS = 20, 300, 600
# Set on a part of the public set that benchmarks/inbox.py does not score.
ASKS, CHAT_WEIGHT, USUAL_LOG_ODDS, MOST_LOG_ODDS = 0.78, 0.1, 1.6, 5.0
UNSOLICITED, DUE = 0.5, 0.5
SHARE_OF_DEADLINE = 0.5


class Judge:
    """Where a model is missing it does with less, and keeps no verdict, so that a later run does better."""

    def __init__(self, run: Run) -> None:
        self._model, self._verdicts = run.model, {} if run.model.off else stored.verdicts()
        self._stops_at = time.monotonic() + run.settings.deadline_minutes * 60 * SHARE_OF_DEADLINE
        self._is_whole = True
        self.ran_out_of_time = False

    def request_in(self, mail: Mail, sentences: Sequence[str]) -> str:
        """The sentence that asks something of the reader, if one does."""
        return self._once(mail, ("asks", *sentences), lambda: self._request(sentences))

    def is_unsolicited(self, mail: Mail) -> bool:
        def judged() -> str:
            text = shorten(f"{mail.subject}. {mail.text}", SHOWN_CHARACTERS)
            chance = self._chance("unsolicited", sender=shorten(mail.sender.address, 80), text=text)
            return "yes" if (mail.kind == "list" if chance is None else chance >= UNSOLICITED) else ""

        return bool(self._once(mail, ("unsolicited", mail.text), judged))

    def falls_due(self, mail: Mail, sentence: str) -> bool:
        def judged() -> str:
            scores = classify(sentence[:SENTENCE_CHARACTERS], DEADLINES, self._model)
            self._is_whole &= bool(scores)
            return "yes" if scores.get("due", 0) >= DUE else ""

        return bool(self._once(mail, ("due", sentence), judged))

    def _request(self, sentences: Sequence[str]) -> str:
        """The classifier finds the likeliest sentence, and the chat model's view of the whole raises or lowers it."""
        best, quote = max(
            ((self._score(one), one) for one in sentences[:SENTENCES]), key=lambda one: (one[0], len(one[1]))
        )
        if best + CHAT_WEIGHT * MOST_LOG_ODDS < ASKS and self._is_whole:
            return ""
        chance = self._chance("asks", text=_shown(sentences, quote))
        log_odds = USUAL_LOG_ODDS if chance is None else math.log(max(chance, 1e-9) / max(1 - chance, 1e-9))
        return quote if best + CHAT_WEIGHT * min(max(log_odds, -MOST_LOG_ODDS), MOST_LOG_ODDS) >= ASKS else ""

    def _score(self, sentence: str) -> float:
        """Without the classifier a question passes, and anything else needs a firm yes from the chat model."""
        scores = classify(f'"{sentence[:SENTENCE_CHARACTERS]}"', REQUESTS, self._model)
        self._is_whole &= bool(scores)
        return scores.get(
            "asks", ASKS if sentence.endswith(("?", "？")) else ASKS - CHAT_WEIGHT * (USUAL_LOG_ODDS + 0.5)
        )

    def _chance(self, question: str, **values: str) -> float | None:
        self.ran_out_of_time = time.monotonic() > self._stops_at
        if not self.ran_out_of_time:
            with suppress(ModelError):
                return self._model.chance_of_yes(prompt(__file__, question, **values))
        self._is_whole = False
        return None

    def _once(self, mail: Mail, shown: tuple[str, ...], judged: Callable[[], str]) -> str:
        key = key_of(mail.id, *shown)
        if key not in self._verdicts:
            self._is_whole = True
            self._verdicts[key] = judged()
            if self._is_whole:
                stored.save_verdict(key, mail.sent, self._verdicts[key])
        return self._verdicts[key]


def _shown(sentences: Sequence[str], quote: str) -> str:
    """The opening, and the likeliest sentence where that lies beyond it."""
    opening = shorten(" ".join(sentences), SHOWN_CHARACTERS)
    return opening if one_line(quote)[:40] in opening else f"{opening} {shorten(quote, SENTENCE_CHARACTERS)}"
