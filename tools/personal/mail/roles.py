"""What a mail folder is for, by the names that mail programs give their own."""

import re
from typing import Literal

from tools.text import fold

Role = Literal["inbox", "sent", "archive", "unwanted"]

_NAMES: dict[Role, str] = {
    "unwanted": "trash|bin|deleted( items| messages)?|junk( e-?mail)?|spam|bulk( mail)?|drafts?|templates|outbox"
    "|unsent messages|papierkorb|entwurfe|corbeille|brouillons|papelera|borradores|cestino|bozze|prullenbak",
    "sent": "sent([ _-]?(mail|items|messages))?|gesendet(e (elemente|objekte))?|(elements |messages )?envoyes"
    "|(elementos |itens )?enviados|(posta )?inviata|verzonden( items)?|skickat|sendt|wyslane|отправленные",
    "inbox": "inbox|posteingang|boite de reception|recibidos|bandeja de entrada|posta in arrivo|postvak in",
    "archive": "archive[sd]?|archiv|all mail",
}


def role_by_name(name: str) -> Role | None:
    """Of a file or folder, such as "Sent Items.mbox", ".Sent" or "INBOX.Sent"."""
    last = re.split(r"[./]", re.sub(r"\.(mbox|mbx|sbd)$", "", fold(name)))[-1]
    return next((role for role, names in _NAMES.items() if re.fullmatch(names, last)), None)


def role_by_labels(labels: str) -> Role | None:
    """Google Takeout puts every folder into one file."""
    roles = {role_by_name(label) for label in labels.split(",")}
    return next((role for role in _NAMES if role in roles), None)
