"""The thresholds of the digest."""

from collections.abc import Callable, Mapping, Sequence

from benchmarks.thresholds import digest_measures as scores
from benchmarks.thresholds.sweep import Measure


def _measure(score: Callable[[], float], noise: float, candidates: Mapping[str, Sequence[object]]) -> Measure:
    return Measure(score, {f"agents.digest.{name}": values for name, values in candidates.items()}, noise)


# A count's noise is the cost of one wrong row. Grouping's is about what one story that is cut in two costs.
MEASURES = [
    _measure(
        scores.grouping,
        0.3,
        {
            "grouping.LEAST_SHARE_OF_COHESION": (0, 0.5),
            "similarity.NAME_WEIGHT_FACTOR": (1, 2, 3, 5),
            "similarity.LEAST_CAPITALISED_SHARE_OF_A_NAME": (0.5, 0.95),
            "similarity.COMMON_TEXTS": (5, 80),
            "similarity.UNSEEN_TEXTS": (0, 2000),
            "similarity.HEADLINE_TERMS": (4, 14),
            "similarity.LONG_TERMS": (14, 40),
            "similarity.HEADLINE_BAR_LIKENESS": (0.04, 0.1),
            "similarity.LONG_BAR_LIKENESS": (0.16, 0.24),
        },
    ),
    _measure(
        scores.mornings,
        2,
        {
            "similarity.HEADLINE_MARGIN_LIKENESS": (0.1, 0.3, 0.5),
            "similarity.LONG_MARGIN_LIKENESS": (0.04, 0.12, 0.2),
            "judging.LEAST_LOG_ODDS_OF_THE_SAME_STORY": (-12, -4, 2),
            "judging.LEAST_SHARE_OF_A_PATTERN": (0.5, 0.9),
            "judging.LEAST_CONTRADICTION_LOG_ODDS": (0, 5),
        },
    ),
    _measure(scores.topics, 2, {"selection.LEAST_NEARNESS_OF_A_JUDGED_SUBJECT": (0.21, 0.28, 0.35)}),
    _measure(scores.topics_without_chat, 2, {"selection.SURE_NEARNESS": (0.3, 0.38, 0.55)}),
    _measure(
        scores.topics_on_a_large_morning,
        2,
        {
            "pool.COSINE_ADDED_FOR_ALL_WORDS": (0, 0.1, 0.4, 1),
            "pool.EMBEDDING_ROUNDS": (1, 4, 16),
            "similarity.RIDGE_LIKENESS": (0.05, 2, 10),
        },
    ),
    _measure(scores.adverts, 2, {"selection.LEAST_CHANCE_OF_AN_ADVERT_IN_A_FEED": (0.3, 0.5, 0.65, 0.95)}),
    _measure(
        scores.tasks,
        2,
        {
            "personal_matches.LEAST_LOG_ODDS_OF_A_MATCH": (-6, -4.5, -2, 0),
            "personal_matches.SHARED_WORDS_OF_A_PLAIN_MATCH": (2, 99),
        },
    ),
    _measure(
        scores.taste,
        2,
        {
            "ranking.LEAST_LIKENESS_TO_A_RATED_STORY": (0, 0.12, 0.25, 0.35),
        },
    ),
    _measure(scores.following, 2, {"ranking.SHARE_OF_MARGIN_WHEN_FOLLOWED": (0, 0.25, 0.75, 1)}),
    _measure(
        scores.passages,
        2,
        {"passages.LEAST_COSINE_WITH_THE_STORY": (0, 0.15, 0.35, 0.6), "passages.OPENING_SENTENCES": (0, 2, 8)},
    ),
    _measure(scores.repeats, 2, {"passages.LEAST_SHARE_OF_NEW_TERMS": (0.1, 0.3, 0.7, 0.9)}),
    _measure(scores.edits, 2, {"journal.LEAST_PERCENT_OF_ALIKE_TITLES": (50, 65, 85, 100)}),
    _measure(scores.ids, 2, {"journal.LEAST_CHARS_OF_A_DELIBERATE_GUID": (0, 8, 24, 40, 1000)}),
    _measure(
        scores.stock_sentences,
        2,
        {"feed_formats.STOCK_SENTENCE_USES": (2, 5, 99), "feed_formats.STOCK_SENTENCE_CHARS": (0, 60, 150)},
    ),
    _measure(
        scores.whole_sentences,
        2,
        {"passages.SHORTEST_SENTENCE_CHARS": (0, 20, 45, 60), "passages.LONGEST_SENTENCE_CHARS": (300, 500, 1000)},
    ),
    _measure(scores.leads, 2, {"pool.TYPICAL_ITEMS": (1, 3, 10, 1000)}),
]

_ORDER = "a matter of taste: the manual's table of points"
_PLACES = "a matter of taste: the manual's rule on which stories get a place"
FIXED = {
    f"agents.digest.{name}": reason
    for name, reason in {
        "ranking.POINTS_PER_NEARNESS": _ORDER,
        "ranking.CONCERN_POINTS": _ORDER,
        "ranking.POINTS_PER_TASTE_DEVIATION": _ORDER,
        "ranking.AGE_THAT_COSTS_A_POINT": _ORDER,
        "ranking.SAME_SUBJECT_POINTS": _ORDER,
        "ranking.SAME_OUTLET_OR_TOPIC_POINTS": _ORDER,
        "selection.OUTLETS_OF_BIG_NEWS": _PLACES,
        "selection.ITEMS_OF_BIG_NEWS_IN_ONE_FEED": _PLACES,
        "selection.LEAST_SHARE_FOR_BIG_NEWS": _PLACES,
        "selection.MOST_SHARE_FOR_BIG_NEWS": _PLACES,
        "selection.LIKES_THAT_SHOW_A_TASTE": _PLACES,
        "ratings.HALF_LIFE_DAYS": "a policy that the manual states",
        "reading.BUDGET_SHARE": "a size limit on what one summary reads",
        "reading.SECOND_ARTICLE_SHARE": "a size limit on what a second article may take of that",
    }.items()
}
