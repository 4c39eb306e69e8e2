"""Imports a model's weights into Ollama, from a folder or from Hugging Face."""

import hashlib
import re
import shutil
from contextlib import suppress
from pathlib import Path

import requests
from rich.filesize import decimal

from daybreak.setup import hub, library
from daybreak.setup.hub import NoSuchRepo
from memory.errors import DaybreakError
from memory.home import home_folder
from tools import progress
from tools.env import local_only
from tools.locks import held
from tools.model.small.catalog import HubFile
from tools.model.transport import Server
from tools.text import decode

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


def model_name(source: str) -> str:
    """The name in Ollama for a repo, folder or file: the last part of its path, in the letters that Ollama allows."""
    return re.sub(r"[^a-z0-9._-]+", "-", Path(source).name.lower().removesuffix(".gguf")).strip("-._") or "imported"


def import_repo(server: Server, repo: str) -> str:
    """Download a Hugging Face repo into Ollama, and return the model's name. An interrupted download resumes."""
    if local_only():
        raise DaybreakError(f"LOCAL_ONLY is set, so {repo} is not downloaded. Unset it for this one command.")
    name, converts, listed = model_name(repo), _converts_safetensors(server), hub.listing(repo)
    if not converts and not _best_gguf(_sizes(listed)):
        with suppress(NoSuchRepo):
            copy = GGUF_COPIES.get(repo, f"{repo}-GGUF")
            listed, repo = hub.listing(copy), copy
    files = [listed[file] for file in _files_to_import(_sizes(listed), repo, converts)]
    with held(f"download-{name}", 0, DaybreakError(f"Another command is downloading {repo}. Wait for it to end.")):
        folder = home_folder("downloads") / name
        hub.require_space(folder.parent, missing := hub.missing_bytes(files, folder))
        print(f"Downloading {repo} from Hugging Face: {decimal(missing)}.", flush=True)
        for file in files:
            hub.download(file, folder)
        _create_model(server, name, folder, [file.name for file in files])
        shutil.rmtree(folder)
    return name


def import_folder(server: Server, source: Path) -> str:
    """Import a GGUF file or a folder of weights into Ollama, and return the model's name."""
    folder = source if source.is_dir() else source.parent
    found = [*folder.glob("*"), *folder.glob("*/config.json")] if source.is_dir() else [source]
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in found if path.is_file()}
    name = model_name(str(source.resolve()))
    _create_model(server, name, folder, _files_to_import(sizes, str(source), _converts_safetensors(server)))
    return name


def _sizes(files: dict[str, HubFile]) -> dict[str, int]:
    return {name: file.size for name, file in files.items()}


def _converts_safetensors(server: Server) -> bool:
    return (0, 0) < library.major_and_minor_version(server) <= LAST_OLLAMA_TO_CONVERT


def _create_model(server: Server, name: str, folder: Path, names: list[str]) -> None:
    """Upload the named files of the folder, and have Ollama make a model of them."""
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
