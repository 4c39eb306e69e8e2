"""A quote and its source as reports store them."""

from pydantic import BaseModel

from tools.evidence.passages import Document, Passage


class Finding(BaseModel):
    text: str
    """What the report says on the strength of the quote."""
    quote: str
    sources: list[int]
    supporting: list["Finding"] = []
    """The same in other sources' own words."""


class Citations:
    """Numbers the sources in the order in which a report first cites them."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, int], tuple[int, Document]] = {}

    def number(self, document: Document) -> int:
        """The document's number in the report. A new document gets the next."""
        key = document.url or f"{document.title} {document.published}", document.page
        return self._numbers.setdefault(key, (len(self._numbers) + 1, document))[0]

    def cite(self, quote: Passage, text: str = "") -> Finding:
        """A finding that rests on the quote, with its source's number."""
        return Finding(text=text or quote.text, quote=quote.text, sources=[self.number(quote.document)])

    @property
    def documents(self) -> dict[int, Document]:
        return dict(self._numbers.values())
