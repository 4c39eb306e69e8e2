"""Connects to an IMAP server and logs in."""

import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from imaplib import IMAP4

from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from memory.errors import DaybreakError
from tools.env import is_loopback, local_only
from tools.outbound import CERTIFICATES, prepare_connections
from tools.personal.logins import Login
from tools.personal.mail.providers import NO_OUTLOOK, is_outlook

TIMEOUT_SECONDS = 30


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


def _own_certificates() -> str | None:
    return next(filter(os.path.isfile, (os.environ.get(name, "") for name in CERTIFICATES)), None)


def _dropped(login: Login) -> DaybreakError:
    return DaybreakError(f"The connection to {login.host} dropped. The next run goes on from there.")


def _unreachable(login: Login, error: Exception) -> DaybreakError:
    if isinstance(error, ssl.SSLError):
        return DaybreakError(f"{login.host} does not speak TLS on that port. For STARTTLS, write imap://.")
    return DaybreakError(f"{login.host} could not be reached. Check the network, and the server's name and port.")
