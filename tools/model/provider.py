"""What the client needs of a model server, and how much a model is given to read and write."""

import json
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from memory.errors import UsageError
from tools.model.transport import number_setting

# Added to the reply's limit for a model whose thinking can't be switched off, since that counts against it.
THINKING_TOKENS = 2048


@dataclass(frozen=True)
class Budget:
    context: int
    evidence: int  # Of passages, for one answer.
    reply: int  # For one pointed answer.


FLOOR = Budget(4096, 750, 100)
CAPABLE = Budget(8192, 1500, 200)
HOSTED = Budget(32_768, 6000, 800)
# By the tokens read a second. Few steps, since Ollama loads the model again for each new context.
BUDGETS_BY_SPEED = {0: FLOOR, 150: CAPABLE, 1000: Budget(16_384, 4000, 400)}


def with_settings(budget: Budget, longest: int | None = None) -> Budget:
    """The budget with the user's figures from .env in its place, within the model's `longest` context."""
    context = int(number_setting("LLM_CONTEXT_TOKENS", budget.context))
    evidence = int(number_setting("LLM_EVIDENCE_TOKENS", budget.evidence))
    reply = int(number_setting("LLM_REPLY_TOKENS", budget.reply))
    if context < 1024 or min(evidence, reply) < 20:
        raise UsageError("In .env, LLM_CONTEXT_TOKENS must be 1024 or more, and the other LLM_…_TOKENS 20 or more.")
    context = min(context, longest or context)
    return Budget(context, min(evidence, context // 2), min(reply, context // 4))


@dataclass(frozen=True)
class Message:
    role: str  # system, user or assistant.
    text: str = ""


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    max_tokens: int
    temperature: float
    schema: dict[str, Any] | None = None
    stop: Sequence[str] = ()
    on_text: Callable[[str], None] | None = None
    wants_chances: bool = False

    @property
    def schema_in_words(self) -> str:
        """An instruction that states the schema, for a server that does not enforce one."""
        keys = ", ".join(map(json.dumps, (self.schema or {}).get("properties", ())))
        schema = json.dumps(self.schema, ensure_ascii=False)
        return f"Your reply must be valid under this JSON schema: {schema}\nReply with JSON alone. Its keys: {keys}"

    def text_of(self, role: str) -> str:
        return "\n\n".join(message.text for message in self.messages if message.role == role and message.text)


@dataclass
class Reply:
    text: str = ""
    cut_short: bool = False
    tokens_read: int = 0
    tokens_written: int = 0
    chances: list[tuple[str, float]] = field(default_factory=list)
    """The likeliest first tokens with their probabilities, where they were wanted and the server gives them."""

    @property
    def said(self) -> str:
        """The text without the thinking that some models write even when told not to."""
        after = self.text.rpartition("</think>")[2].lstrip()
        return "" if after.startswith("<think>") or "<think>".startswith(after) else after

    @property
    def has_thought(self) -> bool:
        return bool(self.text.rpartition("</think>")[0].replace("<think>", "").strip())

    @property
    def only_thought(self) -> bool:
        """Whether the reply ended during the model's thinking, shown or hidden, before any answer."""
        return (self.cut_short or "<think>" in self.text) and not (self.said or self.text.isspace())

    def add_chances(self, tokens: list[dict[str, Any]] | None) -> None:
        """Keep the first token's candidates, from log probabilities as Ollama and OpenAI both send them."""
        if tokens and not self.chances:
            self.chances = [(top["token"], math.exp(top["logprob"])) for top in tokens[0].get("top_logprobs") or ()]

    def add(self, piece: str, request: Request) -> None:
        """Append the next piece of a streamed reply, and pass what is no thinking to the request's `on_text`."""
        shown = self.said if request.on_text else ""
        self.text += piece
        if request.on_text and (new := self.said.removeprefix(shown)):
            request.on_text(new)


class ChatProvider(Protocol):
    name: str

    @property
    def budget(self) -> Budget: ...

    @property
    def may_think(self) -> bool:
        """Whether a reply may begin inside a thought, which no tag then announces."""

    def complete(self, request: Request) -> Reply: ...


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> list[list[float]]: ...


def strict_schema(schema: Any, dropped: Collection[str] = ()) -> Any:
    """The JSON schema with every property required, no others allowed, and the `dropped` keywords left out."""
    if isinstance(schema, list):
        return [strict_schema(item, dropped) for item in schema]
    if not isinstance(schema, dict):
        return schema
    result: dict[str, Any] = {}
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs"):
            result[keyword] = {name: strict_schema(inner, dropped) for name, inner in value.items()}
        elif keyword not in ("default", "discriminator", *dropped):
            result["anyOf" if keyword == "oneOf" else keyword] = strict_schema(value, dropped)
    if "properties" in result:
        result |= {"required": list(result["properties"]), "additionalProperties": False}
    return result
