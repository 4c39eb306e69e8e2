"""Reads scanned pages with tesseract, where the user has it."""

import os
import shutil
import subprocess
from contextlib import closing, suppress
from functools import cache

DPI = 200
LONGEST_SIDE_PIXELS = 4000
SECONDS_A_PAGE = 60
MOST_SCANNED_PAGES = 100  # of one file
MOST_LANGUAGES = 3  # each further one slows it


def tesseract() -> str | None:
    # Cron's PATH lacks the folders that package managers use.
    return shutil.which("tesseract") or shutil.which("tesseract", path="/usr/local/bin:/opt/homebrew/bin")


def scanned_text(data: bytes, number: int) -> str:
    """The text that tesseract sees on one page of a PDF, counted from 0. Empty where nothing could be read."""
    import pypdfium2 as pdfium

    from tools.pdf import PDFIUM_LOCK, reflow

    if not (program := tesseract()):
        return ""
    with PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document, closing(document[number]) as page:
        picture = page.render(scale=min(DPI / 72, LONGEST_SIDE_PIXELS / max(page.get_size())), grayscale=True)
        pixels = b"P5 %d %d 255\n" % (picture.width, picture.height) + picture.to_numpy().tobytes()
    return reflow(_output_of([program, "stdin", "stdout", "--dpi", str(DPI), *_language_options(program)], pixels))


@cache
def _language_options(program: str) -> list[str]:
    """The options that make tesseract read every installed language. Empty if a whole collection is installed."""
    installed = [name for name in _output_of([program, "--list-langs"]).splitlines()[1:] if name not in ("osd", "snum")]
    return ["-l", "+".join(installed)] if 0 < len(installed) <= MOST_LANGUAGES else []


def _output_of(command: list[str], given: bytes = b"") -> str:
    """What the command prints when it gets `given` as input. Empty if it fails or takes too long."""
    one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}  # On few cores, its threads mostly wait for each other.
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(command, input=given, capture_output=True, timeout=SECONDS_A_PAGE, env=one_thread)
        return "" if done.returncode else done.stdout.decode(errors="replace")
    return ""
