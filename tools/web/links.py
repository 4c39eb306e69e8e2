"""One spelling for the addresses of one page. The digest stores it, so a change makes seen items new again."""

import re
from urllib.parse import unquote, urlsplit

_TRACKING = re.compile(
    r"(?:utm_\w+|at_\w+|ns_\w+|mc_[ce]id|fbclid|gclid|cmpid|ncid|ocid|xtor|traffic_source|phpsessid|jsessionid)="
    r"|(?:source|src|ref|from)=(?:rss|feed|atom)|rss=1$",
    re.IGNORECASE,
)


def plain_link(url: str) -> str:
    """The link without what varies between spellings of one page."""
    parts = urlsplit(url)
    query = "&".join(sorted(pair for pair in parts.query.split("&") if pair and not _TRACKING.match(pair)))
    fragment = "" if _TRACKING.match(parts.fragment) else parts.fragment
    page = parts.netloc.lower().removeprefix("www.") + unquote(parts.path).rstrip("/")
    return page + (f"?{query}" if query else "") + (f"#{fragment}" if fragment else "")
