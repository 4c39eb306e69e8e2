"""Web addresses: which of them a request may reach, links to a quoted place, and one spelling for each page."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import quote, unquote, urlsplit

from tools.web.private_links import without_credentials

DEFAULT_PORTS = {"http": 80, "https": 443}
NAT64 = ip_network("64:ff9b::/96")
GLOBAL_UNICAST = ip_network("2000::/3")


def endpoint(url: str) -> tuple[str, int] | None:
    """The host and port of an http(s) URL; None for anything else."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
            return None
        return parts.hostname.rstrip(".").encode("idna").decode(), parts.port or DEFAULT_PORTS[parts.scheme]
    except ValueError:
        return None


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet, and not loopback, private, link-local or multicast."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        # IPv6 has several ways to wrap an IPv4 address, which is then the one that counts.
        wrapped = IPv4Address(ip.packed[-4:]) if ip in NAT64 else ip.ipv4_mapped or ip.sixtofour
        if not wrapped:
            return ip in GLOBAL_UNICAST and ip.is_global
        ip = wrapped
    return ip.is_global and not ip.is_multicast


@dataclass(frozen=True)
class Reach:
    """The addresses that a request may connect to: public ones, and the one host and port that the user configured."""

    configured: tuple[str, int] | None
    loopback_only: bool = False

    def allows(self, host: str, port: int, address: str) -> bool:
        if self.loopback_only and not ip_address(address).is_loopback:
            return False
        same_server = self.configured == (host, port) or (self.configured == (host, 80) and port == 443)
        return same_server or is_public(address)


_EDGE_WORDS = 5
_CLAUSE_END = re.compile(r"[，。、；：！？]")
_TRACKING = re.compile(
    r"(?i)(?:utm_\w+|at_\w+|ns_\w+|mc_[ce]id|fbclid|gclid|cmpid|ncid|ocid|xtor|traffic_source|phpsessid|jsessionid)="
    r"|(?:source|src|ref|from)=(?:rss|feed|atom)|rss=1$"
)


def link_to(url: str, quoted: str) -> str:
    """A link that opens the page at the quoted words, by a text fragment. A browser without them shows its top."""
    words = quoted.split()
    clauses = [clause.strip() for clause in _CLAUSE_END.split(quoted) if clause.strip()]
    # A match must begin and end between words, so a long quote is named by its two ends.
    if len(clauses) > 1:
        edges = [clauses[0], clauses[-1]]
    elif len(words) > 2 * _EDGE_WORDS:
        edges = [" ".join(words[:_EDGE_WORDS]), " ".join(words[-_EDGE_WORDS:])]
    else:
        edges = [" ".join(words)]
    address, _, fragment = url.partition("#")
    text = ",".join(quote(edge, safe="").replace("-", "%2D") for edge in edges)
    return f"{address}#{fragment.partition(':~:')[0]}:~:text={text}"


def plain_link(url: str) -> str:
    """A key that all spellings of a link share: no scheme, www, credentials or tracking, and a sorted query."""
    parts = urlsplit(without_credentials(url))
    query = "&".join(sorted(pair for pair in parts.query.split("&") if pair and not _TRACKING.match(pair)))
    fragment = "" if _TRACKING.match(parts.fragment) else parts.fragment
    page = parts.netloc.lower().removeprefix("www.") + unquote(parts.path).rstrip("/")
    return page + (f"?{query}" if query else "") + (f"#{fragment}" if fragment else "")
