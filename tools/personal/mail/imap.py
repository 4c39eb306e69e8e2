"""Reads an IMAP account. Folders are opened with EXAMINE and messages fetched with PEEK, so no flag can change."""

import os
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from functools import partial
from imaplib import IMAP4

from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from memory import mail
from memory.errors import DaybreakError
from tools.env import is_loopback, local_only
from tools.outbound import CERTIFICATES, prepare_connections
from tools.personal.logins import Login
from tools.personal.mail.folder import MESSAGE_BYTES, Fetched, FolderCopy
from tools.personal.mail.providers import NO_OUTLOOK, is_outlook
from tools.personal.mail.roles import Role, role_by_name
from tools.run import Run

TIMEOUT_SECONDS = 30
_FLAGS: dict[Role, set[bytes]] = {"sent": {rb"\sent"}, "archive": {rb"\archive", rb"\all"}}


@contextmanager
def logged_in(login: Login, *, starttls: bool, password: str = "") -> Iterator[IMAPClient]:
    is_local = is_loopback(f"//[{login.host}]" if ":" in login.host else f"//{login.host}")
    if is_outlook(login.host):
        raise DaybreakError(NO_OUTLOOK)
    if local_only() and not is_local:
        raise DaybreakError(f"{login.host} was not contacted, because LOCAL_ONLY is set.")
    password = password or login.password()
    prepare_connections()
    client = None
    try:
        context = ssl.create_default_context(cafile=_own_certificates())
        client = IMAPClient(login.host, login.port, ssl=not starttls, ssl_context=context, timeout=TIMEOUT_SECONDS)
        client.normalise_times = False
        if starttls and client.has_capability("STARTTLS"):
            client.starttls(context)
        elif starttls and not is_local:
            raise DaybreakError(f"{login.host} offers no encryption, so no password was sent. Use imaps://.")
        (client.login if f"{login.user}{password}".isascii() else client.plain_login)(login.user, password)
        yield client
    except LoginError as error:
        raise (_dropped(login) if isinstance(error.__context__, IMAP4.abort) else login.refusal()) from None
    except ssl.SSLCertVerificationError as error:
        raise DaybreakError(
            f"The certificate of {login.host} is not trusted ({error.verify_message}), so no password was sent. "
            "For a server of your own, name its certificate as SSL_CERT_FILE in .env."
        ) from None
    except (OSError, IMAP4.abort, UnicodeError) as error:
        raise (_dropped(login) if client else _unreachable(login, error)) from None
    except (IMAP4.error, ValueError) as error:
        raise DaybreakError(f"{login.host} answered with an error ({str(error)[:120]}). Try again later.") from None
    finally:
        if client:
            with suppress(OSError, IMAP4.error):
                client.shutdown()


def folders_of(client: IMAPClient) -> dict[str, Role]:
    """The inbox, and the sent mail and the archive, which show what has been answered."""
    listed = {name: {flag.lower() for flag in flags} for flags, _, name in client.list_folders()}
    usable = {name: flags for name, flags in listed.items() if not flags & {rb"\noselect", rb"\nonexistent"}}
    found: dict[str, Role] = {"INBOX": "inbox"}
    for role, marks in _FLAGS.items():
        found |= {name: role for name, flags in usable.items() if flags & marks or role_by_name(name) == role}
    return found


def update(run: Run, account: str, login: Login, client: IMAPClient, since: date) -> list[FolderCopy]:
    copies = {name: FolderCopy(account, f"{name} of {login}", role) for name, role in folders_of(client).items()}
    # Sent mail comes first: were the connection to drop, answered mail must not pass for unanswered.
    for name, copy in sorted(copies.items(), key=lambda item: item[1].role == "inbox"):
        validity = client.select_folder(name, readonly=True)[b"UIDVALIDITY"]
        if any(not place.startswith(f"{validity}:") for place in mail.places(copy.key)):
            run.hint(f"The server has renumbered {copy.name} (a new UIDVALIDITY), so it was read again.")
        recent, answered = (
            [f"{validity}:{uid}" for uid in sorted(client.search([state, "UNDELETED", "SENTSINCE", since]))]
            for state in ("UNDRAFT", "ANSWERED")
        )
        copy.update(run, recent, partial(_fetch, client), answered)
    return list(copies.values())


def _fetch(client: IMAPClient, places: Sequence[str]) -> Iterator[Fetched]:
    by_uid = {int(place.partition(":")[2]): place for place in places}
    for uid, parts in client.fetch(list(by_uid), ["INTERNALDATE", f"BODY.PEEK[]<0.{MESSAGE_BYTES}>"]).items():
        # One that was deleted meanwhile has no body.
        if uid in by_uid and (body := parts.get(b"BODY[]<0>") or parts.get(b"BODY[]")):
            yield by_uid[uid], body, parts.get(b"INTERNALDATE") or datetime.now(UTC)


def _own_certificates() -> str | None:
    return next(filter(os.path.isfile, (os.environ.get(name, "") for name in CERTIFICATES)), None)


def _dropped(login: Login) -> DaybreakError:
    return DaybreakError(f"The connection to {login.host} dropped. The next run goes on from there.")


def _unreachable(login: Login, error: Exception) -> DaybreakError:
    if isinstance(error, ssl.SSLError):
        return DaybreakError(f"{login.host} does not speak TLS on that port. For STARTTLS, write imap://.")
    return DaybreakError(f"{login.host} could not be reached. Check the network, and the server's name and port.")
