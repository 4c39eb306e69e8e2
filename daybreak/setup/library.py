"""The models that an Ollama has, and pulling more from its library."""

from dataclasses import dataclass

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from memory.errors import DaybreakError
from tools.env import local_only
from tools.model.errors import ModelError
from tools.model.ollama import is_cloud
from tools.model.transport import Server


class LibraryUnreachable(DaybreakError):
    """The library gave no answer, as opposed to not knowing the model."""


@dataclass(frozen=True)
class Installed:
    name: str
    size: int
    cloud: bool


def installed(server: Server) -> list[Installed]:
    return [
        Installed(model["name"].removesuffix(":latest"), model.get("size", 0), is_cloud(model["name"], model))
        for model in server.call("/api/tags").get("models") or ()
    ]


def has(server: Server, name: str) -> bool:
    return name.lower().removesuffix(":latest") in {model.name.lower() for model in installed(server)}


def is_embedder(server: Server, name: str) -> bool:
    return "embedding" in server.call("/api/show", {"model": name}).get("capabilities", ())


def pull(server: Server, tag: str) -> None:
    if local_only():
        raise LibraryUnreachable(f"LOCAL_ONLY is set, so {tag} is not downloaded. Unset it for this one command.")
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
                    layers[event.get("digest", "")] = event.get("completed", 0), event["total"]
                    completed, total = map(sum, zip(*layers.values(), strict=True))
                    progress.update(bar, completed=completed, total=total)
    except ModelError as error:
        if "does not exist" in str(error) or "invalid model name" in str(error):
            raise DaybreakError(f"Ollama's library has no model {tag}. See https://ollama.com/library.") from None
        raise LibraryUnreachable(f"Can't pull {tag} from Ollama's library. {error} Check the network.") from None
    raise LibraryUnreachable(f"The download of {tag} broke off. Run the command again: it resumes.")
