"""An account's address, and its password from .env or a command."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from memory.errors import DaybreakError
from memory.home import home
from memory.secrets import keep_secret
from tools.env import env, env_path
from tools.files import typed_path

COMMAND_SECONDS = 30


@dataclass(frozen=True)
class Login:
    service: str
    """IMAP or CALDAV: how its settings in .env begin."""
    user: str
    host: str
    port: int | None
    shares_setting: bool = True
    """Whether IMAP_PASSWORD may be its password. Not beside other accounts, whose servers would then see it."""

    @classmethod
    def of(cls, service: str, url: str, beside: Iterable[str] = ()) -> "Login":
        """`beside` holds the addresses of all the accounts of that service."""
        example = f"{'imaps' if service == 'IMAP' else 'https'}://ada%40example.org@server.example.org"
        try:
            address = urlsplit(url.strip())
            login = cls(service, unquote(address.username or ""), address.hostname or "", address.port)
        except ValueError:
            raise DaybreakError(f"An account's address can't be read. Write it as {example}") from None
        if not (login.user and login.host):
            raise DaybreakError(f"An account's address lacks its user or its server. Write it as {example}")
        if address.password is not None:
            keep_secret(address.password)
            raise DaybreakError(f"Take the password out of the address of {login}, and set {login.setting} in .env.")
        others = set()
        for other in beside:
            with suppress(DaybreakError):
                others.add(cls.of(service, other).setting)
        return cls(service, login.user, login.host, login.port, others <= {login.setting})

    def __str__(self) -> str:
        return f"{self.user} at {self.host}"

    @property
    def setting(self) -> str:
        who = self.user if "@" in self.user else f"{self.user} {self.host}"
        return "_".join([self.service, *re.findall(r"[A-Z0-9]+", who.upper()), "PASSWORD"])

    def password(self) -> str:
        names = [self.setting, *[f"{self.service}_PASSWORD"] * self.shares_setting]
        for name in names:
            if found := env(name) or _printed_by(f"{name}_COMMAND"):
                keep_secret(found)
                return found
        raise DaybreakError(f"There is no password for {self}. Put an app password into {env_path()}, as {names[-1]}=…")

    def refusal(self) -> DaybreakError:
        name = self.setting if env(self.setting) or not self.shares_setting else f"{self.service}_PASSWORD"
        return DaybreakError(
            f"{self.host} refused the password of {self.user}. Check {name} in .env: most providers want an app "
            "password, not the one for their website."
        )


def _printed_by(setting: str) -> str:
    """The command's first line. Nothing that it prints is shown, as that may be the password."""
    if not (command := env(setting)):
        return ""
    try:
        words = [
            str(typed_path(word)) if word[:1] == "~" else word for word in shlex.split(command, posix=os.name != "nt")
        ]
        done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, timeout=COMMAND_SECONDS, cwd=home())
    except subprocess.TimeoutExpired:
        raise DaybreakError(f"{setting} gave nothing in {COMMAND_SECONDS} s. It may wait to be unlocked.") from None
    except (OSError, ValueError):
        raise DaybreakError(f"{setting} can't be run. Give the program's whole path: cron has a short PATH.") from None
    lines = done.stdout.decode(errors="replace").splitlines()
    if done.returncode or not any(lines[:1]):
        raise DaybreakError(f"{setting} printed no password (status {done.returncode}). Try it in a terminal.")
    return lines[0]
