"""The texts of the stored mail, for finding where they have been quoted."""

from memory.database import connection


def mail_texts() -> list[str]:
    """Each stored message's subject, its text, what it forwards and the text of its attachments."""
    is_text = "part.key IN ('subject', 'text', 'forwarded') OR part.fullkey GLOB '$.attachments[[]*][[]1]'"
    rows = connection().execute(f"SELECT DISTINCT part.atom FROM mail, json_tree(mail.data) AS part WHERE {is_text}")
    return [text for (text,) in rows if text]
