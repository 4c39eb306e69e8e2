"""Which stories earn a place, and under which heading. Only those that may be printed are judged."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import cache

from agents.digest.grouping import group
from agents.digest.items import Item, gist
from agents.digest.judging import BLURB_CHARS, SmallJudge
from agents.digest.personal_matches import Concerns
from agents.digest.pool import Candidate, StoryPool, initials_in
from agents.digest.ranking import CONCERN_POINTS, SHORTLISTED_STORIES, TOPIC_POINTS, order_for_variety, rank
from agents.digest.reading import Articles
from agents.digest.settling import connect, settle
from tools.judge.verdicts import chances
from tools.model.errors import ModelError
from tools.model.small.encoder import WORKERS
from tools.text import shorten

FOR_YOU, BIG_NEWS = "For you", "Big news"
FURTHER_HEADLINES = 10
STORIES_SOUGHT_PER_PLACE = 1.5  # so that there are some to choose among
STORIES_JUDGED_AT_ONCE = 4  # one verdict keeps only one core busy
MOST_MISSES = 30  # so many stories turn out to be on no topic before the search ends
LEAST_NEARNESS_OF_JUDGED_SUBJECTS = (0, 0.15)  # of the nearest to a story, and of the second
# The small models' log odds that a story is about a subject. Between the last two, they are in doubt.
ON_TOPIC_LOG_ODDS, MUTED_LOG_ODDS = -1.25, -3.25  # It takes less to mute a story.
SURELY_OFF_LOG_ODDS, SURELY_ON_LOG_ODDS = -5.5, 1.0
SURE_NEARNESS_BY_WORDS, SURE_NEARNESS_WITH_EMBEDDINGS = 0.3, 0.6  # where no model can judge a story
PLAINLY_ON_NEARNESS, PLAINLY_ON_LOG_ODDS = 0.85, -5.0  # the ranker's
PLAINLY_OFF_NEARNESS, PLAINLY_OFF_LOG_ODDS = 0.5, -10.5
MOST_STORIES_PUT_TO_THE_MODEL = 48
LEAST_NEARNESS_OF_A_HEADLINE = 0.3
LEAST_CHANCE_OF_AN_ADVERT_IN_A_FEED = 0.8  # smol3:3b gives news of a show or a festival up to 0.7.
YES_OR_NO = {"yes": "", "no": ""}
NEWSLETTER_ITEM_KINDS = {
    "news": "a report, analysis, opinion or review",
    "advertisement": "",
    "other": "a greeting, a footer, or a message about the reader's account",
}
LEAST_NEARNESS_OF_A_CONFIRMED_TOPIC = 0.6  # what a story is scored with, once it is judged to be on the topic
OUTLETS_OF_BIG_NEWS, ITEMS_OF_BIG_NEWS_IN_ONE_FEED = 3, 4
LEAST_SHARE_FOR_BIG_NEWS, MOST_SHARE_FOR_BIG_NEWS = 1 / 5, 1 / 3  # of the places
LIKES_THAT_SHOW_A_TASTE = 3


def select(
    pool: StoryPool, concerns: Concerns, articles: Articles, now: datetime, wanted: int, *, list_all: bool = False
) -> list[Candidate]:
    """Groups and ranks the pool's items, and gives each story its place. Up to `wanted` top stories come first."""
    judge = SmallJudge(pool.model)
    candidates = [pool.candidate(rows) for rows in group(pool.texts, len(pool.items))]
    if judge.has_models:
        candidates = settle(pool, rank(pool, candidates, concerns.matches, now), judge)
    connect(pool, candidates, judge)
    ranked = rank(pool, candidates, concerns.matches, now)
    editor = _Editor(pool, concerns, articles, judge, [candidate for candidate in ranked if not candidate.is_repeat])
    earned = editor.earned(len(ranked) if list_all else round(STORIES_SOUGHT_PER_PLACE * wanted))
    top = editor.with_big_news(earned, wanted)
    others = [candidate for candidate in dict.fromkeys(earned + ranked) if candidate not in top]
    further = editor.headlines(others)
    if list_all:
        further = sorted(others, key=lambda story: (story.is_repeat, bool(story.muted), story.is_advert))
    for candidate in top:
        candidate.place = "top"
    for candidate in further:
        candidate.place = "listed" if list_all else "headline"
    return top + further + [story for story in others if story.place == "passed" and not story.is_repeat]


class _Editor:
    """Decides which of the ranked stories are printed, and judges each only when it comes up."""

    def __init__(
        self, pool: StoryPool, concerns: Concerns, articles: Articles, judge: SmallJudge, news: list[Candidate]
    ) -> None:
        self._pool, self._concerns, self._judge, self._news = pool, concerns, judge, news
        self._articles, self._odds = articles, cache(self._small_models_odds)
        self._screened: set[Candidate] = set()
        self._put_to_the_model: set[Candidate] = set()
        likes = sum(rating.kind != "less" for rating in pool.ratings)
        self._knows_reader = bool(pool.topics) or likes >= LIKES_THAT_SHOW_A_TASTE

    def earned(self, most: int) -> list[Candidate]:
        """The stories that are for this reader, best first. Before we know the reader, that is any real news."""
        earned: list[Candidate] = []
        misses = 0
        news = self._news[:SHORTLISTED_STORIES] if self._judge.has_models else self._news
        for at, candidate in enumerate(news):
            if len(earned) >= most:
                break
            if self._judge.has_models and misses < MOST_MISSES and at % STORIES_JUDGED_AT_ONCE == 0:
                with ThreadPoolExecutor(WORKERS) as threads:
                    list(threads.map(self._cache_odds_of_nearest_topic, news[at : at + STORIES_JUDGED_AT_ONCE]))
            if misses < MOST_MISSES or not self._judge.has_models:
                self._find_reasons(candidate)
            is_personal = candidate.follows or candidate.concern or candidate.topic or candidate.liked
            if not is_personal and (self._knows_reader or candidate.is_disliked):
                misses += any(candidate.nearness.values())
            elif self._is_printable(candidate):
                candidate.section = candidate.topic or (FOR_YOU if self._knows_reader else "")
                earned.append(candidate)
        return order_for_variety(self._pool, earned, [candidate.topic for candidate in earned])

    def with_big_news(self, earned: list[Candidate], wanted: int) -> list[Candidate]:
        """The `wanted` top stories: the best of those that earned a place, then the most widely covered news."""
        if not self._knows_reader:
            return earned[:wanted]
        free = min(wanted - len(earned), max(1, int(MOST_SHARE_FOR_BIG_NEWS * wanted)))
        room = max(int(LEAST_SHARE_FOR_BIG_NEWS * wanted), free)
        is_one_feed = len({candidate.lead.outlet for candidate in self._news}) == 1
        least_coverage = ITEMS_OF_BIG_NEWS_IN_ONE_FEED if is_one_feed else OUTLETS_OF_BIG_NEWS
        covered = sorted(self._news, key=lambda story: (-len(story.outlets), -len(story.rows)))
        big: list[Candidate] = []
        for story in covered[:SHORTLISTED_STORIES]:
            is_big = len(story.rows if is_one_feed else story.outlets) >= least_coverage
            is_left = is_big and len(big) < room and story not in earned[:wanted]
            if is_left and not story.is_disliked and self._is_printable(story):
                story.section = story.section or BIG_NEWS
                big.append(story)
        return earned[: wanted - len(big)] + big

    def headlines(self, others: list[Candidate]) -> list[Candidate]:
        """The further headlines: the stories that earned a place but found none, or that are near a topic."""
        # A feed's advert on a topic counts, since some people follow bargains.
        found: list[Candidate] = []
        for story in others[:SHORTLISTED_STORIES]:
            is_near = any(story.nearness[topic] >= LEAST_NEARNESS_OF_A_HEADLINE for topic in self._pool.topics)
            is_new = not (story.is_repeat or story.is_disliked) and (is_near or story.liked or not self._knows_reader)
            if len(found) < FURTHER_HEADLINES and (story.section or is_new):
                is_fit = self._is_printable(story) or (story.topic and not story.lead.is_newsletter)
                found += [story] if is_fit and not story.muted else []
        return found

    def _cache_odds_of_nearest_topic(self, candidate: Candidate) -> None:
        for topic in self._subjects_worth_judging(candidate, self._pool.topics)[:1]:
            self._odds(topic, candidate.rows[0])

    def _find_reasons(self, candidate: Candidate) -> None:
        """Judges whether a story touches a task and is on a topic, and corrects the points that `rank` supposed."""
        if candidate.rows[0] in self._concerns.matches:
            candidate.concern = self._concerns.confirmed(candidate.rows[0], self._judge)
            candidate.score -= CONCERN_POINTS * (not candidate.concern)
        if topic := self._subject_of(candidate, self._pool.topics):
            supposed = max(map(candidate.nearness.__getitem__, self._pool.topics))
            candidate.topic = topic
            confirmed = max(LEAST_NEARNESS_OF_A_CONFIRMED_TOPIC, candidate.nearness[topic])
            candidate.score += TOPIC_POINTS * (confirmed - supposed)

    def _is_printable(self, candidate: Candidate) -> bool:
        """Whether a story is neither an advert nor on a muted subject. Following a story overrules a mute."""
        if candidate not in self._screened:
            self._screened.add(candidate)
            candidate.is_advert = self._is_advert(candidate)
            if not candidate.follows:
                candidate.muted = self._subject_of(candidate, self._pool.muted, MUTED_LOG_ODDS)
        return not (candidate.is_advert or candidate.muted)

    def _is_advert(self, candidate: Candidate) -> bool:
        # A newsletter's item counts as one until the model clears it, since sponsors and footers look like news.
        if candidate.lead.is_newsletter:
            return self._chances(candidate, "What kind of item is this?", NEWSLETTER_ITEM_KINDS).get("news", 0) <= 0.5
        found = self._chances(candidate, "Is this an advertisement or a sponsor's message?", YES_OR_NO)
        return found.get("yes", 0) >= LEAST_CHANCE_OF_AN_ADVERT_IN_A_FEED

    def _subjects_worth_judging(self, candidate: Candidate, subjects: list[str]) -> list[str]:
        by_nearness = sorted(subjects, key=lambda subject: -candidate.nearness[subject])
        ranked = zip(by_nearness, LEAST_NEARNESS_OF_JUDGED_SUBJECTS, strict=False)
        return [subject for subject, least in ranked if candidate.nearness[subject] > least]

    def _subject_of(self, candidate: Candidate, subjects: list[str], enough_odds: float = math.inf) -> str:
        """The nearest of the subjects that a story is about, or an empty text.

        The small models shortlist, and the chat model decides. Where that gives no verdict, the small models' odds
        do, and `enough_odds` spare them a look at the article. Failing both, nearness decides.
        """
        for subject in self._subjects_worth_judging(candidate, subjects):
            odds = self._odds(subject, candidate.rows[0])
            # Another outlet may name the subject that the lead only implies. The slow models read it only if need be.
            nearest_item = max(candidate.rows, key=self._pool.nearness[subject].__getitem__)
            is_lead_off = odds is not None and odds <= SURELY_OFF_LOG_ODDS
            if is_lead_off and (self._odds(subject, nearest_item) or -math.inf) <= SURELY_OFF_LOG_ODDS:
                continue
            if found := self._chances(candidate, f'Does this touch on the topic "{subject}"?', YES_OR_NO):
                says_yes = found["yes"] > found["no"]
            elif odds is None:
                sure = SURE_NEARNESS_BY_WORDS if self._pool.texts.vectors is None else SURE_NEARNESS_WITH_EMBEDDINGS
                says_yes = candidate.nearness[subject] >= sure
            else:
                says_yes = odds >= enough_odds or self._is_about(candidate.lead, subject, odds)
                says_yes = says_yes or (self._odds(subject, nearest_item) or 0) >= SURELY_ON_LOG_ODDS
            if says_yes:
                return subject
        return ""

    def _chances(self, candidate: Candidate, question: str, answers: dict[str, str]) -> dict[str, float]:
        """The chat model's chance of each answer on the story. Empty if it fails, or has read enough for one run."""
        if len(self._put_to_the_model | {candidate}) > MOST_STORIES_PUT_TO_THE_MODEL:
            return {}
        self._put_to_the_model.add(candidate)
        lead, model = candidate.lead, self._pool.model.local if candidate.has_newsletter else self._pool.model
        text = "\n".join(filter(None, [f"From {lead.outlet}:", lead.label, shorten(lead.gist, 2 * BLURB_CHARS)]))
        with suppress(ModelError):
            return chances(model, f"{text}\n\n{question}", answers)
        return {}

    def _small_models_odds(self, subject: str, row: int) -> float | None:
        """The log odds that the item at that position is about a subject. None where the small models can't tell."""
        item, near = self._pool.items[row], self._pool.nearness[subject][row]
        blurb = shorten(item.gist, BLURB_CHARS)
        # A large morning spares the slow entailment model the items on which nearness and the ranker agree.
        if self._pool.is_large and self._judge.can_read(blurb):
            relevance = self._judge.relevance_log_odds(subject, blurb)
            if near >= PLAINLY_ON_NEARNESS and relevance >= PLAINLY_ON_LOG_ODDS:
                return SURELY_ON_LOG_ODDS
            if near < PLAINLY_OFF_NEARNESS and relevance < PLAINLY_OFF_LOG_ODDS and subject not in self._pool.muted:
                return SURELY_OFF_LOG_ODDS
        # Initials stand for many things, so they count only where the story may be about the subject anyway.
        odds, initials = self._judge.subject_log_odds(subject, blurb), initials_in(item.title, subject)
        if odds is not None and initials and odds > SURELY_OFF_LOG_ODDS:
            return max(odds, self._judge.subject_log_odds(initials, blurb) or odds)
        return odds

    def _is_about(self, item: Item, subject: str, odds: float) -> bool:
        # Where the feed's text leaves it in doubt, the article decides: many take a while to name their subject.
        if SURELY_OFF_LOG_ODDS < odds < SURELY_ON_LOG_ODDS and (opening := self._articles.opening(item)):
            odds = self._judge.subject_log_odds(subject, gist(item.title, opening)) or odds
        return odds >= ON_TOPIC_LOG_ODDS
