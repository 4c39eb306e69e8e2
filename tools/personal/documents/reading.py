"""The sections of a file among the user's documents: any document format, or a saved mail."""

from tools.formats.sections import DOCUMENT_SUFFIXES, FileSection, letter_section, read_document
from tools.text import one_line, shorten

SUFFIXES = (".eml", *DOCUMENT_SUFFIXES)


def read_sections(data: bytes, suffix: str, *, body_only: bool = False) -> list[FileSection]:
    """The file's sections. Raises DaybreakError for a file that is locked or damaged."""
    return [_mail(data)] if suffix == ".eml" else read_document(data, suffix, body_only=body_only)


def _mail(data: bytes) -> FileSection:
    """One section, under the mail's subject, sender and day."""
    from tools.personal.mail.parsing import read_contents

    mail = read_contents(data)
    name, address = mail.sender
    sender = f"{name} <{address}>" if name else address
    facts = [f"from {sender}" if sender else "", f"{mail.sent:%Y-%m-%d}" if mail.sent else ""]
    heading = one_line(", ".join(filter(None, [shorten(mail.subject, 100), *facts])))
    attached = one_line(", ".join(mail.attachments))
    return letter_section(heading, mail.body, is_html=mail.is_html, last_line=attached and f"Attached: {attached}")
