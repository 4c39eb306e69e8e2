"""Reads the index that Thunderbird keeps beside each folder, an .msf file in the Mork format.

For an IMAP account, only the index knows what was answered, moved or deleted: the folder's own file is just added to.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tools.personal.mail.stored import message_id_in

_CELL = rb"\((?:[^)\\]++|\\.)*+\)"
_ROW = rb"\[(?P<anew>-?)(?P<row>\w+)(?::(?P<row_scope>\^?\w+))?(?:[^(\]]++|%s)*+\]" % _CELL
_PART = re.compile(
    rb"//[^\n]*+|@\$\$[{}][^@]*+@|\{(?!-?\w+:)(?:[^(}]++|%s)*+\}" % _CELL  # comments, transactions, a table's kind
    + rb"|(?P<dictionary><(?P<of_columns>\s*<[^>]*>)?(?:[^(>]++|%s)*+>)" % _CELL
    + rb"|\{(?P<emptied>-?)(?P<table>\w+:\^?\w+)|(?P<table_end>\})|!\s*\w+"
    + rb"|(?P<cut>-\s*)?(?:%s|(?P<member>\w+)(?::\^?\w+)?)" % _ROW,
    re.DOTALL,
)
_DEFINITION = re.compile(rb"\((\w+)\s*=((?:[^)\\]++|\\.)*+)\)", re.DOTALL)
_ESCAPE = re.compile(rb"\\(?:\r\n|[\r\n])|\\(.)|\$([0-9A-F]{2})", re.DOTALL)
_MESSAGES, _FOLDER = b"ns:msg:db:row:scope:msgs:all", b"ns:msg:db:row:scope:dbfolderinfo:all"
_COLUMNS = (b"message-id", b"flags", b"date", b"numMsgs")
_ANSWERED, _DOWNLOADED, _DELETED = 0x2, 0x80, 0x8 | 0x200000

Row = dict[bytes, bytes]  # A value begins with "=", or with "^" if it is the key of one in a dictionary.


class IndexEntry(NamedTuple):
    answered: bool
    undownloaded_at_seconds: int  # when it was sent, if Thunderbird has only its headers; else 0


def read_index(index: Path) -> dict[bytes, IndexEntry] | None:
    """A folder's messages by their ids. None where the index is missing, or does not agree with its own count."""
    with suppress(FileNotFoundError, LookupError, ValueError):
        folder, *messages = _mork_rows(index.read_bytes())
        if int(folder[b"numMsgs"], 16) == len(messages):
            entries = {}
            for row in messages:
                if not (flags := int(row[b"flags"], 16)) & _DELETED:
                    entry = IndexEntry(bool(flags & _ANSWERED), 0 if flags & _DOWNLOADED else int(row[b"date"], 16))
                    entries[message_id_in(b"\nMessage-ID: " + row[b"message-id"])] = entry
            return entries
    return None


def _mork_rows(data: bytes) -> Iterator[Row]:
    """Parse a Mork file into the folder's own row and then its messages' rows, with all recorded changes applied."""
    keys: dict[bytes, bytes] = {}
    rows: dict[tuple[bytes, bytes], Row] = {}
    members: set[bytes] = set()
    dictionaries, table, cells = [], b"", _DEFINITION
    for part in _PART.finditer(data):
        if part["of_columns"]:
            keys |= {name: b"^" + key for key, name in _DEFINITION.findall(part[0])}
            wanted = b"|".join(re.escape(keys[name]) for name in _COLUMNS if name in keys)
            cells = re.compile(rb"\((%s)\s*([=^](?:[^)\\]++|\\.)*+)\)" % wanted, re.DOTALL)
        elif part["dictionary"]:
            dictionaries.append(part.span())
        elif part["table"] or part["table_end"]:
            table = part["table"] or b""
            if part["emptied"] and table == b"1:" + keys[_MESSAGES]:
                members.clear()
        elif number := part["row"] or part["member"]:
            if table == b"1:" + keys[_MESSAGES]:
                (members.discard if part["cut"] else members.add)(number)
            row = part["row_scope"] or table.partition(b":")[2], number
            if part["row"] and row[0] in (keys[_MESSAGES], keys[_FOLDER]):
                rows[row] = ({} if part["anew"] else rows.get(row, {})) | dict(cells.findall(part[0]))
    listed = [rows[keys[_FOLDER], b"1"], *(rows[keys[_MESSAGES], number] for number in members)]
    needed = {value[1:] for row in listed for value in row.values() if value.startswith(b"^")}
    definitions = (found for start, end in dictionaries for found in _DEFINITION.finditer(data, start, end))
    values = {b"^" + found[1]: found[2] for found in definitions if found[1] in needed}

    def unescaped(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[2], 16)]) if escape[2] else escape[1] or b""

    for cell in listed:
        written = {name: cell.get(keys[name], b"=0") for name in _COLUMNS}
        yield {name: _ESCAPE.sub(unescaped, values.get(value, value[1:])) for name, value in written.items()}
