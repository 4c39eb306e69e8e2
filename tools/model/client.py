"""The one way to a model, whoever serves it: budgeted, validated, counted and logged."""

import math
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, overload

from pydantic import BaseModel, ValidationError

from memory import model_calls
from memory.errors import DaybreakError
from tools.model.choice import clients_for
from tools.model.errors import ModelDown, ModelError, ModelMissing, ModelUnavailable, PromptTooLong
from tools.model.ollama import Ollama
from tools.model.provider import CAPABLE, FLOOR, THINKING_TOKENS, Budget, Message, Reply, Request, with_settings
from tools.model.small.catalog import SmallModel
from tools.model.tokens import TEMPLATE_TOKENS, estimate_tokens
from tools.model.transport import Refused, number_setting
from tools.settings import Settings
from tools.text import printable

if TYPE_CHECKING:
    from tools.model.small.encoder import Encoder
    from tools.model.vectors import Vectors


@dataclass
class Usage:
    """What a run has spent on models, and how many of their sentences the check kept or replaced."""

    name: str | None
    calls: int = 0
    tokens: int = 0
    kept: int = 0
    replaced: int = 0
    schema_calls: int = 0
    repairs: int = 0  # Of the schema calls, those whose first reply was not valid.
    seconds: float = 0  # Spent waiting for models, embeddings included.

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"seconds": round(self.seconds, 3)}


Schema = TypeVar("Schema", bound=BaseModel)

# Chat templates' own markers: in outside text they could end the user's turn and start another.
_CONTROL_TOKEN = re.compile(r"<(?=\|[\w-]+\|>|/?(?:start_of_turn|end_of_turn|s)>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])")

# Below this chance of all answers together, the first token begins something else, such as a thought or bold type.
LEAST_CHANCE_OF_AN_ANSWER = 0.1
BARE_ANSWER_CHANCE = 0.9  # A word without odds is no certainty.
ONE_WORD_TOKENS = 16
SHARE_OF_TIME_FOR_VERDICTS = 0.9  # The rest is for the call that is under way, and for the report.
QUESTION_WITH_YES = "Is ice cold? Answer Yes or No."
QUESTION_WITH_NO = "Is fire cold? Answer Yes or No."


class Model:
    """One agent's chat and embedding models for one run."""

    def __init__(
        self,
        agent: str,
        settings: Settings,
        *,
        private: bool,
        off: bool = False,
        run: int | None = None,
        deadline: float = math.inf,
    ) -> None:
        self._named, self._settings, self._deadline = settings.models.get(agent), settings, deadline
        self._chat, self._embedder = clients_for(self._named, deadline, private=private)
        self._temperature = number_setting("LLM_TEMPERATURE", 0)
        self._floor = with_settings(FLOOR)
        self._refuses_schemas = self.needs_schema_in_words = False
        self.thinks = self._thinks_in_text = self._was_tested_for_thinking = False
        self.gave_odds = self.is_out_of_time = self.lacks_small_models = False
        self._run = run
        self._unavailable: dict[str, ModelError] = {}
        self.off = off
        now = time.monotonic()
        self.verdicts_until = now + (deadline - now) * SHARE_OF_TIME_FOR_VERDICTS
        """By the monotonic clock, when the judge stops putting new questions."""
        self.name, self.embed_name = self._chat.name, self._embedder.name
        self.usage = Usage(None if off else self.name)
        self.failures: list[str] = []
        self.hints: list[str] = []

    def for_inputs_of(self, agent: str) -> "Model":
        """The model that may read that agent's inputs: the local one, unless [models] names this one for it too."""
        return self if self._named == self._settings.models.get(agent) or not self._named else self.local

    @cached_property
    def local(self) -> "Model":
        """The model on this machine, whatever the agent's own is. It counts towards this one's usage and failures."""
        if not self._named and isinstance(self._chat, Ollama):
            return self
        local = Model("", self._settings, private=True, off=self.off, run=self._run, deadline=self._deadline)
        local.usage, local.failures = self.usage, self.failures
        return local

    @property
    def down(self) -> bool:
        """Whether a server did not answer, so that a later run may do better."""
        return any(isinstance(error, ModelDown) for error in self._unavailable.values())

    @cached_property
    def version(self) -> str:
        """The chat model's name, with the time at which Ollama last changed its weights, where that is known."""
        with suppress(ModelError):
            if isinstance(self._chat, Ollama) and not self.off:
                return self._chat.version
        return self.name

    @property
    def budget(self) -> Budget:
        """The tokens that the chat model can be given on this machine. The fewest, if it is off or out of reach."""
        with suppress(ModelError), self._noting_failures("chat"):
            return self._chat.budget
        return self._floor

    def read_more(self) -> None:
        """Give a capable model on Ollama at least the budget that several steps need, however slow it is."""
        if isinstance(self._chat, Ollama) and self.budget.evidence < CAPABLE.evidence:
            self._chat.budget = self._chat.limited_budget(CAPABLE)

    def small(self, which: SmallModel) -> "Encoder | None":
        """That small model, loaded in our own process. None under --no-model, and where it is missing or damaged."""
        if self.off:
            return None
        if not which.is_fetched:
            self.lacks_small_models = True
            return None
        from tools.model.small.encoder import load

        try:
            return load(which.folder)
        except ModelError as error:
            self.failures.append(str(error))
            return None

    def load_meanwhile(self) -> None:
        """Have Ollama start and load the chat model while the caller waits for the network."""

        def load(chat: Ollama) -> None:
            with suppress(DaybreakError, LookupError, TypeError):  # The first real call meets the fault and names it.
                chat.load()

        if not self.off and isinstance(self._chat, Ollama):
            threading.Thread(target=load, args=[self._chat], daemon=True).start()

    def require_chat(self) -> None:
        """Raise the error that has put the chat model out for the rest of the run, if there is one."""
        if "chat" in self._unavailable:
            raise self._unavailable["chat"]

    def room(self, max_tokens: int) -> int:
        """The tokens that a prompt may have beside a reply of that length."""
        return self.budget.context - TEMPLATE_TOKENS - max_tokens

    def count(self, kept: bool) -> None:
        self.usage.kept += kept
        self.usage.replaced += not kept

    @overload
    def ask(self, prompt: str, schema: None = None, **options: Any) -> str: ...
    @overload
    def ask(self, prompt: str, schema: type[Schema], **options: Any) -> Schema: ...
    def ask(self, prompt: str, schema: type[Schema] | None = None, **options: Any) -> str | Schema:
        """The chat model's reply: text, or an instance of `schema`. The options are those of `_request`."""
        request = self._request(prompt, **options)
        with self._noting_failures("chat"):
            if schema is not None:
                return self._ask_json(replace(request, schema=schema.model_json_schema()), schema)
            text = self._complete(request).said
        for stop in request.stop:  # Not every server takes every stop.
            text = text.partition(stop)[0]
        return text.strip()

    def chance_of_yes(self, prompt: str, system: str = "") -> float:
        return self.chances(prompt, ("yes", "no"), system)["yes"]

    def chances(self, prompt: str, answers: Sequence[str], system: str = "") -> dict[str, float]:
        """The chance of each one-word answer, by the first token. One that comes without odds gets 0.9."""
        request = self._request(prompt, system=system, max_tokens=ONE_WORD_TOKENS, temperature=0)
        request = replace(request, wants_chances=True)
        with self._noting_failures("chat"):
            if isinstance(self._chat, Ollama) and not self.thinks:
                first_token = self._complete_once(replace(request, max_tokens=1))
                if chances := self._chances_in(first_token, answers):
                    return chances
            if not (chances := self._chances_in(self._complete(request), answers)):
                raise ModelError(f"{self.name} answered neither {' nor '.join(answers)}.")
        return chances

    def _chances_in(self, reply: Reply, answers: Sequence[str]) -> dict[str, float]:
        if not (self.thinks or reply.only_thought) and (shares := _shares_of_answers(reply.chances, answers)):
            self.gave_odds = True
            return shares
        if (said := _first_word(reply.said)) not in answers:
            return {}
        return dict.fromkeys(answers, (1 - BARE_ANSWER_CHANCE) / (len(answers) - 1)) | {said: BARE_ANSWER_CHANCE}

    def embed(self, texts: Sequence[str], cache: bool = True) -> "Vectors":
        """The texts' embeddings, a row of unit length for each. With `cache`, they are kept between runs."""
        from tools.model.vectors import embed_all

        with self._noting_failures("embed"):
            return embed_all(texts, self.embed_name, self._embed_batch, cache=cache)

    def _embed_batch(self, texts: list[str]) -> list[list[float]]:
        started = time.monotonic()
        try:
            return self._embedder.embed(texts)
        except (LookupError, TypeError) as error:
            raise ModelUnavailable(f"{self.embed_name} sent no embeddings. Check its settings in .env.") from error
        finally:
            self.usage.seconds += time.monotonic() - started

    def _request(
        self,
        prompt: str,
        *,
        system: str = "",
        max_tokens: int = 200,
        temperature: float | None = None,
        stop: Sequence[str] = (),
        on_text: Callable[[str], None] | None = None,
    ) -> Request:
        """The request for a prompt, with any markers of a chat template in its text made harmless."""
        texts = {"system": system, "user": prompt} if system else {"user": prompt}
        plain = [Message(role, _CONTROL_TOKEN.sub(r"\g<0> ", printable(text))) for role, text in texts.items()]
        temperature = self._temperature if temperature is None else temperature
        return Request(plain, max_tokens, temperature, stop=stop, on_text=on_text)

    def _ask_json(self, request: Request, schema: type[Schema]) -> Schema:
        """The reply as an instance of the schema. An invalid one goes back once, with its fault."""
        reply = self._complete_json(request)
        self.usage.schema_calls += 1
        try:
            return _parsed_reply(reply, schema)
        except ValidationError as error:
            self.usage.repairs += 1
            fault = error.errors()[0]
            problem = "it was too long" if reply.cut_short else f"{'.'.join(map(str, fault['loc']))} {fault['msg']}"
        # Some servers ignore a schema, and some let the model write white space without end under one.
        self._refuses_schemas |= reply.cut_short and reply.text[-8:].isspace()
        self.needs_schema_in_words |= self._refuses_schemas or not (reply.cut_short and reply.said.startswith("{"))
        note = Message("user", f"Your last reply was unusable: {problem.strip()}. Reply with short, valid JSON.")
        longer = request.max_tokens * (2 if reply.cut_short else 1)
        reply = self._complete_json(replace(request, messages=[*request.messages, note], max_tokens=longer))
        try:
            return _parsed_reply(reply, schema)
        except ValidationError:
            raise ModelError(f"{self.name} twice gave a reply that was not the JSON asked for.") from None

    def _complete_json(self, request: Request) -> Reply:
        """The reply to a request with a schema, which is given in words where the server can't enforce it."""
        words = [Message("user", request.schema_in_words)] if self.needs_schema_in_words else []
        schema = None if self._refuses_schemas else request.schema
        try:
            return self._complete(replace(request, messages=[*request.messages, *words], schema=schema))
        except Refused as refusal:
            if refusal.status != 501 or self._refuses_schemas:
                raise
        self._refuses_schemas = self.needs_schema_in_words = True
        return self._complete_json(request)

    def _complete(self, request: Request) -> Reply:
        """The model's reply, asked for again with more room if the first held only thinking.

        Where a chat template opens the thought, only its closing tag shows. A limit or a stop may come before that.
        """
        if (request.stop or request.on_text) and self._chat.may_think:
            self._test_for_thinking()
        if not self.thinks:
            reply = self._complete_once(request)
            self.thinks |= reply.only_thought
            if reply.cut_short and not request.schema:
                self._test_for_thinking()
            if not (self.thinks and (reply.cut_short or reply.only_thought)):
                return reply
        held_back = request.on_text if self._thinks_in_text else None
        reply = self._complete_once(replace(request, stop=(), on_text=None if held_back else request.on_text))
        is_unclosed = self._thinks_in_text and reply.cut_short and not (reply.has_thought or request.schema)
        if reply.only_thought or is_unclosed:
            raise ModelError(f"{self.name} thought until its limit, and gave no answer. Choose a model that does not.")
        if held_back:
            held_back(reply.said)
        return reply

    def _test_for_thinking(self) -> None:
        if self.thinks or self._was_tested_for_thinking:
            return
        self._was_tested_for_thinking = True
        request = self._request(QUESTION_WITH_YES, max_tokens=ONE_WORD_TOKENS, temperature=0)
        reply = self._complete_once(request)
        self.thinks |= reply.only_thought
        if reply.cut_short and not self.thinks and _first_word(reply.said) not in ("yes", "no"):
            self._complete_once(replace(request, max_tokens=min(THINKING_TOKENS, self._chat.budget.context // 2)))

    def _complete_once(self, request: Request) -> Reply:
        prompt = "\n\n".join(message.text for message in request.messages)
        size = estimate_tokens(prompt)
        if size + request.max_tokens > self._chat.budget.context - TEMPLATE_TOKENS:
            excess = f"A prompt of about {size:,} tokens does not fit in {self.room(request.max_tokens):,}"
            raise PromptTooLong(f"{excess}, and was refused rather than cut. Shorten it.")
        reply, failure, started = Reply(), None, time.monotonic()
        limit = request.max_tokens + (THINKING_TOKENS if self.thinks else 0)
        try:
            reply = self._chat.complete(replace(request, max_tokens=limit))
        except ModelError as error:
            failure = str(error)
            raise
        except (LookupError, TypeError, AttributeError) as error:
            failure = f"{self.name} sent a reply of an unknown shape. Check its address in .env."
            raise ModelUnavailable(failure) from error
        finally:
            self.usage.tokens += reply.tokens_read + reply.tokens_written
            self.usage.seconds += (seconds := time.monotonic() - started)
            if self._run is not None:
                text, tokens = printable(reply.text), (reply.tokens_read, reply.tokens_written)
                model_calls.record(self._run, model_calls.ModelCall(self.name, prompt, text, *tokens, seconds, failure))
        self.usage.calls += 1
        if reply.has_thought:
            self.thinks = self._thinks_in_text = True
        return reply

    @contextmanager
    def _noting_failures(self, kind: str) -> Iterator[None]:
        """Guard a call to the "chat" or "embed" model: note its failure, and refuse at once if that model is gone."""
        if self.off:
            raise ModelUnavailable("The model is switched off (--no-model).")
        if kind in self._unavailable:
            raise self._unavailable[kind]
        try:
            yield
        except ModelError as error:
            if isinstance(error, ModelUnavailable):
                self._unavailable[kind] = error
            if kind == "embed" and isinstance(error, ModelMissing):
                self.hints.append(f"Ranked by words alone. {error}")
            else:
                self.failures.append(f"The model failed, so code did its part. {error}")
            raise


def _first_word(text: str) -> str:
    return word[0] if (word := re.search(r"[^\W_]+", text.lower())) else ""


def _shares_of_answers(chances: Iterable[tuple[str, float]], answers: Sequence[str]) -> dict[str, float]:
    """Each answer's share of the first token's chances. Empty if all together have too little.

    Tokens count by their first word, so that `Yes`, ` yes` and `**YES**` add up. One may be a long word's start.
    """
    sums = dict.fromkeys(answers, 0.0)
    for text, chance in chances:
        word = _first_word(text)
        if word[1:] and (answer := next((answer for answer in answers if answer.startswith(word)), "")):
            sums[answer] += chance
    total = sum(sums.values())
    return {answer: chance / total for answer, chance in sums.items()} if total >= LEAST_CHANCE_OF_AN_ANSWER else {}


def _parsed_reply(reply: Reply, schema: type[Schema]) -> Schema:
    # A server that does not enforce the schema may wrap the JSON in a code fence or in words.
    text = reply.said
    braced = text[text.find("{") : text.rfind("}") + 1]
    return schema.model_validate_json(text if text.startswith("[") else braced or text)
