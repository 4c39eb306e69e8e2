"""Made-up messages, and a real Dovecot to keep them on."""

import getpass
import grp
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path
from typing import Any

from imapclient import IMAPClient

from tools.personal.mail.quoting import Envelope, split_message

ME, PASSWORD = "ada@example.org", "correct-horse-7"
_CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/run
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{folder}/cert.pem
ssl_key = <{folder}/key.pem
auth_failure_delay = 0
mail_location = maildir:{folder}/mail
mail_fsync = never
first_valid_uid = 1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
{logins}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail
}}
namespace inbox {{
  inbox = yes
  mailbox Postausgang-Alt {{
    special_use = \\Sent
    auto = create
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {plain_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""
_BY_PASSWORD = f"passdb {{\n  driver = static\n  args = password={PASSWORD}\n}}\n"
_BY_TOKEN = """
auth_mechanisms = plain xoauth2
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth2.conf
}}
"""
SENT = "Postausgang-Alt"  # Only its flag says what it is.


def letter(
    name: str, text: str, *, sender: str = "Bo Lund <bo@example.com>", to: str = f"Ada Berg <{ME}>", **more: Any
) -> bytes:
    """`name` makes its id and its subject. `days` is its age; any other option is a header."""
    message = EmailMessage()
    sent = more.pop("sent", None) or datetime.now(UTC) - timedelta(more.pop("days", 1))
    headers = {"From": sender, "To": to, "Subject": name, "Message-ID": f"<{name}@test>", "Date": format_datetime(sent)}
    for header, value in (headers | {key.replace("_", "-"): value for key, value in more.items()}).items():
        message[header] = value
    message.set_content(text)
    return message.as_bytes()


def my_letter(name: str, text: str, to: str = "Bo Lund <bo@example.com>", **more: Any) -> bytes:
    return letter(name, text, sender=f"Ada Berg <{ME}>", to=to, **more)


def new_text(text: str) -> str:
    """The own text of a message whose headers are unknown, or else what it forwards."""
    own, forwarded, _ = split_message(text, Envelope())
    return own or forwarded


def mbox(*letters: bytes) -> bytes:
    return b"".join(b"From - Mon Jan  4 08:00:00 2027\n" + one + b"\n" for one in letters)


@dataclass(frozen=True)
class Dovecot:
    folder: Path
    port: int
    plain_port: int

    @property
    def url(self) -> str:
        return f"imaps://ada%40example.org@127.0.0.1:{self.port}"

    @property
    def settings(self) -> dict[str, str]:
        return {"IMAP_PASSWORD": PASSWORD, "SSL_CERT_FILE": str(self.folder / "cert.pem")}

    @contextmanager
    def client(self) -> Iterator[Any]:
        context = ssl.create_default_context(cafile=self.folder / "cert.pem")
        with IMAPClient("127.0.0.1", self.port, ssl_context=context) as client:
            client.login(ME, PASSWORD)
            yield client

    def add(self, *letters: bytes, folder: str = "INBOX", flags: tuple[str, ...] = ()) -> None:
        with self.client() as client:
            for one in letters:
                client.append(folder, one, flags)


def dovecot_program() -> str | None:
    return shutil.which("dovecot") or shutil.which("dovecot", path="/usr/sbin")


@contextmanager
def dovecot(token_check: str = "") -> Iterator[Dovecot]:
    """With `token_check`, XOAUTH2 is offered too: that address, with a token added, gives the token's `email`."""
    user = "nobody" if os.getuid() == 0 else getpass.getuser()
    group = grp.getgrgid(pwd.getpwnam(user).pw_gid).gr_name
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        port, plain_port = first.getsockname()[1], second.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="dovecot-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "mail").mkdir()
        shutil.chown(folder / "mail", user, group)
        certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test"
        certificate += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
        subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
        (folder / "oauth2.conf").write_text(f"tokeninfo_url = {token_check}\nusername_attribute = email\n")
        logins = (_BY_TOKEN.format(folder=folder) if token_check else "") + _BY_PASSWORD
        values = {"user": user, "group": group, "logins": logins, "port": port, "plain_port": plain_port}
        (folder / "conf").write_text(_CONFIG.format(folder=folder, **values))
        with subprocess.Popen([str(dovecot_program()), "-F", "-c", folder / "conf"]) as server:
            try:
                wait_for_port(port, server)
                yield Dovecot(folder, port, plain_port)
            finally:
                server.terminate()


def wait_for_port(port: int, server: "subprocess.Popen[bytes]") -> None:
    for _ in range(600):
        assert server.poll() is None, "the server ended"
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise TimeoutError("the server did not start")
