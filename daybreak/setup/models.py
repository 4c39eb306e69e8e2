"""Gets the chat and embedding models, from wherever they can be had."""

import math
import os
import re

import psutil

from daybreak.setup import library, weights
from daybreak.setup.hub import NoSuchRepo
from daybreak.setup.library import LARGER_MODEL, LibraryUnreachable
from memory.errors import DaybreakError
from memory.state import load_memory, save_memory
from tools.env import env, is_loopback, set_env
from tools.files import typed_path
from tools.model.ollama import DEFAULT_EMBED_MODEL, DEFAULT_MODEL
from tools.model.small.catalog import EMBEDDER
from tools.model.small.embedder import is_built_in
from tools.model.transport import Server

FALLBACK_CHAT = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
FALLBACK_EMBEDDER = EMBEDDER.repo
# Of several installed chat models, the one nearest in size to the default is taken.
PREFERRED_BYTES = 2.5e9
LARGER_MODEL_LEAST_GIGABYTES = 14  # A machine sold with 16 reports less.
LARGER_MODEL_OLDEST_OLLAMA = (0, 30)
WHAT_SIZE_ADDS = (
    "A larger one, such as qwen3:8b, is slower. If it passes Daybreak's trial, the assistant can search again, join "
    "sources and query several tables. `daybreak model add NAME --use` switches, and `daybreak doctor` runs the trial."
)


def add(server: Server, source: str) -> str:
    """Give Ollama a model from its library, a Hugging Face repo or a folder. Returns the model's name in Ollama."""
    if library.has_model(server, source):
        return source
    if (path := typed_path(source)).exists():
        return weights.import_folder(server, path)
    if source.startswith(("/", ".", "~")):
        raise DaybreakError(f"{path} does not exist. Name a folder of weights, a Hugging Face repo or an Ollama tag.")
    repo = source.removeprefix("https://huggingface.co/").rstrip("/")
    if not re.fullmatch(r"[\w-]+/[\w.-]+", repo):
        library.pull(server, source)
        return source
    if library.has_model(server, weights.model_name(repo)):
        return weights.model_name(repo)
    try:
        return weights.import_repo(server, repo)
    except NoSuchRepo as no_repo:
        # Ollama's library has names of this shape too.
        try:
            library.pull(server, source)
        except DaybreakError as error:
            raise DaybreakError(f"{no_repo} {error}") from None
    return source


def use(server: Server, name: str, in_place_of: str | None = None) -> None:
    """Record the model in .env, as the chat or the embedding model, whichever it is."""
    setting = "OLLAMA_EMBED_MODEL" if library.is_embedder(server, name) else "OLLAMA_MODEL"
    save_memory(f"substitute for {setting}", {name: in_place_of} if in_place_of else {})
    set_env(**{setting: name})
    # The desktop app and the Linux service have folders of their own, which an Ollama that we start must be told.
    if is_loopback(server.url) and (folder := library.models_folder(server, name)):
        set_env(OLLAMA_MODELS=str(folder))
    print(f"Using {name}: recorded as {setting} in .env.")
    if os.environ.get(setting, name) != name:
        print(f"Your environment sets {setting} too, and wins over .env. Unset it there.")
        os.environ[setting] = name


def ensure_chat_model(server: Server) -> None:
    """Get the chat model that .env names, or else one that suits this machine, and record it."""
    default = DEFAULT_MODEL
    if not env("OLLAMA_MODEL"):
        default, reason = _default_chat_model(server)
        print(f"{reason}\n{WHAT_SIZE_ADDS}", flush=True)
    _pull_or_substitute(server, "OLLAMA_MODEL", default, FALLBACK_CHAT)


def _default_chat_model(server: Server) -> tuple[str, str]:
    """The chat model that suits this machine's memory, and why."""
    if not is_loopback(server.url):
        return DEFAULT_MODEL, f"The memory of Ollama's machine is not known, so the model is {DEFAULT_MODEL}."
    gigabytes = psutil.virtual_memory().total / 2**30
    has_model = f"This machine has {gigabytes:.0f} GB of memory"
    if gigabytes < LARGER_MODEL_LEAST_GIGABYTES:
        return DEFAULT_MODEL, f"{has_model}, so the model is {DEFAULT_MODEL}."
    if library.major_and_minor_version(server) < LARGER_MODEL_OLDEST_OLLAMA:
        return DEFAULT_MODEL, f"{has_model}, but {LARGER_MODEL} needs a newer Ollama, so the model is {DEFAULT_MODEL}."
    return LARGER_MODEL, f"{has_model}, so the model is {LARGER_MODEL}."


def ensure_embedder(server: Server) -> None:
    """Get the embedding model that .env names, unless it is the built-in one."""
    if not is_built_in(env("OLLAMA_EMBED_MODEL", DEFAULT_EMBED_MODEL)):
        _pull_or_substitute(server, "OLLAMA_EMBED_MODEL", DEFAULT_EMBED_MODEL, FALLBACK_EMBEDDER)


def _pull_or_substitute(server: Server, setting: str, default: str, fallback: str) -> None:
    """Pull the model that the setting names, and record it in .env.

    Without a network, an installed model or `fallback` stands in, until a later call can get the one that was wanted.
    """
    current = env(setting, default)
    wanted = load_memory(f"substitute for {setting}").get(current, current)
    try:
        if not library.has_model(server, wanted):
            library.pull(server, wanted)
    except LibraryUnreachable as error:
        embedder = fallback == FALLBACK_EMBEDDER
        found = current if library.has_model(server, current) else _best_installed(server, embedder=embedder)
        instead = f"taking {found}, which is installed" if found else f"importing {fallback} from Hugging Face"
        print(f"{error}\nFor now, {instead}. The next `daybreak start` tries {wanted} again.", flush=True)
        use(server, found or add(server, fallback), in_place_of=wanted)
    else:
        use(server, wanted)


def _best_installed(server: Server, *, embedder: bool) -> str | None:
    """The name of the installed chat or embedding model that is best to stand in, or None if there is none."""
    local = [model for model in library.installed_models(server) if not model.cloud]
    # The digest's thresholds are set for MiniLM.
    local.sort(
        key=lambda model: ("minilm" not in model.name.lower(), abs(math.log((model.size + 1) / PREFERRED_BYTES)))
    )
    return next((model.name for model in local if library.is_embedder(server, model.name) == embedder), None)
