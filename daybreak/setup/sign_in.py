"""How to sign in to Microsoft or Google with Ortie, a program that keeps OAuth tokens and prints a fresh one."""

import os
import shlex
import shutil
import subprocess
from typing import NamedTuple

from memory.errors import DaybreakError


class SignIn(NamedTuple):
    account: str  # its name in Ortie's settings
    client_id_note: str  # whose registration the provider sees, and what the user has to do for it
    settings: str


MICROSOFT = SignIn(
    "outlook",
    "The client id below is that of Pimalaya, who make Ortie, so Microsoft's page will name them. An employer or "
    "school may have to approve it, or give you an id of its own.",
    """\
client-id = "ba9b19e1-973e-4d7c-aed9-848bd2fee385"
endpoints.authorization = "https://login.microsoftonline.com/common/oauth2/v2.0/authorize"
endpoints.token = "https://login.microsoftonline.com/common/oauth2/v2.0/token"
endpoints.redirection = "http://localhost"
scopes = ["offline_access", "https://outlook.office.com/IMAP.AccessAsUser.All"]""",
)
GOOGLE = SignIn(
    "google",
    "Google wants a client id of your own. At https://console.cloud.google.com, make a project, enable the CalDAV "
    "API, and create an OAuth client for a desktop app. Publish it, or each sign-in lasts only seven days.",
    """\
client-id = "YOUR CLIENT ID"
client-secret.raw = "YOUR CLIENT SECRET"
endpoints.authorization = "https://accounts.google.com/o/oauth2/v2/auth"
endpoints.token = "https://oauth2.googleapis.com/token"
extras.access_type = "offline"
scopes = ["https://www.googleapis.com/auth/calendar.readonly"]""",
)


def ortie_settings(sign_in: SignIn, *, windows: bool = os.name == "nt") -> str:
    """The account's block in Ortie's settings. It keeps the tokens in a file, since cron can't unlock a keyring."""
    file = f"~/.ortie-{sign_in.account}"
    read, write = f"'cat {file}'", f"'umask 077; cat > {file}'"
    if windows:
        scripts = f"Get-Content {file}", f"$input | Set-Content {file}"
        read, write = (f'["powershell", "-NoProfile", "-Command", "{script}"]' for script in scripts)
    storage = f"storage.read.command = {read}\nstorage.write.command = {write}"
    return f"[accounts.{sign_in.account}]\n{sign_in.settings}\nauto-refresh = true\n{storage}"


def steps(sign_in: SignIn) -> str:
    return (
        "This account takes no password. The program Ortie signs you in, and gives Daybreak a token for each run.\n"
        f"{sign_in.client_id_note}\n\n"
        "1. In another terminal, install Ortie: https://github.com/pimalaya/ortie\n"
        f"2. Add this to ~/.config/ortie/config.toml:\n\n{ortie_settings(sign_in)}\n\n"
        f"3. Run `ortie auth get -a {sign_in.account}`, and sign in at the link that it prints.\n"
    )


def token_command(sign_in: SignIn) -> str:
    """The command that prints a token. It has Ortie's whole path, as cron has a short PATH."""
    if not (program := shutil.which("ortie")):
        raise DaybreakError(f"There is no ortie on this PATH. Type: /its/folder/ortie token show -a {sign_in.account}")
    words = [program, "token", "show", "-a", sign_in.account]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
