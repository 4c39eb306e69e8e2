"""Anthropic's Messages API, and OpenAI-compatible servers: hosted ones, vLLM, llama.cpp, LM Studio and Voyage."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from tools.model.errors import ModelError
from tools.model.provider import FLOOR, HOSTED, THINKING_TOKENS, Budget, Reply, Request, strict_schema, with_settings
from tools.model.transport import Refused, Server

# OpenAI-compatible servers differ in which of these they take; one that is refused by name is left out from then on.
OPTIONAL = ("stream_options", "reasoning_effort", "max_tokens", "temperature", "stop", "logprobs")
# The least reasoning that a model takes: gpt-5 refuses the first, and the o-series the second too.
EFFORTS = ("none", "minimal", "low")
# How llama.cpp, Ollama and LM Studio sign their lists of models. Each starts with a small context.
SMALL_SERVERS = ("llamacpp", "library", "organization_owner")
# In structured output. Pydantic still checks a field's own, but none from json_schema_extra.
UNSUPPORTED_BY_ANTHROPIC = {"minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum", "pattern"}


class OpenAI:
    may_think = True

    def __init__(self, name: str, server: Server) -> None:
        self.name, self.server = name, server
        self.refused: set[str] = set()
        self.effort = 0

    @cached_property
    def budget(self) -> Budget:
        """The smallest budget for llama.cpp, Ollama and LM Studio, and a hosted model's for any other server."""
        with suppress(ModelError, LookupError, TypeError, AttributeError):  # Not every server lists its models.
            listed = self.server.call("/models")["data"]
            entry = next((entry for entry in listed if entry["id"] == self.name), listed[0])
            small = entry.get("owned_by") in SMALL_SERVERS
            return with_settings(FLOOR if small else HOSTED, entry.get("max_model_len"))
        return with_settings(HOSTED)

    def complete(self, request: Request) -> Reply:
        """The model's reply. An option that the server refuses by name is left out, now and from then on."""
        while True:
            try:
                return self._read_reply(request)
            except Refused as refusal:
                named = [name for name in OPTIONAL if name in refusal.reason.lower() and name not in self.refused]
                if refusal.status not in (400, 403, 422) or not named:
                    raise
                if named[0] == "reasoning_effort" and self.effort + 1 < len(EFFORTS):
                    self.effort += 1
                else:
                    self.refused.add(named[0])

    def _read_reply(self, request: Request) -> Reply:
        reply, finish = Reply(), None
        for event in self.server.stream("/chat/completions", self._body(request)):
            if usage := event.get("usage"):
                reply.tokens_read, reply.tokens_written = usage["prompt_tokens"], usage["completion_tokens"]
            for choice in event.get("choices") or ():
                delta = choice.get("delta") or {}
                finish = choice.get("finish_reason") or finish
                reply.add(delta.get("content") or "", request)
                reply.add_chances((choice.get("logprobs") or {}).get("content"))
        if finish is None:
            raise ModelError(f"{self.name} stopped in the middle of its reply.")
        reply.cut_short = finish == "length"
        return reply

    def _body(self, request: Request) -> dict[str, Any]:
        reasons = self.effort > 0 and "reasoning_effort" not in self.refused
        limit = request.max_tokens + (THINKING_TOKENS if reasons else 0)
        optional: dict[str, dict[str, Any]] = {
            "stream_options": {"stream_options": {"include_usage": True}},
            "reasoning_effort": {"reasoning_effort": EFFORTS[self.effort]},
            "max_tokens": {"max_tokens": limit},
            "temperature": {"temperature": request.temperature},
            "stop": {"stop": list(request.stop)} if request.stop else {},
            # Some servers give no more than five.
            "logprobs": {"logprobs": True, "top_logprobs": 5} if request.wants_chances else {},
        }
        messages = [{"role": message.role, "content": message.text} for message in request.messages]
        body: dict[str, Any] = {"model": self.name, "stream": True, "messages": messages}
        for name in optional.keys() - self.refused:
            body |= optional[name]
        if "max_tokens" in self.refused:  # Reasoning models want this one, which other servers ignore.
            body["max_completion_tokens"] = limit
        if request.schema:
            schema = {"name": "reply", "strict": True, "schema": strict_schema(request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        rows = self.server.call("/embeddings", {"model": self.name, "input": list(texts)})["data"]
        return [row["embedding"] for row in sorted(rows, key=lambda row: row["index"])]


class Anthropic:
    may_think = False

    def __init__(self, name: str, server: Server) -> None:
        self.name, self.server = name, server
        self.budget = with_settings(HOSTED)
        self.refused: set[str] = set()

    def complete(self, request: Request) -> Reply:
        """The model's reply. An option that the server refuses by name is left out, now and from then on."""
        while True:
            try:
                return self._read_reply(request)
            except Refused as refusal:  # The newer models reject the one, and some always think.
                named = [name for name in ("temperature", "thinking") if name in refusal.reason]
                if not (new := [name for name in named if name not in self.refused]):
                    raise
                self.refused.add(new[0])

    def _read_reply(self, request: Request) -> Reply:
        reply, finish = Reply(), None
        for event in self.server.stream("/v1/messages", self._body(request)):
            usage = event.get("usage") or event.get("message", {}).get("usage") or {}
            reply.tokens_read = usage.get("input_tokens") or reply.tokens_read
            reply.tokens_written = usage.get("output_tokens") or reply.tokens_written
            delta = event.get("delta", {})
            reply.add(delta.get("text", ""), request)
            finish = delta.get("stop_reason") or finish
        if finish in (None, "refusal"):
            raise ModelError(f"{self.name} {'declined to answer' if finish else 'stopped in the middle of its reply'}.")
        reply.cut_short = finish == "max_tokens"
        return reply

    def _body(self, request: Request) -> dict[str, Any]:
        system = request.text_of("system")
        limit = request.max_tokens + (THINKING_TOKENS if "thinking" in self.refused else 0)
        messages = [{"role": said.role, "content": said.text} for said in request.messages if said.role != "system"]
        body: dict[str, Any] = {"model": self.name, "stream": True, "max_tokens": limit, "messages": messages}
        if request.schema:
            schema = strict_schema(request.schema, UNSUPPORTED_BY_ANTHROPIC)
            body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
            # Said in words too, for the limits left out above and for servers that ignore output_config.
            system += f"\n\n{request.schema_in_words}"
        if system:
            body["system"] = system.strip()
        if "thinking" not in self.refused:
            body["thinking"] = {"type": "disabled"}
        if "temperature" not in self.refused:
            body["temperature"] = min(request.temperature, 1)
        if stop := [text for text in request.stop if text.strip()]:  # It refuses white space here.
            body["stop_sequences"] = stop
        return body
