"""Ollama's own API."""

import math
import re
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from memory.errors import UsageError
from memory.state import load_memory, save_memory
from tools.env import env, local_only
from tools.locks import held
from tools.model.errors import ModelError, ModelMissing, ModelUnavailable, PromptTooLong
from tools.model.ollama_process import ensure_running, is_cloud
from tools.model.provider import BUDGETS_BY_SPEED, HOSTED, Budget, Reply, Request, with_settings
from tools.model.tokens import clip
from tools.model.transport import Refused, Server

DEFAULT_MODEL = "qwen3.5:2b"
DEFAULT_EMBED_MODEL = "all-minilm"
DEFAULT_PORT = 11434
# A model's own penalties count the prompt's end, and so punish the copying of titles and figures.
SAMPLING = {"presence_penalty": 0, "frequency_penalty": 0, "repeat_penalty": 1.0}
# On Apple silicon, Ollama's MLX runner keeps up to 8 GB of old prompts. Only unloading the model frees them.
CALLS_BETWEEN_WEIGHINGS = 25
MOST_GROWTH_BYTES = 1e9
LONGEST_WAIT_SECONDS = 86_400
FEWEST_SPEED_SAMPLES, MOST_SPEED_SAMPLES, FEWEST_TOKENS_OF_A_SAMPLE = 3, 20, 128
# A step once reached is kept down to this share of its speed, so that it does not flicker.
LEAST_SHARE_TO_KEEP_A_STEP = 0.75


def ollama_url() -> str:
    """The address of the user's Ollama: OLLAMA_BASE_URL, else OLLAMA_HOST, read as Ollama reads it."""
    text = (env("OLLAMA_BASE_URL") or env("OLLAMA_HOST") or "127.0.0.1").strip("\"'")
    if text == "ollama.com":
        return "https://ollama.com"
    try:
        address = urlsplit(text if "://" in text else "//" + ("[::]" if text == "::" else text))
        port = address.port or {"": DEFAULT_PORT, "http": 80, "https": 443}[address.scheme]
    except (ValueError, KeyError):
        raise UsageError(f"{text!r} is not an Ollama address. Set OLLAMA_BASE_URL=http://HOST:11434 in .env.") from None
    host = address.hostname or "0.0.0.0"
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    login = address.netloc[: address.netloc.rfind("@") + 1]
    path = re.sub(r"(/api|/v1)?/*$", "", address.path)
    return f"{address.scheme or 'http'}://{login}{f'[{host}]' if ':' in host else host}:{port}{path}"


def ollama_server(deadline: float = math.inf) -> Server:
    """The user's Ollama, started first if it is installed here and stopped."""
    server = Server("Ollama", ollama_url(), deadline=deadline)
    ensure_running(server)
    return server


class Ollama:
    def __init__(self, name: str, deadline: float, *, cloud_allowed: bool = False) -> None:
        self.name, self.deadline, self.cloud_allowed = name, deadline, cloud_allowed
        self._embed_tokens = 8192
        self._calls_since_load, self._least_bytes = 0, math.inf

    @cached_property
    def _server(self) -> Server:
        return ollama_server(self.deadline)

    @cached_property
    def _details(self) -> dict[str, Any]:
        """Ollama's description of the model. Raises for a cloud model that is not allowed."""
        self._refuse_cloud(is_cloud(self.name, {}) or urlsplit(ollama_url()).hostname == "ollama.com")
        with self._clearer_errors():
            details = self._server.call("/api/show", {"model": self.name})
        self._refuse_cloud(is_cloud(self.name, details))
        return details

    def _refuse_cloud(self, cloud: bool) -> None:
        if cloud and local_only():
            raise ModelUnavailable(f"LOCAL_ONLY is set, and {self.name} runs in Ollama's cloud. Choose a local model.")
        if cloud and not self.cloud_allowed:
            raise ModelUnavailable(
                f"{self.name} runs in Ollama's cloud, so nothing was sent to it. Choose a local model, "
                "or name this one for the agent under [models] in daybreak.toml."
            )

    @cached_property
    def budget(self) -> Budget:
        """The model's budget of tokens. It is settled once a run, since another context would load the model again."""
        return self.limited_budget(HOSTED if is_cloud(self.name, self._details) else self._budget_for_its_speed())

    def _budget_for_its_speed(self) -> Budget:
        # Ollama counts the tokens that it had cached as read. So a sample can only flatter, and slow ones are believed.
        known = load_memory(self._speed_key)
        speeds, before = sorted(speed for _, _, speed in known.get("samples", [])), known.get("step", 0)
        speed = speeds[len(speeds) // 4] if len(speeds) >= FEWEST_SPEED_SAMPLES else 0
        needed = {step: step * (LEAST_SHARE_TO_KEEP_A_STEP if step <= before else 1) for step in BUDGETS_BY_SPEED}
        if (reached := max(step for step in needed if speed >= needed[step])) != before:
            save_memory(self._speed_key, known | {"step": reached})
        return BUDGETS_BY_SPEED[reached]

    def _record_speed(self, prompt: str, tokens: int, seconds: float) -> None:
        if tokens < FEWEST_TOKENS_OF_A_SAMPLE or seconds <= 0:
            return
        known = load_memory(self._speed_key)
        samples, half = known.get("samples", []), len(prompt) // 2
        # A prompt whose first half was sent before may have come mostly from the cache.
        if not any(zlib.crc32(prompt[:length].encode()) == start for start, length, _ in samples):
            samples.append([zlib.crc32(prompt[:half].encode()), half, tokens / seconds])
            save_memory(self._speed_key, known | {"samples": samples[-MOST_SPEED_SAMPLES:]})

    def limited_budget(self, budget: Budget) -> Budget:
        facts = self._details.get("model_info") or {}
        return with_settings(budget, facts.get(f"{facts.get('general.architecture')}.context_length"))

    @property
    def version(self) -> str:
        """The model's name with the time of its last change, so that other weights give another version."""
        return f"{self.name} of {self._details.get('modified_at')}"

    @property
    def may_think(self) -> bool:
        return "thinking" in self._details.get("capabilities", ()) or "<think>" in self._details.get("template", "")

    @property
    def _speed_key(self) -> str:
        return f"reading speed of {self.name} at {self._server.url.rpartition('@')[2]}"

    def load(self) -> None:
        _ = self._details
        if self._bytes_in_memory() is None:
            # An empty prompt only loads. The settings are a real call's, or that would load the model again.
            with self._exclusive_use():
                list(self._server.stream("/api/generate", self._body(Request([], max_tokens=1, temperature=0))))

    def _bytes_in_memory(self) -> int | None:
        loaded = self._server.call("/api/ps")["models"]
        sizes = {model["name"].lower().removesuffix(":latest"): model.get("size", 0) for model in loaded}
        return sizes.get(self.name.lower().removesuffix(":latest"))

    def _has_outgrown_its_start(self) -> bool:
        """Whether the loaded model has grown too much. It is weighed before the second call, and then now and again."""
        self._calls_since_load += 1
        with suppress(ModelError, LookupError, TypeError):  # A proxy may not serve /api/ps.
            if self._calls_since_load % CALLS_BETWEEN_WEIGHINGS == 2 and (size := self._bytes_in_memory()):
                self._least_bytes = min(self._least_bytes, size)
                return size - self._least_bytes >= MOST_GROWTH_BYTES
        return False

    def complete(self, request: Request) -> Reply:
        reply = Reply()
        with self._exclusive_use():
            body = self._body(request)
            if self._has_outgrown_its_start():
                body["keep_alive"] = 0
                self._calls_since_load, self._least_bytes = 0, math.inf
            for event in self._server.stream("/api/generate", body):
                reply.add(event.get("response") or "", request)
                reply.add_chances(event.get("logprobs"))
                if event.get("done"):
                    reply.cut_short = event.get("done_reason") == "length"
                    reply.tokens_read = event.get("prompt_eval_count", 0)
                    reply.tokens_written = event.get("eval_count", 0)
                    prompt = request.text_of("system") + request.text_of("user")
                    self._record_speed(prompt, reply.tokens_read, event.get("prompt_eval_duration", 0) / 1e9)
                    return reply
        # Ollama ends a model that repeats one token in just this way: status 200, and no error.
        raise ModelError(f"{self.name} stopped in the middle of its reply. If that keeps happening, try another model.")

    def _body(self, request: Request) -> dict[str, Any]:
        options: dict[str, Any] = {"num_ctx": self.budget.context, "num_predict": request.max_tokens, **SAMPLING}
        options |= {"temperature": request.temperature, **({"stop": list(request.stop)} if request.stop else {})}
        body: dict[str, Any] = {"model": self.name, "stream": True, "think": False, "options": options}
        body |= {"truncate": False, "shift": False}  # Left on, these drop the start of a long prompt without a word.
        if request.wants_chances:
            body |= {"logprobs": True, "top_logprobs": 20}
        if request.schema:
            body["format"] = request.schema
        return body | {"system": request.text_of("system"), "prompt": request.text_of("user")}

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """A vector for each text. Texts that the model refuses as too long are cut and sent again."""
        # A passage's start is enough to rank it by. Ollama cuts ASCII itself, but may refuse other long text.
        while True:
            starts = [text if text.isascii() else clip(text, self._embed_tokens) for text in texts]
            try:
                with self._exclusive_use():
                    return list(self._server.call("/api/embed", {"model": self.name, "input": starts})["embeddings"])
            except PromptTooLong:
                if self._embed_tokens <= 32:
                    raise
                self._embed_tokens //= 2

    @contextmanager
    def _exclusive_use(self) -> Iterator[None]:
        """Hold the lock by which agents take turns, so that waiting for another is not mistaken for a hang."""
        _ = self._details  # Refuses a cloud model before any text is sent.
        busy = ModelUnavailable("Another agent kept the model busy until this run's time ran out.")
        with ExitStack() as turn, self._clearer_errors():
            # Whoever waits holds the first lock, so an agent with many prompts can't take turn after turn.
            with held("model-queue", min(self.deadline - time.monotonic(), LONGEST_WAIT_SECONDS), busy):
                turn.enter_context(held("model", min(self.deadline - time.monotonic(), LONGEST_WAIT_SECONDS), busy))
            yield

    @contextmanager
    def _clearer_errors(self) -> Iterator[None]:
        """Turn Ollama's refusals of a missing model and of a long prompt into errors that say what to do."""
        try:
            yield
        except Refused as refusal:
            if refusal.status == 404:
                raise ModelMissing(f"Ollama has no model {self.name}. Run `daybreak model add {self.name}`.") from None
            if re.search("context (length|size)", refusal.reason):
                message = f"A prompt was too long for {self.name}, and was refused rather than cut."
                raise PromptTooLong(message) from None
            raise
