"""A task's own words, without its tags."""

import re

_NEEDS_AN_OBJECT = frozenset({"a", "about", "and", "at", "for", "from", "in", "of", "on", "the", "to", "with"})
_VERBS = frozenset({"ask", "call", "email", "meet", "pay", "phone", "ping", "text", "thank", "visit"})


def without_tags(title: str, tag: re.Pattern[str]) -> str:
    """Tags before and after the title go. Those that it is worded with stay: "Ask @landlord about +heating"."""
    words = title.split()
    plain = [at for at, word in enumerate(words) if not tag.fullmatch(word)]
    if not plain:
        return " ".join(words)
    first, last = plain[0], plain[-1]
    is_unfinished = words[last].lower() in _NEEDS_AN_OBJECT or (first == last and words[last].lower() in _VERBS)
    return " ".join(words[first : last + 1 + is_unfinished])
