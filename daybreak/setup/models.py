"""Gets chat and embedding models into Ollama: from its library, from Hugging Face, or from a folder of weights."""

import hashlib
import math
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import requests
from rich.console import Console
from rich.filesize import decimal
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from daybreak.setup import hub
from daybreak.setup.hub import NoSuchRepo
from memory.errors import DaybreakError
from memory.home import home_folder
from memory.state import load_memory, save_memory
from tools import progress
from tools.env import env, is_loopback, local_only, set_env
from tools.files import typed_path
from tools.locks import held
from tools.model.errors import ModelError
from tools.model.ollama import DEFAULT_EMBED_MODEL, DEFAULT_MODEL
from tools.model.ollama_process import is_cloud
from tools.model.small.catalog import EMBEDDER
from tools.model.small.embedder import is_built_in
from tools.model.transport import Server
from tools.text import decode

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
LARGER_MODEL = "qwen3.5:4b"
# Ollama tells a size only as the download begins.
KNOWN_BYTES = {DEFAULT_MODEL: 2_700_000_000, LARGER_MODEL: 3_400_000_000, DEFAULT_EMBED_MODEL: 46_000_000}
# How Go words a request that got no answer, and the answers of a firewall, a proxy or a login page.
NETWORK_FAILURE = re.compile(
    r'(Get|Head) "http|(dial|read|proxyconnect) tcp|no such host|i/o timeout|connection re(set|fused)|unexpected EOF'
    r"|tls: |x509: |manifest: (?!40[14]|412)\d{3}\b|manifest: (EOF|invalid character '<')"
)
# The last Ollama known to turn safetensors into GGUF.
LAST_OLLAMA_TO_CONVERT = (0, 33)
# Most publishers put theirs in REPO-GGUF.
GGUF_COPIES = {"sentence-transformers/all-MiniLM-L6-v2": "second-state/All-MiniLM-L6-v2-Embedding-GGUF"}
LARGEST_8_BIT_GGUF_BYTES = 500_000_000
# Ollama does not read a repo's own Jinja template. By a marker in that template: (a turn, the reply's start, its end).
TEMPLATES = {
    "<|im_start|>": ("<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n", "<|im_start|>assistant\n", "<|im_end|>"),
    "<|start_header_id|>": (
        "<|start_header_id|>{{ .Role }}<|end_header_id|>\n\n{{ .Content }}<|eot_id|>",
        "<|start_header_id|>assistant<|end_header_id|>\n\n",
        "<|eot_id|>",
    ),
    "<start_of_turn>": (
        '<start_of_turn>{{ if eq .Role "assistant" }}model{{ else }}user{{ end }}\n{{ .Content }}<end_of_turn>\n',
        "<start_of_turn>model\n",
        "<end_of_turn>",
    ),
    "<|end|>": ("<|{{ .Role }}|>\n{{ .Content }}<|end|>\n", "<|assistant|>\n", "<|end|>"),
}


def add(server: Server, source: str) -> str:
    """Give Ollama a model from its library, a Hugging Face repo or a folder. Returns the model's name in Ollama."""
    if has_model(server, source):
        return source
    if (path := typed_path(source)).exists():
        return import_folder(server, path)
    if source.startswith(("/", ".", "~")):
        raise DaybreakError(f"{path} does not exist. Name a folder of weights, a Hugging Face repo or an Ollama tag.")
    repo = source.removeprefix("https://huggingface.co/").rstrip("/")
    if not re.fullmatch(r"[\w-]+/[\w.-]+", repo):
        pull(server, source)
        return source
    if has_model(server, model_name(repo)):
        return model_name(repo)
    try:
        return import_repo(server, repo)
    except NoSuchRepo as no_repo:
        # Ollama's library has names of this shape too.
        try:
            pull(server, source)
        except DaybreakError as error:
            raise DaybreakError(f"{no_repo} {error}") from None
    return source


def use(server: Server, name: str, in_place_of: str | None = None) -> None:
    """Record the model in .env, as the chat or the embedding model, whichever it is."""
    setting = "OLLAMA_EMBED_MODEL" if is_embedder(server, name) else "OLLAMA_MODEL"
    save_memory(f"substitute for {setting}", {name: in_place_of} if in_place_of else {})
    set_env(**{setting: name})
    # The desktop app and the Linux service have folders of their own, which an Ollama that we start must be told.
    modelfile = server.call("/api/show", {"model": name}).get("modelfile", "") if is_loopback(server.url) else ""
    blob = re.search(r"(?m)^FROM (.+)[/\\]blobs[/\\]sha256", modelfile)
    if blob and os.access(Path(blob[1], "blobs"), os.R_OK):
        set_env(OLLAMA_MODELS=str(Path(blob[1])))
    print(f"Using {name}: recorded as {setting} in .env.")
    if os.environ.get(setting, name) != name:
        print(f"Your environment sets {setting} too, and wins over .env. Unset it there.")
        os.environ[setting] = name


def ensure_chat_model(server: Server) -> None:
    """Get the chat model that .env names, or else one that suits this machine, and record it."""
    default = DEFAULT_MODEL
    if not env("OLLAMA_MODEL"):
        default, reason = _chat_model_for_this_machine_and_why(server)
        print(f"{reason}\n{WHAT_SIZE_ADDS}", flush=True)
    _pull_or_substitute(server, "OLLAMA_MODEL", default, FALLBACK_CHAT)


def _chat_model_for_this_machine_and_why(server: Server) -> tuple[str, str]:
    if not is_loopback(server.url):
        return DEFAULT_MODEL, f"The memory of Ollama's machine is not known, so the model is {DEFAULT_MODEL}."
    gigabytes = psutil.virtual_memory().total / 2**30
    memory = f"This machine has {gigabytes:.0f} GB of memory"
    if gigabytes < LARGER_MODEL_LEAST_GIGABYTES:
        return DEFAULT_MODEL, f"{memory}, so the model is {DEFAULT_MODEL}."
    if major_and_minor_version(server) < LARGER_MODEL_OLDEST_OLLAMA:
        return DEFAULT_MODEL, f"{memory}, but {LARGER_MODEL} needs a newer Ollama, so the model is {DEFAULT_MODEL}."
    return LARGER_MODEL, f"{memory}, so the model is {LARGER_MODEL}."


def ensure_embedder(server: Server) -> None:
    if not is_built_in(env("OLLAMA_EMBED_MODEL", DEFAULT_EMBED_MODEL)):
        _pull_or_substitute(server, "OLLAMA_EMBED_MODEL", DEFAULT_EMBED_MODEL, FALLBACK_EMBEDDER)


def _pull_or_substitute(server: Server, setting: str, default: str, fallback: str) -> None:
    """Pull and record the setting's model. Offline, an installed one or `fallback` stands in until a later call."""
    current = env(setting, default)
    wanted = load_memory(f"substitute for {setting}").get(current, current)
    try:
        if not has_model(server, wanted):
            pull(server, wanted)
    except LibraryUnreachable as error:
        embedder = fallback == FALLBACK_EMBEDDER
        found = current if has_model(server, current) else _best_installed_substitute(server, embedder=embedder)
        instead = f"taking {found}, which is installed" if found else f"importing {fallback} from Hugging Face"
        print(f"{error}\nFor now, {instead}. The next `daybreak start` tries {wanted} again.", flush=True)
        use(server, found or add(server, fallback), in_place_of=wanted)
    else:
        use(server, wanted)


def _best_installed_substitute(server: Server, *, embedder: bool) -> str | None:
    local = [model for model in installed_models(server) if not model.cloud]
    # The digest's thresholds are set for MiniLM.
    local.sort(key=lambda held: ("minilm" not in held.name.lower(), abs(math.log((held.size + 1) / PREFERRED_BYTES))))
    return next((model.name for model in local if is_embedder(server, model.name) == embedder), None)


class LibraryUnreachable(DaybreakError):
    """The library gave no answer, as opposed to not knowing the model."""


@dataclass(frozen=True)
class InstalledModel:
    name: str
    size: int
    cloud: bool


def ollama_version(server: Server) -> str:
    return str(server.call("/api/version").get("version", ""))


def major_and_minor_version(server: Server) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", ollama_version(server))[:2]))


def installed_models(server: Server) -> list[InstalledModel]:
    return [
        InstalledModel(model["name"].removesuffix(":latest"), model.get("size", 0), is_cloud(model["name"], model))
        for model in server.call("/api/tags").get("models") or ()
    ]


def has_model(server: Server, name: str) -> bool:
    return name.lower().removesuffix(":latest") in {model.name.lower() for model in installed_models(server)}


def is_embedder(server: Server, name: str) -> bool:
    return "embedding" in server.call("/api/show", {"model": name}).get("capabilities", ())


def pull(server: Server, tag: str) -> None:
    """Have Ollama download a model from its library, with a progress bar on a terminal."""
    if local_only():
        raise LibraryUnreachable(f"LOCAL_ONLY is set, so {tag} is not downloaded. Unset it for this one command.")
    known = KNOWN_BYTES.get(tag)
    print(f"Pulling {tag} from Ollama's library{f': about {decimal(known)}' if known else ''}.", flush=True)
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn(), TimeRemainingColumn()
    layers: dict[str, tuple[int, int]] = {}
    try:
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
            bar = display.add_task(f"Pulling {tag}", total=None)
            for event in server.stream("/api/pull", {"model": tag}, steady=False):
                if event.get("status") == "success":
                    return
                if event.get("total"):
                    if not (known or layers):
                        print(f"The download is about {decimal(event['total'])}.", flush=True)
                    layers[event.get("digest", "")] = event.get("completed", 0), event["total"]
                    completed, total = map(sum, zip(*layers.values(), strict=True))
                    display.update(bar, completed=completed, total=total)
    except ModelError as error:
        raise _pull_error(tag, str(error)) from None
    raise DaybreakError(f"The download of {tag} broke off. Run the command again: it resumes.")


def _pull_error(tag: str, cause: str) -> DaybreakError:
    if "does not exist" in cause or "invalid model name" in cause:
        return DaybreakError(f"Ollama's library has no model {tag}. See https://ollama.com/library.")
    if "newer version" in cause or re.search(r"\b412: ", cause):
        advice = "Upgrade it from https://ollama.com/download and try again."
        return DaybreakError(f"{tag} requires a newer version of Ollama. {advice}")
    if NETWORK_FAILURE.search(cause):
        return LibraryUnreachable(f"Can't reach Ollama's library for {tag}. {cause} Check the network.")
    return DaybreakError(f"Can't pull {tag}. {cause} Mend that and run this again: the download resumes.")


def model_name(source: str) -> str:
    """The name in Ollama for a repo, folder or file: the last part of its path, in the letters that Ollama allows."""
    return re.sub(r"[^a-z0-9._-]+", "-", Path(source).name.lower().removesuffix(".gguf")).strip("-._") or "imported"


def import_repo(server: Server, repo: str) -> str:
    """Download a Hugging Face repo into Ollama, and return the model's name. An interrupted download resumes."""
    if local_only():
        raise DaybreakError(f"LOCAL_ONLY is set, so {repo} is not downloaded. Unset it for this one command.")
    name, converts, listed = model_name(repo), _converts_safetensors(server), hub.listing(repo)
    if not converts and not _best_gguf({path: file.size for path, file in listed.items()}):
        with suppress(NoSuchRepo):
            copy = GGUF_COPIES.get(repo, f"{repo}-GGUF")
            listed, repo = hub.listing(copy), copy
    sizes = {path: file.size for path, file in listed.items()}
    files = [listed[file] for file in _files_to_import(sizes, repo, converts)]
    with held(f"download-{name}", 0, DaybreakError(f"Another command is downloading {repo}. Wait for it to end.")):
        folder = home_folder("downloads") / name
        hub.require_space(folder.parent, missing := hub.missing_bytes(files, folder))
        print(f"Downloading {repo} from Hugging Face: {decimal(missing)}.", flush=True)
        for file in files:
            hub.download(file, folder)
        _upload_and_create_model(server, name, folder, [file.name for file in files])
        shutil.rmtree(folder)
    return name


def import_folder(server: Server, source: Path) -> str:
    folder = source if source.is_dir() else source.parent
    found = [*folder.glob("*"), *folder.glob("*/config.json")] if source.is_dir() else [source]
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in found if path.is_file()}
    name = model_name(str(source.resolve()))
    _upload_and_create_model(server, name, folder, _files_to_import(sizes, str(source), _converts_safetensors(server)))
    return name


def _converts_safetensors(server: Server) -> bool:
    return (0, 0) < major_and_minor_version(server) <= LAST_OLLAMA_TO_CONVERT


def _upload_and_create_model(server: Server, name: str, folder: Path, names: list[str]) -> None:
    # Through the API: `ollama create` loses 1_Pooling/config.json, which embedding models need.
    files = {file: _upload(server, folder / file) for file in progress.track(names, f"Reading {name}")}
    progress.say(f"Importing {name}; this can take a few minutes")
    list(server.stream("/api/create", {"model": name, "files": files, **_chat_settings(folder, names)}, steady=False))


def _files_to_import(sizes: dict[str, int], source: str, converts: bool) -> list[str]:
    """The names of the files that Ollama needs: the safetensors if it `converts` those, else one GGUF file."""
    has_safetensors = any(re.fullmatch(r"[^/]+\.safetensors", name) for name in sizes)
    if has_safetensors and converts:
        wanted = r"[^/]+\.(json|txt|jinja|model|safetensors)|\d_\w+/config\.json"
        return [name for name in sizes if re.fullmatch(wanted, name)]
    if gguf := _best_gguf(sizes):
        return [gguf]
    if has_safetensors:
        raise DaybreakError(
            f"{source} has only safetensors, which this Ollama no longer converts. "
            "Name a GGUF file or repo of the model, or a tag from https://ollama.com/library."
        )
    raise DaybreakError(f"{source} holds no .safetensors, nor a model in one .gguf file. Name a source that does.")


def _best_gguf(sizes: dict[str, int]) -> str | None:
    """The name of the GGUF file to take: the one in 8 bits if that is small, else the one in 4 if there is one."""

    def preference(name: str) -> tuple[bool, bool, bool, str]:
        eight_bits = "q8_0" in name.lower()
        is_small = sizes[name] < LARGEST_8_BIT_GGUF_BYTES
        return not (eight_bits and is_small), "q4_k_m" not in name.lower(), not eight_bits, name

    whole = [name for name in sizes if name.endswith(".gguf") and not re.search(r"mmproj|-\d+-of-\d+\.", name)]
    return min(whole, key=preference, default=None)


def _chat_settings(folder: Path, names: list[str]) -> dict[str, object]:
    """The quantization, template and stop word for Ollama to create a chat model with. Empty for other models."""
    configs = [folder / name for name in names if name.startswith(("tokenizer_c", "chat_t"))]
    config_text = "".join(decode(path.read_bytes()) for path in configs)
    if "chat_template" not in config_text and "chat_template.jinja" not in names:
        return {}
    for marker, (turn, reply, stop) in TEMPLATES.items():
        if marker in config_text:
            template = "{{- range .Messages }}" + turn + "{{ end }}" + reply
            return {"quantize": "q8_0", "template": template, "parameters": {"stop": [stop]}}
    return {"quantize": "q8_0"}


def _upload(server: Server, path: Path) -> str:
    """Send a file to Ollama unless it has it already, and return the digest that it is known by."""
    try:
        with path.open("rb") as blob, server.session() as session:
            digest = "sha256:" + hashlib.file_digest(blob, "sha256").hexdigest()
            url = f"{server.url}/api/blobs/{digest}"
            # The server hangs up on the upload of a blob that it has.
            if not session.head(url, timeout=60).ok:
                blob.seek(0)
                session.post(url, data=blob, timeout=600).raise_for_status()
    except (OSError, requests.RequestException) as error:
        raise DaybreakError(f"Can't hand {path} to {server}: {error}. Check the file and the disk.") from None
    return digest
