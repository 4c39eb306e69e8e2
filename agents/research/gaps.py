"""What to search for next, when the pages read so far leave part of the question open."""

from collections import defaultdict

from agents.research.overview import topical_pages
from tools.evidence.relevance import Relevance
from tools.evidence.terms import names, terms
from tools.text import words

WORTH_ANOTHER_ROUND = 0.2
BRIDGES_BY_ANCHOR = (3, 1)
SIDES = 3


def gap_queries(relevance: Relevance) -> list[str]:
    """Each name that the best pages add, with the words they leave open; then each name that has no page yet."""
    if relevance.gap < WORTH_ANOTHER_ROUND:
        return []
    question, queries = relevance.question, []
    for anchor, count in zip(relevance.anchors, BRIDGES_BY_ANCHOR, strict=False):
        still_open = [word for word in words(question.text) if anchor.open_weights.keys() & terms(word)]
        queries += [" ".join([name, *dict.fromkeys(still_open)]) for name in list(anchor.bridges)[:count]]
    found = frozenset[str]().union(*relevance.named_subjects)
    unread = [name for name, stems in question.names.items() if not stems & found]
    return queries + sorted(unread, key=len, reverse=True)[:2]


def side_queries(relevance: Relevance) -> list[str]:
    """For a broad question: its topic with each of the names that most pages on it bring up."""
    question = relevance.question
    pages_by_name: dict[str, set[int]] = defaultdict(set)
    on_topic = topical_pages(relevance)
    for sentence in relevance.sentences:
        if sentence.document in on_topic:
            for name in names(sentence.text):
                if " " in name and not question.terms & set(terms(name)):
                    pages_by_name[name].add(sentence.document)
    recurring = [name for name, pages in pages_by_name.items() if len(pages) > 1]
    return [
        f"{question.topic} {name}" for name in sorted(recurring, key=lambda name: -len(pages_by_name[name]))[:SIDES]
    ]
