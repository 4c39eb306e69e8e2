"""What the models make of a message's new text. Each verdict is kept, so nothing is judged twice."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

from memory import mail as stored
from memory.message import Mail
from tools.evidence.classifier import classify_all
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.small.catalog import READER
from tools.personal.mail.folder import OutOfTime, key_of
from tools.run import Run
from tools.text import one_line, shorten

REQUESTS, DEADLINES = Path(__file__).with_name("requests.txt"), Path(__file__).with_name("deadlines.txt")
SENTENCES, SENTENCE_CHARACTERS, SHOWN_CHARACTERS = 40, 300, 450
# docs/benchmarks.md says what these were set on.
ASKS, HEAD_START, CHAT_WEIGHT, USUAL_LOG_ODDS, MOST_LOG_ODDS = 0.5, 0.2, 0.2, -0.9, 5.0
HOPELESS, STANDS_OUT, DOUBT, AS_LIKELY = 0.4, 0.5, 0.35, 0.1
SURE, WAITS = 0.8, 0.8
UNSOLICITED, UNSURE, SETTLED, DUE = 0.55, 0.2, 0.6, 0.5
GREETING_WORDS, SHORT_CHARACTERS = 4, 40
CHAT_SHARE_OF_TIME = 0.5

Helper = Literal["chat model", "classifier"]


class Judge:
    """Asks the models about messages. A verdict made without one of them is not kept, so a later run does better."""

    def __init__(self, run: Run, stops_at: float = math.inf) -> None:
        """After `stops_at`, by the monotonic clock, it raises OutOfTime where it has no verdict."""
        self._model, self._kept = run.model, {} if run.model.off else stored.verdicts()
        self._verdicts: dict[str, str] = {}
        self._stops_at, self._is_whole = stops_at, True
        self.ran_out_of_time = False
        """Whether the chat model's share of the time ran out."""
        self.lacks: set[Helper] = {"chat model"} if run.model.off else set()
        self.lacks |= {"classifier"} if run.model.off or not READER.is_fetched else set()
        self.unsure: set[str] = set()
        """The ids of the messages that were judged without one of the models."""

    @property
    def strength(self) -> int:
        """Its models as a rank from 0 to 3. The classifier counts most, since no deadline is found without it."""
        return 2 * ("classifier" not in self.lacks) + ("chat model" not in self.lacks)

    def request_in(self, mail: Mail, sentences: Sequence[str], *, is_likely: bool = False) -> str:
        """The sentence that asks something of the reader, if one does. Mail that `is_likely` to gets a closer look."""
        return self._once(mail, ("asks", *sentences), lambda: self._request(sentences, is_likely))

    def settles(self, later: Mail, request: str) -> bool:
        """Whether it withdraws the request, or shows that someone has seen to it."""

        def judged() -> str:
            shown = {"request": request, "text": one_line(later.text)}
            chance = self._chance("settled", **{key: shorten(text, SENTENCE_CHARACTERS) for key, text in shown.items()})
            return "yes" if (chance or 0) >= SETTLED else ""

        return bool(self._once(later, ("settles", request), judged))

    def is_unsolicited(self, mail: Mail, *, is_suspect: bool = False) -> bool:
        """Whether it is a pitch or a scam. A second question, which is better at fraud, decides doubtful cases."""

        def judged() -> str:
            text = shorten(f"{mail.subject}. {mail.text}", SHOWN_CHARACTERS)
            chance_of = partial(self._chance, sender=shorten(mail.sender.address, 80), text=text)
            chance = UNSOLICITED if is_suspect else chance_of("unsolicited")
            if chance is not None and abs(chance - UNSOLICITED) < UNSURE:
                chance = chance_of("spam")
            return "yes" if (mail.kind == "list" if chance is None else chance >= UNSOLICITED) else ""

        return bool(self._once(mail, ("unsolicited", mail.text), judged))

    def falls_due(self, mail: Mail, sentence: str) -> bool:
        def judged() -> str:
            (scores,) = self._classify([sentence[:SENTENCE_CHARACTERS]], DEADLINES)
            return "yes" if scores.get("due", 0) >= DUE else ""

        return bool(self._once(mail, ("due", sentence), judged))

    def _request(self, sentences: Sequence[str], is_likely: bool) -> str:
        """The quote that asks, or "". The classifier scores the sentences, and the chat model moves the best score."""
        scores = self._scores(sentences[:SENTENCES])
        at, *others = sorted(range(len(scores)), key=lambda at: (scores[at], len(sentences[at])), reverse=True)
        if scores[at] < HOPELESS and self._is_whole and not is_likely:
            return ""
        if scores[at] >= SURE and self._is_whole:
            return _quote(sentences, scores, at)
        # Shown the whole message, a small model judges much worse.
        text = " ".join(shorten(sentences[place], SENTENCE_CHARACTERS) for place in sorted([at, *others[:1]]))
        margin = scores[at] + CHAT_WEIGHT * self._log_odds("asks", text) - ASKS
        # A request that is only implied falls short, but its sender is waiting for something.
        may_be_implied = margin > -DOUBT and self._is_whole
        if margin + HEAD_START * is_likely < 0 and not (
            may_be_implied and self._is_waiting(_shown(sentences, sentences[at]))
        ):
            return ""
        return _quote(sentences, scores, at)

    def _is_waiting(self, text: str) -> bool:
        return (self._chance("waits", text=text) or 0) >= WAITS

    def _log_odds(self, question: str, text: str) -> float:
        if (chance := self._chance(question, text=text)) is None:
            return USUAL_LOG_ODDS
        return min(max(math.log(max(chance, 1e-9) / max(1 - chance, 1e-9)), -MOST_LOG_ODDS), MOST_LOG_ODDS)

    def _scores(self, sentences: Sequence[str]) -> list[float]:
        """Each sentence's score as a request. Without the classifier, only a question scores high."""
        found = self._classify([f'"{sentence[:SENTENCE_CHARACTERS]}"' for sentence in sentences], REQUESTS)
        return [
            scores.get("asks", SURE if sentence.endswith(("?", "？")) else ASKS - CHAT_WEIGHT)
            for sentence, scores in zip(sentences, found, strict=True)
        ]

    def _classify(self, texts: list[str], examples: Path) -> list[dict[str, float]]:
        if not all(found := classify_all(texts, examples, self._model)):
            self._do_without("classifier")
        return found

    def _chance(self, question: str, **values: str) -> float | None:
        self.ran_out_of_time = time.monotonic() > self._chat_stops_at and not self._model.off
        if not self.ran_out_of_time:
            with suppress(ModelError):
                return self._model.chance_of_yes(prompt(__file__, question, **values))
        self._do_without("chat model")
        return None

    @cached_property
    def _chat_stops_at(self) -> float:
        """The end of the chat model's share of the time that is left at its first question."""
        now = time.monotonic()
        return now + (self._stops_at - now) * CHAT_SHARE_OF_TIME

    def _do_without(self, helper: Helper) -> None:
        self._is_whole = False
        self.lacks.add(helper)

    def _once(self, mail: Mail, shown: tuple[str, ...], judged: Callable[[], str]) -> str:
        key = key_of(mail.id, *shown)
        if key not in self._verdicts:
            self._verdicts[key] = self._verdict(key, mail, judged)
        return self._verdicts[key]

    def _verdict(self, key: str, mail: Mail, judged: Callable[[], str]) -> str:
        """The kept verdict, or a new one. Another model's verdict stands only while this one can't give its own."""
        kept = self._kept.get(key)
        # While the server is down, the version is the name alone.
        if kept and f"{kept.model} ".startswith(f"{self._model.version} "):
            return kept.said
        if time.monotonic() > self._stops_at:
            if kept:
                return kept.said
            raise OutOfTime
        self._is_whole = True
        said = judged()
        if self._is_whole:
            stored.save_verdict(key, mail, stored.Verdict(said, self._model.version))
            return said
        self.unsure.add(mail.id)
        return kept.said if kept else said


def _quote(sentences: Sequence[str], scores: Sequence[float], at: int) -> str:
    """The sentence `at`, with neighbours that ask too or that explain a short one. If none stands out, all."""
    telling = [place for place, sentence in enumerate(sentences) if len(sentence.split()) > GREETING_WORDS]
    floor = min(scores[at], SURE) - AS_LIKELY
    near = [place for place, score in enumerate(scores) if abs(place - at) <= 1 and score >= floor]
    if scores[at] < STANDS_OUT and telling:
        near = telling
    elif near == [at] and len(sentences[at]) < SHORT_CHARACTERS and at - 1 in telling:
        near = [at - 1, at]
    return " ".join(sentences[place] for place in near)


def _shown(sentences: Sequence[str], quote: str) -> str:
    """The opening, and the likeliest sentence where that lies beyond it."""
    opening = shorten(" ".join(sentences), SHOWN_CHARACTERS)
    return opening if one_line(quote)[:40] in opening else f"{opening} {shorten(quote, SENTENCE_CHARACTERS)}"
