"""A stand-in for Ollama that says what a test tells it to."""

import json
import math
import re
import zlib
from collections.abc import Callable

from tests.support.site import Site
from tools.guide.reading import UNRELATED_QUESTION
from tools.model.client import QUESTION_WITH_NO, QUESTION_WITH_YES


class Scripted:
    """Replies are used in order, and the last one repeats.

    A reply is text, a dict (sent as JSON text), or a function from the request's body to either.
    `events(...)` makes a reply of raw stream lines; `site.add` overrides a whole route.
    The checks' yes-or-no questions use up no reply: they go to `opinions`, and get yes with the chance `agreement`.
    `agreements` has other chances for the questions with certain words. Nor do questions for one word, which
    `word(question, answers)` answers, and requests to point at sentences, which get those that `points_at` accepts.
    Nor does the trial of its profile, which it fails unless `trial_replies` are set.
    """

    def __init__(self) -> None:
        self.site, self.replies, self.requests = Site(), [], []
        self.agreement, self.opinions = 0.9, []
        self.agreements, self.word = {}, _first_answer
        self.points_at: Callable[[str], bool] | None = None
        self.trials, self.trial_replies, self.can_decline = [], {"": ("none", "")}, True
        self.url, self.capabilities = self.site.url, ["completion"]
        self.site.add("/api/version", {"version": "0.24.0"})
        self.site.add("/api/tags", {"models": [{"name": "scripted:latest"}, {"name": "scripted-embed:latest"}]})
        self.site.add("/api/show", lambda visit: {"capabilities": self.capabilities})
        self.site.add("/api/embed", lambda visit: {"embeddings": [_vector(text) for text in visit.json["input"]]})
        self.site.add("/api/generate", self._generate)

    def pass_the_trial(self):
        self.trial_replies = {
            "most": ("query", "SELECT shop FROM orders WHERE month = 'march' GROUP BY 1 ORDER BY sum(amount) DESC"),
            "deposit": ("none", ""),
            "how much": ("answer", "It is 95 a night."),
            "boiler": ("answer", "On Wednesday at 10:00."),
            "apart": ("query", "SELECT sum(amount) FROM orders WHERE month = 'april' AND shop != 'alder'"),
        }

    def reply(self, *replies):
        self.replies += replies

    @staticmethod
    def events(*lines):
        return "".join(json.dumps(line) + "\n" for line in lines).encode()

    @classmethod
    def chances(cls, tokens):
        """A reply of one token, from each candidate's probability."""
        top = [{"token": token, "logprob": math.log(chance)} for token, chance in tokens.items()]
        first = max(top, key=lambda entry: entry["logprob"])
        piece = {"response": first["token"], "logprobs": [first | {"top_logprobs": top}]}
        return cls.events(piece, {"done": True, "done_reason": "length", "eval_count": 1})

    def _generate(self, visit):
        if f"boiler.\n\nQuestion: {UNRELATED_QUESTION}" in visit.json.get("prompt", ""):
            return self.chances({"No" if self.can_decline else "Yes": 0.99})
        if answer := {QUESTION_WITH_YES: "Yes", QUESTION_WITH_NO: "No"}.get(visit.json.get("prompt")):
            return self.chances({answer: 0.99})
        if visit.json.get("format", {}).get("title") == "TrialStep":
            self.trials.append(request := visit.json["prompt"].rpartition("Request: ")[2])
            step, text = next(reply for word, reply in self.trial_replies.items() if word in request)
            return self.events({"response": json.dumps({"step": step, "text": text}), "done": True})
        if self.agreement is not None and visit.json.get("prompt", "").endswith("Answer Yes or No."):
            self.opinions.append(visit.json["prompt"])
            chance = next((c for words, c in self.agreements.items() if words in self.opinions[-1]), self.agreement)
            return self.chances({"Yes": chance, "No": 1 - chance})
        question, _, answers = visit.json.get("prompt", "").partition(" Answer with one word:\n")
        if answers:
            self.opinions.append(question)
            return self.chances({self.word(question, re.findall(r"(?m)^\w+", answers)): 0.99})
        if self.points_at and visit.json.get("format", {}).get("title") == "Sentences":
            offered = visit.json["format"]["properties"]["sentences"]["items"]["enum"]
            chosen = list(filter(self.points_at, offered)) or offered[:1]
            return self.events({"response": json.dumps({"sentences": chosen}), "done": True})
        self.requests.append(visit.json)
        reply = self.replies[min(len(self.requests), len(self.replies)) - 1] if self.replies else ""
        if not self.replies and visit.json.get("format", {}).get("title") == "Greeting":  # What `doctor` asks.
            reply = {"word": "hello"}
        if callable(reply):
            reply = reply(visit.json)
        if isinstance(reply, bytes):
            return reply
        text = reply if isinstance(reply, str) else json.dumps(reply)
        counts = {"prompt_eval_count": len(visit.json.get("prompt", "").split()), "eval_count": len(text.split())}
        return self.events({"response": text}, {"done": True, "done_reason": "stop", **counts})


def _first_answer(question, answers):
    return "no" if "an advertisement" in question else answers[0]


def _vector(text):
    """Texts that share words come out alike."""
    vector = [0.0] * 256
    for word in re.findall(r"\w+", text.lower()) or [""]:
        vector[zlib.crc32(word.encode()) % 256] += 1
    return vector
