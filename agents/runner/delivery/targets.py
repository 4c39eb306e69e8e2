"""Sends to the addresses in NOTIFY_URLS. Each is a secret, so errors name it by its place and its service."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat
from apprise.plugins.email.base import PGPMode
from apprise.utils.parse import parse_urls

from memory.errors import DaybreakError
from tools.env import env, is_loopback, local_only
from tools.outbound import prepare_connections
from tools.text import sha256_of

SEND_SECONDS = 60
MAILERS = {"email", "brevo", "mailgun", "office365", "postmark", "resend", "sendgrid", "ses", "smtp2go", "sparkpost"}
# These plugins of apprise contact the host in their address and no other. Most services put a token there.
SELF_HOSTED = {"apprise_api", "custom_form", "custom_json", "custom_xml", "gotify"}

_ASSET = AppriseAsset(app_id="Daybreak", app_desc="Daybreak", app_url="", image_url_mask="", image_url_logo="")


@dataclass(frozen=True)
class Target:
    key: str  # a hash of the address
    place: int  # in NOTIFY_URLS, from 1
    service: NotifyBase | None  # None if apprise does not know it

    @property
    def is_mail(self) -> bool:
        return self._plugin_name in MAILERS

    def send(self, title: str, body: str) -> None:
        """Send one message, whose body is HTML for mail and else text. Raises DaybreakError if that fails."""
        label = f"Address {self.place} in NOTIFY_URLS"
        if self.service is None:
            raise DaybreakError(f"{label} is not one that apprise knows. docs/delivery.md has examples.")
        label += f" ({self.service.service_name})"
        local = self.is_local
        if local_only() and not local:
            raise DaybreakError(f"{label} is not on this machine, and LOCAL_ONLY is set.")
        if local_only():
            self.service.redirects = False
        body_format = NotifyFormat.HTML if self.is_mail else NotifyFormat.TEXT
        prepare_connections()
        with _bypassing_proxy_if(local):
            result = Apprise(self.service, _ASSET).notify(body, title, body_format=body_format, timeout=SEND_SECONDS)
        if not result:
            # Apprise's own words may hold a topic or a token.
            status = re.search(r"error=(\d{3})\b", " ".join(entry.message for entry in result.logs()))
            fault = f"answered HTTP {status[1]}" if status else "could not be reached, or refused the message"
            raise DaybreakError(f"{label} {fault}. Check the server, and the address and its password in .env.")

    @property
    def _plugin_name(self) -> str:
        return type(self.service).__module__.removeprefix("apprise.plugins.").partition(".")[0]

    @property
    def is_local(self) -> bool:
        """Whether sending to this address contacts no other machine."""
        options = vars(self.service)
        if self._plugin_name == "email" and options["pgp_mode"] == PGPMode.NONE:  # PGP may look keys up on the web.
            host = options["smtp_host"]
        elif self._plugin_name in SELF_HOSTED or (self._plugin_name == "ntfy" and options["mode"] == "private"):
            host = options["host"]
        else:
            return False
        return is_loopback(f"//{host}")


def targets() -> list[Target]:
    urls: list[str] = parse_urls(env("NOTIFY_URLS"))  # type: ignore[no-untyped-call]
    return [Target(sha256_of(url)[:12], at, Apprise.instantiate(url, asset=_ASSET)) for at, url in enumerate(urls, 1)]


@contextmanager
def _bypassing_proxy_if(local: bool) -> Iterator[None]:
    """No proxy may see what is meant for this machine, and apprise takes its proxies from the environment alone."""
    before = os.environ.get("no_proxy")
    if local:
        os.environ["no_proxy"] = "*"
    try:
        yield
    finally:
        os.environ.pop("no_proxy", None)
        os.environ.update({} if before is None else {"no_proxy": before})
