"""What every source is asked, and what it answers."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from tools.text import STOP_WORDS

RECENT = timedelta(days=7)


@dataclass(frozen=True)
class Query:
    text: str
    limit: int = 8
    recent: bool = False  # the last week only, where the source can tell

    def keywords(self) -> list[str]:
        """For engines that demand every word, and so find nothing for a whole question."""
        words = re.findall(r"\w+(?:[.-]\w+)*[+#]*", self.text)
        return [word for word in words if word.lower() not in STOP_WORDS or (word.isupper() and word[1:])] or words

    def since(self) -> datetime:
        return datetime.now(UTC) - RECENT


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    snippet: str
    source: str  # "web", "news"…
    origin: str  # pass it to fetch_page
    published: datetime | None = None
    text: str = ""  # if set, all there is to read: don't fetch the URL
    publisher: str = ""
