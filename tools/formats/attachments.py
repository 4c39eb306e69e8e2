"""Reads the text of a message's attached documents.

Anyone can send a file that hangs or crashes a reader, so the reading is done by a process of its own.
"""

import atexit
import json
import mimetypes
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from email.message import EmailMessage
from pathlib import Path, PurePath
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

from memory.errors import DaybreakError
from memory.message import Attachment
from tools.text import decode, one_line, shorten

MOST_FILES = 10  # of one message
LARGEST_BYTES = 10_000_000
SECONDS_A_MESSAGE = 30
WINMAIL = "winmail"  # in place of a suffix
# Pictures, sound and video, and the parts that mail programs add for their own use.
_NO_DOCUMENTS = ("image/", "audio/", "video/", "message/", "font/", "text/rfc822-headers", "text/calendar")
_NO_DOCUMENT_ENDINGS = ("vcard", "/ics", "-signature", "pgp-keys", "applefile", "watch-html", "amp-html")
_NO_DOCUMENT_SUFFIXES = (".ics", ".heic", ".webp", ".p7s", ".asc")
MOST_PAGES = 10  # of a PDF
KEPT_CHARACTERS = 20_000


class AttachedFile(NamedTuple):
    name: str
    content_type: str
    read: Callable[[], bytes]


def winmail_as_mime(data: bytes, monotonic_deadline: float) -> bytes:
    text, problem = _READER.read(data, [WINMAIL], monotonic_deadline)
    if problem:
        raise DaybreakError(problem)
    return text.encode("latin-1")


def read_attachments(files: list[AttachedFile]) -> tuple[Attachment, ...]:
    """The documents among a message's files, each with its text or with the reason why it has none."""
    deadline, found = time.monotonic() + SECONDS_A_MESSAGE, list[Attachment]()
    for file in filter(_is_document, files):
        type_suffix = mimetypes.guess_extension(file.content_type) or ""
        name = shorten(file.name, 120) or f"unnamed{type_suffix}"
        if len(found) >= MOST_FILES:
            found.append(Attachment(name, problem=f"only {MOST_FILES} files of a message are read"))
        elif len(data := file.read()) > LARGEST_BYTES:
            found.append(Attachment(name, problem=f"it is larger than {LARGEST_BYTES // 1_000_000} MB"))
        else:
            suffixes = [PurePath(file.name).suffix.lower(), type_suffix]
            found.append(Attachment(name, *_READER.read(data, suffixes, deadline)))
    return tuple(found)


def _is_document(file: AttachedFile) -> bool:
    types = (file.content_type, mimetypes.types_map.get(PurePath(file.name).suffix.lower(), ""))
    if file.name.lower().endswith(_NO_DOCUMENT_SUFFIXES):
        return False
    return not any(name.startswith(_NO_DOCUMENTS) or name.endswith(_NO_DOCUMENT_ENDINGS) for name in types)


class _ReaderProcess:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        atexit.register(self.stop)

    def read(self, data: bytes, suffixes: list[str], deadline: float) -> tuple[str, str]:
        """Have the process read a file by the `deadline`. Returns its text, and why some or all of it is unread."""
        too_slow = f"its message's files took more than {SECONDS_A_MESSAGE} seconds to read"
        if (seconds := deadline - time.monotonic()) <= 0:
            return "", too_slow
        with self._lock:
            if not self._process:
                command, root = [sys.executable, "-m", __name__], Path(__file__).parents[2]
                self._process = subprocess.Popen(command, cwd=root, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
            process = self._process
            assert process.stdin and process.stdout
            timer = threading.Timer(seconds, process.kill)
            timer.start()
            try:
                process.stdin.write(json.dumps([len(data), suffixes]).encode() + b"\n" + data)
                process.stdin.flush()
                text, problem = json.loads(process.stdout.readline())
            except BaseException as error:
                self.stop()
                if not isinstance(error, OSError | ValueError):
                    raise
                return "", too_slow if time.monotonic() >= deadline else "its reader failed on it"
            finally:
                timer.cancel()
            return text, problem

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


_READER = _ReaderProcess()  # It starts with the first file, and again after a failure.


def _document_text(data: bytes, suffixes: list[str]) -> tuple[str, str]:
    """A document's text, and why some or all of it is unread. `suffixes` come from its name and its type."""
    from tools.formats.sections import DOCUMENT_SUFFIXES, read_document

    known = [".pdf"] if data.startswith(b"%PDF-") else [suffix for suffix in suffixes if suffix in DOCUMENT_SUFFIXES]
    if not known:
        return "", "files of its type are not read"
    try:
        sections = read_document(data, known[0], most_pages=MOST_PAGES + 1)
    except DaybreakError as error:
        return "", str(error).partition(";")[0]  # The advice after it is for the user's own files.
    kept = [section for section in sections if section.page <= MOST_PAGES]
    text = "\n".join(filter(None, (section.text for section in kept)))
    if len(text) > KEPT_CHARACTERS:
        return text[:KEPT_CHARACTERS], f"only its first {KEPT_CHARACTERS:,} characters were read"
    if any(section.is_scanned for section in kept):
        return text, "it has scanned pages that could not be read"
    return text, f"only its first {MOST_PAGES} pages were read" if kept != sections else ""


def _unpacked_winmail(data: bytes) -> tuple[str, str]:
    """The text and files of Outlook's winmail.dat (TNEF) as a MIME message, or else why they can't be read."""
    from striprtf.striprtf import rtf_to_text
    from tnefparse import TNEF

    message, damaged = EmailMessage(), ("", "its winmail.dat is damaged")
    try:
        packed = TNEF(data, do_checksum=False)
        rtf = (packed.rtfbody or b"").decode("cp1252", "replace")
        body = packed.htmlbody or packed.body or rtf_to_text(rtf, errors="replace")  # type: ignore[no-untyped-call]
        text = body if isinstance(body, str) else decode(body, packed.codepage)
        message.set_content(text, subtype="html" if packed.htmlbody else "plain")
        for file in packed.attachments:
            message.add_attachment(file.data, "application", "octet-stream", filename=one_line(file.long_filename()))
    except Exception:  # The library has no error of its own for a damaged file.
        return damaged
    is_empty = not (text.strip() or packed.attachments or packed.mapiprops)
    return damaged if is_empty else (message.as_bytes().decode("latin-1"), "")


def _serve() -> None:
    """Answer each request on standard input, a line of JSON and then a file's bytes, until the input ends."""
    replies, sys.stdout = sys.stdout, sys.stderr  # A library may print.
    for request in sys.stdin.buffer:
        size, suffixes = json.loads(request)
        data = sys.stdin.buffer.read(size)
        reply = _unpacked_winmail(data) if suffixes == [WINMAIL] else _document_text(data, suffixes)
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    _serve()
