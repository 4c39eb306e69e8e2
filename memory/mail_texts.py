"""The words of the stored mail, for finding where they have been quoted."""

from memory.database import connection


def mail_texts() -> list[str]:
    """Each subject, and the text of each message and attachment."""
    rows = connection().execute(
        "SELECT DISTINCT part.atom FROM mail, json_tree(mail.data) AS part WHERE part.key IN ('subject', 'text')"
    )
    return [text for (text,) in rows if text]
