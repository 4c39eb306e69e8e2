"""Homes with scheduled agents of the user's own, and a mail server for what they deliver."""

import email
import email.policy
import json
import socket
from datetime import UTC, datetime, timedelta

from aiosmtpd.controller import Controller

HOSTILE = "<img src=x onerror=alert(1)>"


def add_agent(home, name, source='print("hello")'):
    (home / "agents").mkdir(exist_ok=True)
    (home / "agents" / f"{name}.py").write_text(source)


def daily(**ago):
    """A cron time that last came that long ago."""
    moment = datetime.now(UTC) - timedelta(**ago)
    return f"{moment.minute} {moment.hour} * * *"


def weekly(**ago):
    return f"{daily(**ago)[:-2]} {(datetime.now(UTC) - timedelta(**ago)).isoweekday()}"


def set_schedule(home, settings="", **entries):
    lines = [f"{name} = {json.dumps(times)}" for name, times in entries.items()]
    (home / "daybreak.toml").write_text("\n".join([settings, "[schedule]", *lines, ""]))


def set_feed(home, *titles):
    links = {title: f"https://gazette.example/{title.split()[0]}" for title in titles}
    items = "".join(f"<item><title>{title}</title><link>{link}</link></item>" for title, link in links.items())
    (home / "feed.xml").write_text(f"<rss version='2.0'><channel><title>Gazette</title>{items}</channel></rss>")


class MailServer:
    """Real SMTP on loopback. While `refusing`, it answers with a temporary error."""

    def __init__(self):
        self.mails, self.refusing = [], False
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url = f"mailto://127.0.0.1:{port}?from=daybreak@example.org&to=reader@example.org"
        self.controller = Controller(self, hostname="127.0.0.1", port=port, server_hostname="localhost")

    async def handle_DATA(self, server, session, envelope):
        if self.refusing:
            return "451 Try again later"
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def __enter__(self):
        self.controller.start()
        return self

    def __exit__(self, *error):
        self.controller.stop()
