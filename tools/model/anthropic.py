"""Anthropic's Messages API."""

from typing import Any

from tools.model.budget import HOSTED, with_settings
from tools.model.errors import ModelError
from tools.model.provider import THINKING_TOKENS, Reply, Request, strict_schema
from tools.model.transport import Refused, Server

# Its structured output refuses these. Pydantic still checks a field's own, but none from json_schema_extra.
UNSUPPORTED = {"minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum", "pattern"}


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
        """Send the request once, and gather the streamed reply."""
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
        """The request as the JSON of the Messages API."""
        system = request.text_of("system")
        body: dict[str, Any] = {
            "model": self.name,
            "stream": True,
            "max_tokens": request.max_tokens + (THINKING_TOKENS if "thinking" in self.refused else 0),
            "messages": [
                {"role": message.role, "content": message.text}
                for message in request.messages
                if message.role != "system"
            ],
        }
        if request.schema:
            schema = strict_schema(request.schema, UNSUPPORTED)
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
