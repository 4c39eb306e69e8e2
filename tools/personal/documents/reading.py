"""The sections of a file among the user's documents: any document format, or a saved mail."""

from tools.formats.sections import DOCUMENT_SUFFIXES, FileSection, letter_section, read_document

SUFFIXES = (".eml", *DOCUMENT_SUFFIXES)


def read_sections(data: bytes, suffix: str, *, body_only: bool = False) -> list[FileSection]:
    """The sections of a document or a saved mail, by its file ending. Raises DaybreakError if locked or damaged."""
    return _mail_sections(data) if suffix == ".eml" else read_document(data, suffix, body_only=body_only)


def _mail_sections(data: bytes) -> list[FileSection]:
    from tools.formats.attachments import read_attachments
    from tools.formats.mime import read_contents

    mail = read_contents(data)
    names = ", ".join(mail.attachments)
    notes = [names and f"Attached: {names}", mail.problem and f"Not read in full: {mail.problem}."]
    sections = [letter_section(mail.heading, mail.body, is_html=mail.is_html, last_line="\n".join(filter(None, notes)))]
    sections += [letter_section(inner.heading, inner.body, is_html=inner.is_html) for inner in mail.enclosed]
    for name, text, problem in read_attachments(mail.files):
        lines = filter(None, [text, problem and f"Not read in full: {problem}."])
        sections.append(FileSection(1, f"{name}, attached to {mail.heading}", "\n".join(lines), []))
    return sections
