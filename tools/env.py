"""Reads the model's settings, the secrets and LOCAL_ONLY from the environment, or else from the home's .env."""

import io
import ipaddress
import os
import re
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from dotenv.parser import parse_stream

from memory.errors import UsageError
from memory.home import home
from memory.secrets import keep_secret, tokens_in
from tools.files import read_limited, write_atomic
from tools.text import decode

ENV_EXAMPLE = Path(__file__).parents[1] / ".env.example"
LARGEST_FILE = 1_000_000
MOST_LETTERS_OF_A_WORD = 15
LEAST_SIMILARITY_RATIO_OF_A_TYPO = 0.89
_SECRET_NAME = re.compile(r"(?i)(?:KEY|TOKEN|SECRET|PASSWORD|NOTIFY_URLS)$")


def env_path() -> Path:
    return home() / ".env"


def env(name: str, default: str = "") -> str:
    """The value of that variable in the environment, else in the home's .env, else the default."""
    return (os.environ.get(name) or env_file().get(name) or default).strip()


def base_url(setting: str, default: str = "") -> str:
    """The address in that setting, or the default, without a closing slash so that a path can be added."""
    return (env(setting) or default).rstrip("/")


def env_file() -> dict[str, str]:
    path = env_path()
    return _parse_env_file(read_limited(path, LARGEST_FILE), path) if path.exists() else {}


@lru_cache(maxsize=1)
def _parse_env_file(content: bytes, path: Path) -> dict[str, str]:
    """Refuses a line that it can't read, as it may be LOCAL_ONLY, and quotes none, as it may hold a secret."""
    holds_a_setting = re.compile(rf"(?i)\s(?:{'|'.join(_known_names())})\s*=")
    values = {}
    # The parser does not interpolate: a `$` in a password is a `$`.
    for name, value, (text, line), failed in parse_stream(io.StringIO(decode(content), newline=None)):
        if name is None and not failed:
            continue
        place = f"{path}, line {line + text.removesuffix(text.lstrip()).count(chr(10))}"
        if name is None or value is None or not re.fullmatch(r"[\w.-]+", name):
            raise UsageError(f"{place} can't be read. Write it as NAME=value, and close any quote that it opens.")
        if holds_a_setting.search(value):
            raise UsageError(f"{place} runs into another setting. Close its quote, and give each setting a line.")
        values[name.upper()] = value
    return values


@cache
def _known_names() -> frozenset[str]:
    return frozenset({*re.findall(r"(?m)^# (\w+)=", ENV_EXAMPLE.read_text("utf-8")), "OLLAMA_HOST"})


def check_env_file() -> None:
    """Raise UsageError for a name in .env that is nearly one of ours. Others may serve proxies or the user's agents."""
    known = _known_names()
    # Each account's password has a name of its own, and a missing one is named when it is needed.
    for name in sorted(env_file().keys() - known):
        if re.search("PASSWORD|TOKEN_COMMAND|TODOIST", name):
            continue
        if near := get_close_matches(name, known, n=1, cutoff=LEAST_SIMILARITY_RATIO_OF_A_TYPO):
            raise UsageError(f"{env_path()}: unknown key {name}. Did you mean {near[0]}?")


def hide_secrets() -> None:
    """Keep every key, token, password and delivery address out of the logs."""
    for name, value in [*env_file().items(), *os.environ.items()]:
        if name.endswith("_URL") and name in _known_names():
            for token in tokens_in(value):
                keep_secret(token)
        elif _SECRET_NAME.search(name):
            for secret in [value, *re.split(r"[\s,]+", value)]:
                # Hiding another program's password "postgres" would alter, and give away, each use of that word.
                if name in _known_names() or not (secret.isalpha() and len(secret) <= MOST_LETTERS_OF_A_WORD):
                    keep_secret(secret)


def set_env(**values: str) -> None:
    """Record values in .env, in place of their old or commented lines."""
    path = env_path()
    text = decode(read_limited(path, LARGEST_FILE)) if path.exists() else ""
    lines = text.splitlines()
    for name, value in values.items():
        quoted = value if re.fullmatch(r"[\w:./-]*", value) else "'" + re.sub(r"(['\\])", r"\\\1", value) + "'"
        places = [at for at, line in enumerate(lines) if re.match(rf"(?i)\s*(export\s+)?{name}\s*=", line)]
        places = places or [at for at, line in enumerate(lines) if line.startswith(f"# {name}=")]
        at = places[-1] if places else len(lines)
        lines[at : at + 1] = [f"{name}={quoted}"]
    write_atomic(path, "\n".join(lines) + "\n")


def local_only() -> bool:
    return env("LOCAL_ONLY").lower() not in ("", "0", "false", "no", "off")


def is_loopback(url: str) -> bool:
    """Whether the address names this machine. No name is looked up, as that would already tell someone."""
    try:
        address = urlsplit(url)
        # HTTP libraries end the host at a backslash, where urlsplit reads on.
        if "\\" in address.netloc:
            return False
        return address.hostname == "localhost" or ipaddress.ip_address(address.hostname or "").is_loopback
    except ValueError:
        return False
