"""Which model an agent gets. Private inputs reach a hosted one only for an agent named under [models]."""

from dataclasses import dataclass

from memory.errors import UsageError
from tools.env import base_url, env
from tools.model.anthropic import Anthropic
from tools.model.ollama import DEFAULT_EMBED_MODEL, DEFAULT_MODEL, Ollama
from tools.model.openai import OpenAI
from tools.model.provider import ChatProvider, Embedder
from tools.model.small.embedder import LocalEmbedder
from tools.model.transport import Server
from tools.text import suggest

PROVIDERS = ("ollama", "openai", "anthropic")


@dataclass(frozen=True)
class Choice:
    """A provider and a model's name, as chosen for one agent."""

    provider: str
    name: str
    named: bool
    """Whether the user chose it for this very agent."""

    def chat(self, deadline: float) -> ChatProvider:
        """The client for the chosen chat model."""
        if self.provider == "openai":
            return OpenAI(self.name, _openai_server(deadline))
        if self.provider == "anthropic":
            headers = {"x-api-key": env("ANTHROPIC_API_KEY"), "anthropic-version": "2023-06-01"}
            url = base_url("ANTHROPIC_BASE_URL", "https://api.anthropic.com").removesuffix("/v1")
            return Anthropic(self.name, Server("Anthropic", url, headers, deadline))
        return Ollama(self.name, deadline, cloud_allowed=self.named)

    def embedder(self, deadline: float) -> Embedder:
        """The client for embeddings: a local one, unless the chat model is hosted and a hosted embedder is set up."""
        # A hosted embedder serves only an agent whose prompts go to a hosted model anyway.
        if self.provider != "ollama":
            if key := env("VOYAGE_API_KEY"):
                url = base_url("VOYAGE_BASE_URL", "https://api.voyageai.com/v1")
                return OpenAI(env("VOYAGE_MODEL", "voyage-4"), Server("Voyage", url, _bearer(key), deadline))
            if name := env("OPENAI_EMBED_MODEL"):
                return OpenAI(name, _openai_server(deadline))
        return LocalEmbedder(Ollama(env("OLLAMA_EMBED_MODEL", DEFAULT_EMBED_MODEL), deadline))


def choose(named: str | None, *, private: bool) -> Choice:
    """The model for an agent. One with `private` inputs gets Ollama's, unless another is `named` for it.

    `named` is the agent's entry under [models]: PROVIDER:MODEL, a provider alone, or an Ollama tag.
    """
    if named:
        provider, _, name = named.partition(":")
        provider, name = (provider.lower(), name) if provider.lower() in PROVIDERS else ("ollama", named)
    else:
        provider, name = env("LLM_PROVIDER", "ollama").lower(), ""
        if provider not in PROVIDERS:
            raise UsageError(f"LLM_PROVIDER in .env must be ollama, openai or anthropic.{suggest(provider, PROVIDERS)}")
        if private:
            provider = "ollama"
    setting = f"{provider.upper()}_MODEL"
    name = name or env(setting, DEFAULT_MODEL if provider == "ollama" else "")
    if not name:
        raise UsageError(f"No model is named for {provider}. Set {setting} in .env.")
    return Choice(provider, name, named=bool(named))


def _openai_server(deadline: float) -> Server:
    url = base_url("OPENAI_BASE_URL", "https://api.openai.com/v1")
    return Server("The OpenAI-compatible server", url, _bearer(env("OPENAI_API_KEY")), deadline)


def _bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}
