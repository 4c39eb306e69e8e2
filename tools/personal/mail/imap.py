"""Reads an IMAP account. Folders are opened with EXAMINE and messages fetched with PEEK, so no flag can change."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from functools import partial

from imapclient import IMAPClient

from memory import mail
from tools.personal.logins import Login
from tools.personal.mail.folder import MESSAGE_BYTES, Fetched, FolderCopy
from tools.personal.mail.roles import Role, role_by_name
from tools.run import Run

_FLAGS: dict[Role, set[bytes]] = {"sent": {rb"\sent"}, "archive": {rb"\archive", rb"\all"}}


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
