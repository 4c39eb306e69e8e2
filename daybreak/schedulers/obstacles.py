"""Finds what works in this terminal and may fail in a scheduled run, for `schedule install` to warn of."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from memory.home import home
from tools.env import env, env_file, is_loopback
from tools.settings import Settings

_GUARDED_ON_MACOS = (
    "Documents",
    "Desktop",
    "Downloads",
    "Library/Mobile Documents",
    "Library/CloudStorage",
    "Library/Mail",
    "/Volumes",
)
_ENV_PREFIXES = (
    "LLM_",
    "OLLAMA_",
    "OPENAI_",
    "ANTHROPIC_",
    "VOYAGE_",
    "SEARXNG_",
    "TAVILY_",
    "REDDIT_",
    "NOTIFY_",
    "IMAP_",
    "CALDAV_",
    "TODOIST_",
    "DAYBREAK_CACHE",
    "LOCAL_ONLY",
    "CONTACT",
    "WEB_BACKENDS",
)
_LOCAL_NAME = re.compile(r"[^.]+|.*\.(?:local|lan|home|internal|home\.arpa|fritz\.box)")
_SERVER_SETTING = re.compile(r"(?:OLLAMA|OPENAI|ANTHROPIC|VOYAGE|SEARXNG|NOTIFY)_(?:BASE_URL|URLS?|HOST)")
_SERVER_SCHEMES = ("", "http", "https", "imap", "imaps", "caldav", "caldavs", "webcal")


def paths_that_macos_guards(settings: Settings) -> list[Path]:
    """The paths of the program, the home and the settings that lie in a folder which macOS guards."""
    needed = [Path(__file__).parents[2], Path(sys.prefix), *map(settings.path, _strings_in(settings.model_dump()))]
    guarded = [(Path.home() / folder).resolve() for folder in _GUARDED_ON_MACOS]
    real = {path.resolve() for path in [*needed, home(), settings.output_dir] if os.path.exists(path)}  # noqa: PTH110
    found = {path for path in real if any(map(path.is_relative_to, guarded))}
    return sorted(path for path in found if found.isdisjoint(path.parents))


def hosts_on_the_local_network(settings: Settings) -> list[str]:
    """The hosts in the settings and .env whose address or name is that of a home network."""
    servers = [env(name) for name in {*env_file(), *os.environ} if _SERVER_SETTING.fullmatch(name)]
    addresses = [part if "://" in part else f"//{part}" for text in servers for part in re.split(r"[\s,]+", text)]
    addresses += [text for text in _strings_in(settings.model_dump()) if "://" in text]
    return sorted({host for address in addresses if not is_loopback(address) and (host := _local_host(address))})


def _local_host(address: str) -> str:
    """The address's host if it is on a home network, else an empty string."""
    with suppress(ValueError):
        parts = urlsplit(address)
        host = parts.hostname or ""
        if re.fullmatch(r"[\d.]+|.*:.*", host):
            return host if ip_address(host).is_private and not ip_address(host).is_unspecified else ""
        # A bare word in a push service's address is a token or a topic.
        return host if _LOCAL_NAME.fullmatch(host) and ("." in host or parts.scheme in _SERVER_SCHEMES) else ""
    return ""


def _strings_in(value: object) -> Iterator[str]:
    """Every string in nested lists and dicts."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(inner)


def settings_only_in_this_shell() -> list[str]:
    """The names of Daybreak's variables whose value in this shell is not the one in .env."""
    saved = env_file()
    ours = (name for name in os.environ if name.startswith(_ENV_PREFIXES))
    return sorted(name for name in ours if os.environ[name] != saved.get(name, ""))
