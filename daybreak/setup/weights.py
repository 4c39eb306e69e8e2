"""Imports a model's weights into Ollama, from a folder or from Hugging Face."""

import hashlib
import os
import re
import shutil
from pathlib import Path

import requests

from memory.errors import DaybreakError
from memory.home import home_folder
from tools import progress
from tools.env import local_only
from tools.model.transport import Server
from tools.text import decode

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


class NoSuchRepo(DaybreakError):
    """Hugging Face does not give this repo out."""


def model_name(source: str) -> str:
    return re.sub(r"[^a-z0-9._-]+", "-", Path(source).name.lower().removesuffix(".gguf")).strip("-._") or "imported"


def import_repo(server: Server, repo: str) -> str:
    """Download, import and remove the download. One that is interrupted resumes."""
    if local_only():
        raise DaybreakError(f"LOCAL_ONLY is set, so {repo} is not downloaded. Unset it for this one command.")
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download, list_repo_files

    folder = home_folder("downloads") / model_name(repo)
    try:
        names = list_repo_files(repo)
    except Exception as error:  # The hub's errors share no narrower base.
        raise NoSuchRepo(f"Can't get {repo} from Hugging Face ({type(error).__name__}). Check the name.") from None
    for name in _needed(names, repo):
        try:
            hf_hub_download(repo, name, local_dir=folder)
        except Exception as error:
            raise DaybreakError(f"Can't download {name} of {repo}: {error}. Check the network and disk.") from None
    name = import_folder(server, folder)
    shutil.rmtree(folder)
    return name


def import_folder(server: Server, source: Path) -> str:
    """`source` is a folder of safetensors, or a GGUF file or its folder. Gives the model's name in Ollama."""
    folder = source if source.is_dir() else source.parent
    found = [*folder.glob("*"), *folder.glob("*/config.json")] if source.is_dir() else [source]
    names = _needed([path.relative_to(folder).as_posix() for path in found], str(source))
    name = model_name(str(source.resolve()))
    # Through the API: `ollama create` loses 1_Pooling/config.json, which embedding models need.
    files = {file: _upload(server, folder / file) for file in progress.track(names, f"Reading {name}")}
    progress.say(f"Converting {name}; this can take a few minutes")
    for _ in server.stream(
        "/api/create", {"model": name, "files": files, **_chat_settings(folder, names)}, steady=False
    ):
        pass
    return name


def _needed(names: list[str], source: str) -> list[str]:
    if any(re.fullmatch(r"[^/]+\.safetensors", name) for name in names):
        wanted = r"[^/]+\.(json|txt|jinja|model|safetensors)|\d_\w+/config\.json"
        return [name for name in names if re.fullmatch(wanted, name)]
    if ggufs := sorted(name for name in names if name.endswith(".gguf") and "mmproj" not in name):
        return [next((name for name in ggufs if "q4_k_m" in name.lower()), ggufs[0])]
    raise DaybreakError(f"{source} holds no .safetensors or .gguf weights. Name a repo or folder that does.")


def _chat_settings(folder: Path, names: list[str]) -> dict[str, object]:
    own = "".join(decode((folder / name).read_bytes()) for name in names if name.startswith(("tokenizer_c", "chat_t")))
    if "chat_template" not in own and "chat_template.jinja" not in names:
        return {}
    for marker, (turn, reply, stop) in TEMPLATES.items():
        if marker in own:
            template = "{{- range .Messages }}" + turn + "{{ end }}" + reply
            return {"quantize": "q8_0", "template": template, "parameters": {"stop": [stop]}}
    return {"quantize": "q8_0"}


def _upload(server: Server, path: Path) -> str:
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
