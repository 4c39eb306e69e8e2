"""Which model an agent gets. Private inputs reach a hosted one only for an agent named under [models]."""

from memory.errors import UsageError
from tools.env import base_url, env
from tools.model.hosted import Anthropic, OpenAI
from tools.model.ollama import DEFAULT_EMBED_MODEL, DEFAULT_MODEL, Ollama
from tools.model.provider import ChatProvider, Embedder
from tools.model.small.embedder import LocalEmbedder
from tools.model.transport import Server
from tools.text import suggest

PROVIDERS = ("ollama", "openai", "anthropic")


def clients_for(named: str | None, deadline: float, *, private: bool) -> tuple[ChatProvider, Embedder]:
    """An agent's chat model and embedder. One with `private` inputs gets Ollama's, unless another is `named` for it.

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
    local_embedder = LocalEmbedder(Ollama(env("OLLAMA_EMBED_MODEL", DEFAULT_EMBED_MODEL), deadline))
    if provider == "ollama":
        return Ollama(name, deadline, cloud_allowed=bool(named)), local_embedder
    # A hosted embedder serves only an agent whose prompts go to a hosted model anyway.
    embedder = _hosted_embedder(deadline) or local_embedder
    if provider == "openai":
        return OpenAI(name, _openai_server(deadline)), embedder
    headers = {"x-api-key": env("ANTHROPIC_API_KEY"), "anthropic-version": "2023-06-01"}
    url = base_url("ANTHROPIC_BASE_URL", "https://api.anthropic.com").removesuffix("/v1")
    return Anthropic(name, Server("Anthropic", url, headers, deadline)), embedder


def _hosted_embedder(deadline: float) -> Embedder | None:
    if key := env("VOYAGE_API_KEY"):
        url = base_url("VOYAGE_BASE_URL", "https://api.voyageai.com/v1")
        return OpenAI(env("VOYAGE_MODEL", "voyage-4"), Server("Voyage", url, _bearer_header(key), deadline))
    return OpenAI(name, _openai_server(deadline)) if (name := env("OPENAI_EMBED_MODEL")) else None


def _openai_server(deadline: float) -> Server:
    url = base_url("OPENAI_BASE_URL", "https://api.openai.com/v1")
    return Server("The OpenAI-compatible server", url, _bearer_header(env("OPENAI_API_KEY")), deadline)


def _bearer_header(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}
