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
from pathlib import Path, PurePath
from typing import NamedTuple

from memory.errors import DaybreakError
from memory.message import Attachment
from tools.text import shorten

MOST_FILES = 10  # of one message
LARGEST_BYTES = 10_000_000
SECONDS_A_MESSAGE = 30
WINMAIL = "winmail"  # in place of a suffix
# Pictures, sound and video, and the parts that mail programs add for their own use.
_NO_DOCUMENTS = ("image/", "audio/", "video/", "message/", "font/", "text/rfc822-headers", "text/calendar")
_NO_DOCUMENT_ENDINGS = ("vcard", "/ics", "-signature", "pgp-keys", "applefile", "watch-html", "amp-html")
_NO_DOCUMENT_SUFFIXES = (".ics", ".heic", ".webp", ".p7s", ".asc")


class AttachedFile(NamedTuple):
    name: str
    content_type: str
    read: Callable[[], bytes]


def winmail_as_mime(data: bytes, deadline: float) -> bytes:
    """A winmail.dat as the MIME message that it stands for. `deadline` is by the monotonic clock."""
    text, problem = _READER.read(data, [WINMAIL], deadline - time.monotonic())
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
            found.append(Attachment(name, *_READER.read(data, suffixes, deadline - time.monotonic())))
    return tuple(found)


def _is_document(file: AttachedFile) -> bool:
    """Whether a file may have text to read, unlike a picture, a calendar entry, a contact or a signature."""
    types = (file.content_type, mimetypes.types_map.get(PurePath(file.name).suffix.lower(), ""))
    if file.name.lower().endswith(_NO_DOCUMENT_SUFFIXES):
        return False
    return not any(name.startswith(_NO_DOCUMENTS) or name.endswith(_NO_DOCUMENT_ENDINGS) for name in types)


class _ReaderProcess:
    """The process that runs attachment_reader.py. It starts with the first file, and again after a failure."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        atexit.register(self.stop)

    def read(self, data: bytes, suffixes: list[str], seconds: float) -> tuple[str, str]:
        """Have the process read a file within `seconds`. Returns its text, and why some or all of it is unread."""
        too_slow = f"its message's files took more than {SECONDS_A_MESSAGE} seconds to read"
        if seconds <= 0:
            return "", too_slow
        with self._lock:
            process = self._process = self._process or self._start_process()
            assert process.stdin and process.stdout
            timer, deadline = threading.Timer(seconds, process.kill), time.monotonic() + seconds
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

    @staticmethod
    def _start_process() -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.attachment_reader"],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )


_READER = _ReaderProcess()
