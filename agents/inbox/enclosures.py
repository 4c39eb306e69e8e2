"""The sentences of what a message forwards or has attached."""

import re

from memory.message import Mail
from tools.text import sentences

# A table or a form gives a label and its date a line each, and neither says anything alone.
_LABEL_END = re.compile(r"(?m)^([^\d\n]{1,40}[^\d\n.?!])\n+(?=[^\n]{0,20}\d[^\n]{0,12}$)")


def enclosures_of(mail: Mail) -> list[tuple[str, list[str]]]:
    """Each attached file's name and sentences. What the message forwards has no name."""
    texts = [("", mail.forwarded), *((file.name or "an attached file", file.text) for file in mail.attachments)]
    return [(name, found) for name, text in texts if (found := sentences(_LABEL_END.sub(r"\1 ", text)))]
