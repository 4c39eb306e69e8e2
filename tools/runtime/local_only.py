"""LOCAL_ONLY=1: nothing but loopback, for every tool and the model."""

import ipaddress
from urllib.parse import urlsplit

from tools.runtime.env import env


def local_only() -> bool:
    return env("LOCAL_ONLY").lower() not in ("", "0", "false", "no", "off")


def is_loopback(url: str) -> bool:
    """By the address alone: looking a name up would already tell someone."""
    try:
        address = urlsplit(url)
        # HTTP libraries end the host at a backslash, where urlsplit reads on.
        if "\\" in address.netloc:
            return False
        return address.hostname == "localhost" or ipaddress.ip_address(address.hostname or "").is_loopback
    except ValueError:
        return False
