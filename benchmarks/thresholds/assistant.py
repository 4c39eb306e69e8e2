"""The thresholds of the assistant's guided steps. A right result counts 1, none 0, and a wrong one -2."""

from agents.ask.guide import choosing
from agents.ask.guide.queries import is_excluded
from agents.ask.registry import SEARCH, TABLE, TOOLS
from agents.ask.session import CANNOT, Session
from agents.ask.toolbox.keeping import is_meant
from agents.briefing.marking import Markable
from benchmarks.thresholds import assistant_search
from benchmarks.thresholds.assistant_search import ROWS, run_for
from benchmarks.thresholds.sweep import Measure

WRONG = -2


def chosen_tools() -> float:
    """The tool chosen for a request. A search in another tool's place finds nothing, and counts 0."""
    score = 0
    with run_for() as run:
        for tool, requests in ROWS["tools"].items():
            for request in requests:
                session = Session(run, request)
                chosen, *likely = (call.name for call in choosing.choose(session, choosing.shortlist(session)))
                searches = chosen in (SEARCH, TABLE) or (SEARCH in likely and chosen != CANNOT)
                if chosen == tool or (tool in (SEARCH, TABLE) and searches and not TOOLS[chosen].writes):
                    score += 1
                elif chosen not in (SEARCH, TABLE):
                    score += WRONG
    return score


def marked_items() -> float:
    """Items that are marked, of those that share a word with the request."""
    with run_for() as run:
        rows = [(Session(run, request), Markable("", title, ""), meant) for request, title, meant in ROWS["marks"]]
        return sum(1 if meant else WRONG for session, item, meant in rows if is_meant(session, item))


def excluded_rows() -> float:
    """Whether a query keeps or leaves out the rows that have a word of the question."""
    with run_for() as run:
        rows = ROWS["exclusions"]
        return sum(1 if is_excluded(run.model, question, word) == meant else WRONG for question, word, meant in rows)


MEASURES = [
    *assistant_search.MEASURES,
    Measure(
        chosen_tools,
        {
            "agents.ask.guide.classifier.OFFERED_SCORE_GAP": (0.001, 0.1, 0.3),
            "agents.ask.guide.classifier.MOST_OFFERED_TOOLS": (1, 2, 4),
        },
        noise=3,
    ),
    Measure(
        marked_items,
        {"agents.ask.toolbox.keeping.LEAST_CHANCE_OF_THE_SAME_ITEM": (0.03, 0.06, 0.12, 0.3, 0.5)},
        noise=2,
    ),
    Measure(
        excluded_rows,
        {"agents.ask.guide.queries.LEAST_CHANCE_OF_EXCLUSION": (0.35, 0.5, 0.6, 0.85, 0.95)},
        noise=3,
    ),
]
FIXED = {
    "tools.evidence.ranking.BM25_K1": "BM25's standard value, which SQLite's FTS5 uses for the documents too",
    "tools.evidence.ranking.BM25_B": "the same",
    "tools.guide.reading.MOST_CHANCE_OF_AN_UNRELATED_ANSWER": "just above the 0.1 that a No without odds is given",
}
