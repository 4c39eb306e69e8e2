"""Parses an account's address, and finds the password or token that .env holds for that account and no other."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from memory.errors import DaybreakError
from memory.home import home
from memory.secrets import is_address, keep_secret
from tools.env import env, env_path
from tools.files import typed_path
from tools.personal.providers import takes_only_tokens
from tools.text import sha256_of

COMMAND_SECONDS = 30
PASSWORD, PASSWORD_COMMAND, TOKEN_COMMAND = "PASSWORD", "PASSWORD_COMMAND", "TOKEN_COMMAND"
# The encrypted one comes first. A server's usual ports count as one server; any other port is another.
_PORTS = {"IMAP": {"imaps": 993, "imap": 143}, "CALDAV": {"https": 443, "http": 80}}


@dataclass(frozen=True)
class Secret:
    setting: str  # the name in .env that it comes from
    value: str = field(repr=False)

    @classmethod
    def of(cls, setting: str, written: str) -> "Secret":
        """The secret of a setting in .env: its `written` value or, for a …_COMMAND, what that command prints."""
        secret = cls(setting, _printed_by(setting, written) if setting.endswith("_COMMAND") else written)
        keep_secret(secret.value)
        if secret.is_token and not re.fullmatch(r"[!-~]+", secret.value):
            raise DaybreakError(f"{setting} printed something other than a token on its first line.")
        return secret

    @property
    def is_token(self) -> bool:
        return self.setting.endswith(TOKEN_COMMAND)

    @property
    def kind(self) -> str:
        return "token" if self.is_token else "password"


@dataclass(frozen=True)
class Login:
    service: str  # IMAP or CALDAV: how its settings in .env begin
    user: str
    host: str
    port: int | None
    scheme: str = ""
    contested: frozenset[str] = frozenset()  # beginnings of names in .env that another account could claim too

    @classmethod
    def of(cls, service: str, url: str, configured: Iterable[str] = (), named: Iterable[str] = ()) -> "Login":
        """Parse and check an address, beside the accounts of the settings (`configured`) and command line (`named`)."""
        login = cls._unchecked(service, url)
        example = f"{next(iter(_PORTS[service]))}://USER@SERVER, with %40 for an @ in the user name"
        # Where no user could be read, a / in the password may be why.
        if re.match(r"[^/]*:[^/]*@" if login.user else r"(?s).*:.*@", url.split("://", 1)[-1]):
            keep_secret(url)
            raise DaybreakError(f"Take the password out of the account's address, and into .env. Write {example}.")
        if login.scheme not in _PORTS[service] or not (login.user and login.host):
            raise DaybreakError(f"An account's address lacks its user or its server, or is mistyped. Write {example}.")
        others = [cls._unchecked(service, place) for place in configured if is_address(place)]
        # .env was written for the configured accounts, so one on the command line takes no setting from them.
        if not any(map(login._is_same_account, others)):
            others += [cls._unchecked(service, place) for place in named if is_address(place)]
        contested = {prefix for other in others if not login._is_same_account(other) for prefix in other._prefixes()}
        return replace(login, contested=frozenset(contested))

    @classmethod
    def _unchecked(cls, service: str, url: str) -> "Login":
        try:
            address = urlsplit(url.strip())
            return cls(service, unquote(address.username or ""), address.hostname or "", address.port, address.scheme)
        except ValueError:
            return cls(service, "", "", None)

    def __str__(self) -> str:
        return f"{'the account' if self.may_be_token else self.user} at {self.host}"

    @property
    def may_be_token(self) -> bool:
        """Whether the user name may be a calendar feed's token, and so must never be shown."""
        return self.service == "CALDAV" and "@" not in self.user

    @property
    def server_setting(self) -> str:
        """The name under which to save its secret in .env. It has user and server, so it suits further accounts."""
        digest, with_port, with_host = self._prefixes()[:3]
        has_usual_port = self._server_port in _PORTS[self.service].values()
        fitting = [with_host, with_port, digest] if has_usual_port else [with_port, digest]
        return f"{next(prefix for prefix in fitting if prefix not in self.contested)}_{self._secret_variable_suffix}"

    @property
    def has_own_setting(self) -> bool:
        """Whether .env names this very account, and does not just hold a password for the only one."""
        return not re.fullmatch(rf"|{self.service}_{PASSWORD}(?:_COMMAND)?", self.setting() or "")

    def setting(self) -> str | None:
        """The name in .env that holds this login's secret: the most exact one that is set, or None."""
        endings = [TOKEN_COMMAND] if takes_only_tokens(self.host) else [TOKEN_COMMAND, PASSWORD, PASSWORD_COMMAND]
        return next(filter(env, (f"{prefix}_{end}" for prefix in self._usable_prefixes() for end in endings)), None)

    def secret(self) -> Secret:
        """This login's password or token from .env. Raises DaybreakError, naming the line to add, if there is none."""
        if setting := self.setting():
            return Secret.of(setting, env(setting))
        without_user = (self._prefixes()[0], self.service)
        shown = [prefix for prefix in self._usable_prefixes() if not self.may_be_token or prefix in without_user]
        place = f"{env_path()}, as {shown[-1]}_{self._secret_variable_suffix}=…"
        if takes_only_tokens(self.host):
            advice = f"Put one into {place} docs/accounts.md shows how to sign in."
            raise DaybreakError(f"There is no token command for {self}, which takes no password. {advice}")
        raise DaybreakError(f"There is no password for {self}. Put an app password into {place}")

    def refusal(self, secret: Secret) -> str:
        advice = "most providers want an app password, not the one for their website"
        if secret.is_token:
            advice = "sign in again with the program that it runs, as that user"
        whose = "" if self.may_be_token else f" of {self.user}"
        return f"{self.host} refused the {secret.kind}{whose}. Check {secret.setting} in .env: {advice}."

    @property
    def _secret_variable_suffix(self) -> str:
        return TOKEN_COMMAND if takes_only_tokens(self.host) else PASSWORD

    @property
    def _server_port(self) -> int:
        usual = list(_PORTS[self.service].values())
        return self.port if self.port and self.port not in usual else usual[0]

    def _is_same_account(self, other: "Login") -> bool:
        return self._prefixes()[0] == other._prefixes()[0]

    def _prefixes(self) -> list[str]:
        """The beginnings that its names in .env may have, the most exact first."""
        # The first has a digest, which tells apart addresses that look the same in capitals and underscores.
        user, host, port = self.user.lower(), self.host, self._server_port
        digest = sha256_of(f"{user} {host} {port}")[:8]
        names = [f"{host} {digest}", f"{user} {host} {port}", f"{user} {host}", *([user] if "@" in user else []), ""]
        return ["_".join([self.service, *re.findall(r"[A-Z0-9]+", name.upper())]) for name in names]

    def _usable_prefixes(self) -> list[str]:
        return [prefix for prefix in self._prefixes() if prefix not in self.contested]


def _printed_by(setting: str, command: str) -> str:
    """Run a setting's command and return the first line that it prints. No error shows its output, the secret."""
    try:
        done = subprocess.run(
            _arguments(command),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=COMMAND_SECONDS,
            cwd=home(),
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired:
        raise DaybreakError(f"{setting} gave nothing in {COMMAND_SECONDS} s. It may wait to be unlocked.") from None
    except (OSError, ValueError):
        raise DaybreakError(f"{setting} can't be run. Give the program's whole path: cron has a short PATH.") from None
    lines = done.stdout.decode("utf-8-sig", errors="replace").splitlines()
    if done.returncode or not any(lines[:1]):
        raise DaybreakError(f"{setting} failed or printed nothing (status {done.returncode}). Try it in a terminal.")
    return lines[0]


def _arguments(command: str) -> str | list[str]:
    """The command's words, with ~ expanded. On Windows it stays one string, which the program splits itself."""
    if sys.platform == "win32":
        return re.sub(r"(?<!\S)~\S*", lambda word: subprocess.list2cmdline([typed_path(word[0])]), command)
    return [str(typed_path(word)) if word[:1] == "~" else word for word in shlex.split(command)]
