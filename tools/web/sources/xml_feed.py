"""The entries of a search service's RSS or Atom reply."""

from lxml import etree

from tools.text import one_line
from tools.web.http import FetchError, HttpReply, host_of


def entries(reply: HttpReply) -> list[dict[str, str]]:
    """Each entry's fields by lower-case local name: Bing's namespace changes with the query."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)
    root = etree.fromstring(reply.body, parser) if reply.body.strip() else None
    if root is None or _name(root.tag) not in ("rss", "feed"):
        raise FetchError("blocked", f"{host_of(reply.url)} sent a web page instead of results")
    return [
        {_name(field.tag): one_line(field.text or "") for field in entry.iterchildren("{*}*")}
        for entry in root.iter("{*}item", "{*}entry")
    ]


def _name(tag: str) -> str:
    return tag.rpartition("}")[2].lower()
