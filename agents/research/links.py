"""Links that open a page at the quoted words."""

import re
from urllib.parse import quote

EDGE_WORDS = 5
_CLAUSE_END = re.compile(r"[，。、；：！？]")


def link_to(url: str, quoted: str) -> str:
    """The address with a text fragment. A browser that doesn't know them, or finds no match, shows the page's top."""
    words = quoted.split()
    clauses = [clause.strip() for clause in _CLAUSE_END.split(quoted) if clause.strip()]
    # A match must begin and end between words, so a long quote is named by its two ends.
    if len(clauses) > 1:
        edges = [clauses[0], clauses[-1]]
    elif len(words) > 2 * EDGE_WORDS:
        edges = [" ".join(words[:EDGE_WORDS]), " ".join(words[-EDGE_WORDS:])]
    else:
        edges = [" ".join(words)]
    address, _, fragment = url.partition("#")
    text = ",".join(quote(edge, safe="").replace("-", "%2D") for edge in edges)
    return f"{address}#{fragment.partition(':~:')[0]}:~:text={text}"
