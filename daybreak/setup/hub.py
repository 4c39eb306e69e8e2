"""Downloads from Hugging Face or a mirror, by plain HTTP. No token and no telemetry is sent."""

import hashlib
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from urllib.parse import quote, urlsplit

import requests
from rich.filesize import decimal

from memory.errors import DaybreakError
from memory.home import ensure_folder
from tools import outbound, progress
from tools.env import base_url, env
from tools.model.small.catalog import HubFile

CHUNK_BYTES = 2**18
CONNECT_SECONDS = 10
STALL_SECONDS = 60
PAUSE_SECONDS = (1, 4, 15)  # Before each further try, while the tries bring nothing.
PASSING_STATUSES = {408, 429, 500, 502, 503, 504}


class NoSuchRepo(DaybreakError):
    """Hugging Face does not give this repo out."""


class _Anonymous(requests.Session):
    """A session that sends no login from ~/.netrc, which requests looks up for a request and each redirect."""

    def __init__(self) -> None:
        super().__init__()
        self.auth = lambda request: request

    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
        pass


def listing(repo: str) -> dict[str, HubFile]:
    url, files = f"{_hub_url()}/api/models/{repo}/tree/main?recursive=true", {}
    try:
        while url:
            with _streamed_get(url) as response:
                for entry in response.json():
                    path = PureWindowsPath(name := entry["path"])  # Which knows both kinds of slash.
                    if entry["type"] == "file" and not path.anchor and ".." not in path.parts:
                        files[name] = HubFile(repo, "main", name, entry["size"], entry.get("lfs", entry)["oid"])
                url = response.links.get("next", {}).get("url", "")
    except (OSError, LookupError, TypeError) as error:
        cause = _short_cause(error)
        raise NoSuchRepo(f"Can't get {repo} from Hugging Face: {cause}. Check the name and the network.") from None
    return files


def missing_bytes(files: Sequence[HubFile], folder: Path) -> int:
    return sum(max(file.size - _size_on_disk(folder / file.name), 0) for file in files)


def require_space(folder: Path, needed_bytes: int) -> None:
    if (free := shutil.disk_usage(ensure_folder(folder)).free) < needed_bytes:
        lack = f"{decimal(needed_bytes)} in {folder}, where {decimal(free)} is free"
        raise DaybreakError(f"The download needs {lack}. Make room, and try again.")


def download(file: HubFile, folder: Path) -> None:
    """Download the file into the folder, and verify its checksum. What an earlier call left there is continued."""
    path = folder / file.name
    ensure_folder(path.parent)
    try:
        for _ in range(2 if path.exists() else 1):  # What was left may be damaged, or of an older version.
            _download_with_retries(file, path)
            if _digest(path, file) == file.digest:
                return
            path.unlink()
    except OSError as error:
        raise DaybreakError(
            f"Can't download {file.name} of {file.repo}: {_short_cause(error)}. "
            "Check the network and the disk, and try again: the download will go on from there."
        ) from None
    raise DaybreakError(f"{file.name} of {file.repo} arrived with the wrong checksum. Check any proxy and HF_ENDPOINT.")


def _download_with_retries(file: HubFile, path: Path) -> None:
    """Download the rest of the file. After a passing fault, try again for as long as tries bring more bytes."""
    at_first = furthest = _size_on_disk(path)
    pauses = list(PAUSE_SECONDS)
    while True:
        try:
            return _download_rest(file, path)
        except requests.RequestException as error:
            if _size_on_disk(path) > furthest:
                furthest, pauses = _size_on_disk(path), list(PAUSE_SECONDS)
                continue
            unreachable = isinstance(error, requests.ConnectionError | ValueError) and furthest == at_first
            refused = error.response is not None and error.response.status_code not in PASSING_STATUSES
            if unreachable or refused or not pauses:
                raise
            time.sleep(pauses.pop(0))


def _download_rest(file: HubFile, path: Path) -> None:
    url = f"{_hub_url()}/{file.repo}/resolve/{file.revision}/{quote(file.name)}"
    with path.open("ab") as saved:
        if saved.tell() >= file.size:
            return
        with _streamed_get(url, {"Range": f"bytes={saved.tell()}-", "Accept-Encoding": "identity"}) as response:
            if response.status_code != 206:  # This server starts over.
                saved.truncate(saved.seek(0))
            chunks = (file.size - saved.tell()) // CHUNK_BYTES + 1
            for chunk in progress.track(response.iter_content(CHUNK_BYTES), file.name, chunks):
                saved.write(chunk)
                if saved.tell() > file.size:
                    return
        if saved.tell() < file.size:
            raise requests.exceptions.ChunkedEncodingError


@contextmanager
def _streamed_get(url: str, headers: dict[str, str] | None = None) -> Iterator[requests.Response]:
    outbound.prepare_connections()
    stall = env("HF_HUB_DOWNLOAD_TIMEOUT")
    timeout = CONNECT_SECONDS, (stall.isdecimal() and int(stall)) or STALL_SECONDS
    with _Anonymous() as session, session.get(url, headers=headers, stream=True, timeout=timeout) as response:
        response.raise_for_status()
        yield response


def _hub_url() -> str:
    return base_url("HF_ENDPOINT", "https://huggingface.co")


def _size_on_disk(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _digest(path: Path, file: HubFile) -> str:
    """The file's SHA-256, or git's hash where the hub lists only that."""
    hashed = hashlib.sha256() if len(file.digest) == 64 else hashlib.sha1(b"blob %d\0" % _size_on_disk(path))
    with path.open("rb") as saved:
        return hashlib.file_digest(saved, lambda: hashed).hexdigest()


def _short_cause(error: Exception) -> str:
    """The error's cause in a few words. requests' own messages hold whole addresses, with their signatures."""
    match error:
        case requests.HTTPError(response=requests.Response(status_code=status)):
            return f"the server answered HTTP {status}"
        case requests.exceptions.SSLError():
            return "the server's certificate is not trusted (REQUESTS_CA_BUNDLE in .env names a company's own)"
        case requests.exceptions.ProxyError():
            return "the proxy could not be used"
        case requests.JSONDecodeError() | LookupError() | TypeError():
            return "the server sent no list of files"
        case requests.RequestException() if isinstance(error, ValueError):
            return "HF_ENDPOINT or the proxy is not an http:// or https:// address"
        case requests.RequestException():
            return f"the connection to {urlsplit(_hub_url()).hostname} failed"
    return str(getattr(error, "strerror", None) or error)
