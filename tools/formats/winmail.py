"""Outlook's winmail.dat (TNEF) as the MIME parts that it stands for."""

import logging
from email.message import EmailMessage, Message

from memory.errors import DaybreakError
from tools.text import decode, one_line


def unpack_winmail(data: bytes) -> Message:
    """Its text and its files."""
    from striprtf.striprtf import rtf_to_text
    from tnefparse import TNEF

    logging.getLogger("tnefparse").setLevel(logging.CRITICAL)
    message = EmailMessage()
    try:
        packed = TNEF(data, do_checksum=False)
        rtf = (packed.rtfbody or b"").decode("cp1252", "replace")
        body = packed.htmlbody or packed.body or rtf_to_text(rtf, errors="replace")  # type: ignore[no-untyped-call]
        text = body if isinstance(body, str) else decode(body, packed.codepage)
        message.set_content(text, subtype="html" if packed.htmlbody else "plain")
        for file in packed.attachments:
            name = one_line(file.long_filename())
            message.add_attachment(file.data, "application", "octet-stream", filename=name)
    except Exception:  # The library has no error of its own for a damaged file.
        raise DaybreakError("its winmail.dat is damaged") from None
    if not text.strip() and not packed.attachments and not packed.mapiprops:
        raise DaybreakError("its winmail.dat is damaged")
    return message
