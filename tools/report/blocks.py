"""The parts that a report is made of. Their text is plain, and each renderer escapes it, except in `Markdown`."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from urllib.parse import quote

from pydantic import BaseModel

from tools.text import printable


@dataclass(frozen=True)
class Link:
    text: str
    url: str

    @property
    def target(self) -> str | None:
        """The address, quoted for use in a link. None unless it is on the web or a file beside the report."""
        url = printable(self.url).strip()
        allowed = re.match(r"(?i)https?://[^/\s]", url) or re.fullmatch(r"\w[^:\\]*", url)
        return quote(url, safe="%/:?#=&@~+,;!$*") if allowed else None


@dataclass(frozen=True)
class FileLink(Link):
    """A link to one of the user's files or to their mail program. Code makes its address, and has quoted it."""

    @property
    def target(self) -> str:
        return self.url


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Emphasis:
    text: str


Span = str | Link | Strong | Emphasis
Line = Span | Sequence[Span]


@dataclass(frozen=True)
class Heading:
    text: Line
    level: int = 2


@dataclass(init=False)
class Paragraph:
    spans: tuple[Span, ...]

    def __init__(self, *spans: Span) -> None:
        self.spans = spans


@dataclass(init=False)
class Quote:
    spans: tuple[Span, ...]

    def __init__(self, *spans: Span) -> None:
        self.spans = spans


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Line]


@dataclass(frozen=True)
class Table:
    """Rows under a header. With an empty header it lists labels and texts, and an empty label continues a row."""

    header: Sequence[str]
    rows: Sequence[Sequence[Line]]


@dataclass(frozen=True)
class Checkbox:
    label: str
    key: str  # its name in `read_ticks`

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w:.-]+", self.key):
            raise ValueError(f"not a checkbox key: {self.key!r}")


@dataclass(frozen=True)
class Image:
    alt: str
    file: str  # the name of a file beside the report


@dataclass(frozen=True)
class Markdown:
    """Markdown that the user wrote, which is not escaped. Never use it for text from a source or a model."""

    source: str


Block = Heading | Paragraph | Quote | Bullets | Table | Checkbox | Image | Markdown


def spans_of(line: Line) -> list[Span]:
    """The line's spans with neighbouring texts joined, so that no markup can form across them."""
    joined: list[Span] = []
    for span in [line] if isinstance(line, Span) else line:
        if isinstance(span, str) and joined and isinstance(joined[-1], str):
            joined[-1] += span
        else:
            joined.append(span)
    return joined


def inline(text: str) -> str:
    """The text on one line, keeping a space at either end, which parts it from the next span."""
    return re.sub(r"\s+", " ", printable(text))


class Report(BaseModel):
    """The base of every agent's report. Its fields are the keys of `--json`, and its blocks are what is rendered."""

    @abstractmethod
    def file_name(self, day: date) -> str | None:
        """The report's name in the output folder, ending in .txt or .md. None if it goes only into the log."""

    @abstractmethod
    def blocks(self) -> list[Block]:
        """The report's content, without the run's warnings and footer."""
