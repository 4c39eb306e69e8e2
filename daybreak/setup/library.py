"""Lists the models that an Ollama has, and pulls more from its library."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.filesize import decimal
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from memory.errors import DaybreakError
from tools.env import local_only
from tools.model.errors import ModelError
from tools.model.ollama import DEFAULT_EMBED_MODEL, DEFAULT_MODEL
from tools.model.ollama_process import is_cloud
from tools.model.transport import Server

LARGER_MODEL = "qwen3.5:4b"
# Ollama tells a size only as the download begins.
KNOWN_BYTES = {DEFAULT_MODEL: 2_700_000_000, LARGER_MODEL: 3_400_000_000, DEFAULT_EMBED_MODEL: 46_000_000}
# How Go words a request that got no answer, and the answers of a firewall, a proxy or a login page.
NETWORK_FAILURE = re.compile(
    r'(Get|Head) "http|(dial|read|proxyconnect) tcp|no such host|i/o timeout|connection re(set|fused)|unexpected EOF'
    r"|tls: |x509: |manifest: (?!40[14]|412)\d{3}\b|manifest: (EOF|invalid character '<')"
)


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
    """The first two numbers of Ollama's version, or none if it tells none."""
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


def models_folder(server: Server, name: str) -> Path | None:
    """The folder where the server keeps this model, or None if this user can't read it."""
    blob = re.search(
        r"(?m)^FROM (.+)[/\\]blobs[/\\]sha256", server.call("/api/show", {"model": name}).get("modelfile", "")
    )
    return Path(blob[1]) if blob and os.access(Path(blob[1], "blobs"), os.R_OK) else None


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
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
            bar = progress.add_task(f"Pulling {tag}", total=None)
            for event in server.stream("/api/pull", {"model": tag}, steady=False):
                if event.get("status") == "success":
                    return
                if event.get("total"):
                    if not (known or layers):
                        print(f"The download is about {decimal(event['total'])}.", flush=True)
                    layers[event.get("digest", "")] = event.get("completed", 0), event["total"]
                    completed, total = map(sum, zip(*layers.values(), strict=True))
                    progress.update(bar, completed=completed, total=total)
    except ModelError as error:
        raise _pull_error(tag, str(error)) from None
    raise DaybreakError(f"The download of {tag} broke off. Run the command again: it resumes.")


def _pull_error(tag: str, cause: str) -> DaybreakError:
    """The error for a failed pull, with advice that fits Ollama's own message."""
    if "does not exist" in cause or "invalid model name" in cause:
        return DaybreakError(f"Ollama's library has no model {tag}. See https://ollama.com/library.")
    if "newer version" in cause or re.search(r"\b412: ", cause):
        return DaybreakError(
            f"{tag} requires a newer version of Ollama. Upgrade it from https://ollama.com/download and try again."
        )
    if NETWORK_FAILURE.search(cause):
        return LibraryUnreachable(f"Can't reach Ollama's library for {tag}. {cause} Check the network.")
    return DaybreakError(f"Can't pull {tag}. {cause} Mend that and run this again: the download resumes.")
