"""The briefing as a Markdown note among the user's own."""

import os
from pathlib import Path
from urllib.parse import quote

from agents.briefing.report import BriefingReport
from memory import outputs
from memory.errors import DaybreakError
from memory.home import ensure_folder
from tools.outputs import COPY_BEGINS, COPY_ENDS, write_output
from tools.personal.notes.obsidian import vault_of
from tools.report import markdown
from tools.report.blocks import Paragraph
from tools.run import Frame, Run
from tools.settings import PersonalSources
from tools.text import plural


def keep_copy(run: Run, report: BriefingReport) -> None:
    """Have a Markdown copy of the briefing written after the text file, if the settings name a folder for it."""
    if not (setting := run.settings.of(PersonalSources).markdown.strip()):
        return
    folder = run.settings.path(setting)

    def address(path: str) -> str:
        """A link to one of the user's files. Within the vault it is relative, to work on every synced device."""
        file = Path(path)
        is_apart = file.anchor != folder.anchor or vault_of(file.parent) != vault_of(folder)
        return file.as_uri() if is_apart else quote(Path(os.path.relpath(file, folder)).as_posix())

    def write(file: Path, frame: Frame) -> None:
        blocks = report.without_mail().sections(address)  # A vault is synced to other machines, and kept for good.
        if count := len(report.mail) + report.more_mail:
            blocks.append(Paragraph(f"Mail is left out of this copy: {plural(count, 'item')}, in {file.name}."))
        text = f"{COPY_BEGINS}\n{markdown.render(frame(blocks))}\n{COPY_ENDS}\n"
        try:
            write_output(folder / f"{file.stem}.md", text, outputs.ATTACHMENT)
        except DaybreakError as error:
            run.warn(f"No Markdown copy: {error}")

    try:
        ensure_folder(folder)  # Now, so that the briefing itself can say what is wrong with it.
        run.copies.append(write)
    except DaybreakError as error:
        run.warn(f"No Markdown copy: {error}")
