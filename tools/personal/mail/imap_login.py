"""Connects to an IMAP server and logs in, with a password or a token."""

import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from imaplib import IMAP4

from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from memory.errors import DaybreakError
from memory.secrets import HIDDEN
from tools.env import is_loopback, local_only
from tools.outbound import CERTIFICATES, prepare_connections
from tools.personal.logins import Login, Secret
from tools.text import shorten

TIMEOUT_SECONDS = 30
# RFC 5530's codes for a refusal that another password would not mend.
_NOT_THE_SECRET = re.compile(r"\[(?:UNAVAILABLE|INUSE|LIMIT|SERVERBUG|CONTACTADMIN|PRIVACYREQUIRED|OVERQUOTA)\]", re.I)


@contextmanager
def logged_in(login: Login, secret: Secret | None = None) -> Iterator[IMAPClient]:
    """A logged-in IMAP connection. `secret` defaults to that in .env. Any failure is a DaybreakError with advice."""
    is_local = is_loopback(f"//[{login.host}]" if ":" in login.host else f"//{login.host}")
    if local_only() and not is_local:
        raise DaybreakError(f"{login.host} was not contacted, because LOCAL_ONLY is set.")
    secret = secret or login.secret()
    prepare_connections()
    client, starttls = None, login.scheme == "imap"
    dropped = f"The connection to {login.host} dropped. The next run goes on from there."
    try:
        certificates = next(filter(os.path.isfile, (os.environ.get(name, "") for name in CERTIFICATES)), None)
        context = ssl.create_default_context(cafile=certificates)
        if is_local:  # Such a server, as Proton Bridge is, may go unencrypted, and so unverified.
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        client = IMAPClient(login.host, login.port, ssl=not starttls, ssl_context=context, timeout=TIMEOUT_SECONDS)
        client.normalise_times = False
        if starttls and client.has_capability("STARTTLS"):
            client.starttls(context)
        elif starttls and not is_local:
            raise DaybreakError(f"{login.host} offers no encryption, so no {secret.kind} was sent. Use imaps://.")
        _log_in(client, login.user, secret)
        yield client
    except LoginError as error:
        if isinstance(error.__context__, IMAP4.abort):
            raise DaybreakError(dropped) from None
        said = _servers_words(error, secret)
        cause = f"{login.host} takes no login just now." if _NOT_THE_SECRET.search(said) else login.refusal(secret)
        raise DaybreakError(f"{cause} It said: “{said}”.") from None
    except ssl.SSLCertVerificationError as error:
        raise DaybreakError(
            f"The certificate of {login.host} is not trusted ({error.verify_message}), so no {secret.kind} was sent. "
            "For a server of your own, name its certificate as SSL_CERT_FILE in .env."
        ) from None
    except (OSError, IMAP4.abort, UnicodeError) as error:
        cause = f"{login.host} could not be reached. Check the network, and the server's name and port."
        if isinstance(error, ssl.SSLError):
            cause = f"{login.host} does not speak TLS on that port. For STARTTLS, write imap://."
        raise DaybreakError(dropped if client else cause) from None
    except (IMAP4.error, ValueError) as error:
        said = _servers_words(error, secret)
        raise DaybreakError(f"{login.host} answered with an error ({said}). Try again later.") from None
    finally:
        if client:
            with suppress(OSError, IMAP4.error):
                client.shutdown()


def _log_in(client: IMAPClient, user: str, secret: Secret) -> None:
    if secret.is_token:
        # A refusal comes as a second challenge, which wants an empty answer.
        answers = iter([f"user={user}\1auth=Bearer {secret.value}\1\1"])
        client.sasl_login("XOAUTH2", lambda _challenge: next(answers, ""))
    elif f"{user}{secret.value}".isascii():
        client.login(user, secret.value)
    else:
        client.plain_login(user, secret.value)


def _servers_words(error: Exception, secret: Secret) -> str:
    """The server's error text without the secret, which it may repeat with backslashes or in base64."""
    words = re.sub(r"(?s)^b(['\"])(.*)\1$", r"\2", str(error)).replace("\\", "")
    words = words.replace(secret.value.replace("\\", "") or "\\", HIDDEN)
    return shorten(re.sub(r"(?<![\w./])[A-Za-z0-9+/]{24,}=*", HIDDEN, words), 200).rstrip(".")
