"""Which stories earn a place, and under which heading. Only those that may be printed are judged."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from agents.digest.continuity import connect
from agents.digest.items import Item, gist
from agents.digest.judging import BLURB_CHARS, JUDGED_AT_ONCE, Judge
from agents.digest.personal_matches import Concerns
from agents.digest.pool import Candidate, StoryPool
from agents.digest.ranking import CONCERN, TOPIC, VARIED, rank, varied
from agents.digest.reading import Articles
from agents.digest.settling import settle
from agents.digest.subjects import initials_in, is_surely_near
from tools.judge.verdicts import chances
from tools.model.errors import ModelError
from tools.text import shorten

FOR_YOU, BIG_NEWS = "For you", "Big news"
FURTHER_HEADLINES = 10
SPARE = 1.5  # times the stories wanted are sought, to choose among
MOST_MISSES = 30  # so many stories turn out to be on no topic before the search ends
SUBJECTS_JUDGED = 2  # of the nearest to a story
SECOND_SUBJECT = 0.15  # the nearness that any but the nearest needs
ON_TOPIC, MUTED, DOUBTFUL = -1.25, -3.25, (-5.5, 1.0)  # the small models' log odds
MOST_STORIES_PUT_TO_THE_MODEL = 48
LEAST_NEARNESS_OF_A_HEADLINE = 0.3
LEAST_CHANCE_OF_AN_ADVERT_IN_A_FEED = 0.8  # smol3:3b gives news of a show or a festival up to 0.7.
YES_OR_NO = {"yes": "", "no": ""}
KINDS = {
    "news": "a report, analysis, opinion or review",
    "advertisement": "",
    "other": "a greeting, a footer, or a message about the reader's account",
}
CONFIRMED = 0.6  # the least nearness that a story counts as having, once it is judged to be on a topic
MANY_OUTLETS, MANY_ITEMS = 3, 4
# Of the places: what big news is sure of, and what it may fill.
BIG_KEPT, BIG_MOST = 1 / 5, 1 / 3
ENOUGH_LIKES = 3  # to know the user's taste by, where there are no topics


@dataclass(frozen=True)
class Selection:
    top: list[Candidate]
    further: list[Candidate]
    """The further headlines, or every other story."""
    rest: list[Candidate]


def select(
    pool: StoryPool, concerns: Concerns, articles: Articles, now: datetime, wanted: int, *, list_all: bool = False
) -> Selection:
    judge = Judge(pool.model)
    candidates = pool.candidates()
    if judge.is_present:
        candidates = settle(pool, rank(pool, candidates, concerns, now), judge)
    connect(pool, candidates, judge)
    ranked = rank(pool, candidates, concerns, now)
    editor = _Editor(pool, concerns, articles, judge, [candidate for candidate in ranked if not candidate.is_repeat])
    earned = editor.earned(len(ranked) if list_all else round(SPARE * wanted))
    top = editor.with_big_news(earned, wanted)
    others = [candidate for candidate in dict.fromkeys(earned + ranked) if candidate not in top]
    further = editor.headlines(others)
    if list_all:
        return Selection(top, sorted(others, key=lambda one: (one.is_repeat, bool(one.muted), one.is_advert)), [])
    return Selection(top, further, [candidate for candidate in others if candidate not in further])


class _Editor:
    def __init__(
        self, pool: StoryPool, concerns: Concerns, articles: Articles, judge: Judge, news: list[Candidate]
    ) -> None:
        self._pool, self._concerns, self._judge, self._news = pool, concerns, judge, news
        self._articles = articles
        self._screened: set[Candidate] = set()
        self._put_to_the_model: set[Candidate] = set()
        self._odds = cache(self._small_models_odds)
        self._has_floor = bool(pool.topics) or sum(rating.kind != "less" for rating in pool.ratings) >= ENOUGH_LIKES

    def earned(self, most: int) -> list[Candidate]:
        """The stories that are for this reader, best first. Before we know the reader, that is any real news."""
        earned: list[Candidate] = []
        misses = 0
        news = self._news[:VARIED] if self._judge.is_present else self._news
        for at, candidate in enumerate(news):
            if len(earned) >= most:
                break
            if self._judge.is_present and misses < MOST_MISSES and at % JUDGED_AT_ONCE == 0:
                with ThreadPoolExecutor(JUDGED_AT_ONCE) as threads:
                    list(threads.map(self._weigh_ahead, news[at : at + JUDGED_AT_ONCE]))
            if misses < MOST_MISSES or not self._judge.is_present:
                self._find_reasons(candidate)
            is_personal = candidate.follows or candidate.concern or candidate.topic or candidate.liked
            if not is_personal and (self._has_floor or candidate.is_disliked):
                misses += any(candidate.nearness.values())
            elif self._is_printable(candidate):
                candidate.section = candidate.topic or (FOR_YOU if self._has_floor else "")
                earned.append(candidate)
        return varied(self._pool, earned, by_topic=[candidate.topic for candidate in earned])

    def with_big_news(self, earned: list[Candidate], wanted: int) -> list[Candidate]:
        if not self._has_floor:
            return earned[:wanted]
        room = max(int(BIG_KEPT * wanted), min(wanted - len(earned), max(1, int(BIG_MOST * wanted))))
        is_one_feed = len({candidate.lead.outlet for candidate in self._news}) == 1
        covered = sorted(self._news, key=lambda one: (-len(one.outlets), -len(one.rows)))
        big: list[Candidate] = []
        for one in covered[:VARIED]:
            is_big = len(one.rows) >= MANY_ITEMS if is_one_feed else len(one.outlets) >= MANY_OUTLETS
            is_left = is_big and len(big) < room and one not in earned[:wanted]
            if is_left and not one.is_disliked and self._is_printable(one):
                one.section = one.section or BIG_NEWS
                big.append(one)
        return earned[: wanted - len(big)] + big

    def headlines(self, others: list[Candidate]) -> list[Candidate]:
        """Those that earned a place or are near a topic. A feed's advert on a topic counts: some follow bargains."""
        found: list[Candidate] = []
        for one in others[:VARIED]:
            is_near = any(one.nearness[topic] >= LEAST_NEARNESS_OF_A_HEADLINE for topic in self._pool.topics)
            is_new = not (one.is_repeat or one.is_disliked) and (is_near or one.liked or not self._has_floor)
            if len(found) < FURTHER_HEADLINES and (one.section or is_new):
                is_fit = self._is_printable(one) or (one.topic and not one.lead.is_newsletter)
                found += [one] if is_fit and not one.muted else []
        return found

    def _weigh_ahead(self, candidate: Candidate) -> None:
        for topic in self._nearest(candidate, self._pool.topics)[:1]:
            self._odds(topic, candidate.lead)

    def _find_reasons(self, candidate: Candidate) -> None:
        """Put verdicts in place of what its score was hoped to be."""
        if candidate.rows[0] in self._concerns:
            candidate.concern = self._concerns.confirmed(candidate.rows[0], self._judge)
            candidate.score -= CONCERN * (not candidate.concern)
        if topic := self._subject(candidate, self._pool.topics, self._is_on_topic):
            hoped = max(candidate.nearness[one] for one in self._pool.topics)
            candidate.topic = topic
            candidate.score += TOPIC * (max(CONFIRMED, candidate.nearness[topic]) - hoped)

    def _is_printable(self, candidate: Candidate) -> bool:
        """Following a story overrules a mute."""
        if candidate not in self._screened:
            self._screened.add(candidate)
            candidate.is_advert = self._is_advert(candidate)
            if not candidate.follows:
                candidate.muted = self._subject(candidate, self._pool.muted, self._is_muted)
        return not (candidate.is_advert or candidate.muted)

    def _is_advert(self, candidate: Candidate) -> bool:
        """A newsletter's item counts as one until the model clears it, since sponsors and footers look like news."""
        if candidate.lead.is_newsletter:
            return self._chances(candidate, "What kind of item is this?", KINDS).get("news", 0) <= 0.5
        found = self._chances(candidate, "Is this an advertisement or a sponsor's message?", YES_OR_NO)
        return found.get("yes", 0) >= LEAST_CHANCE_OF_AN_ADVERT_IN_A_FEED

    def _nearest(self, candidate: Candidate, subjects: list[str]) -> list[str]:
        nearest = sorted(subjects, key=lambda subject: -candidate.nearness[subject])[:SUBJECTS_JUDGED]
        return [
            subject for place, subject in enumerate(nearest) if candidate.nearness[subject] > place * SECOND_SUBJECT
        ]

    def _subject(self, candidate: Candidate, subjects: list[str], is_about: Callable[[Item, str, float], bool]) -> str:
        """The nearest of them that the story is about. The small models shortlist, and the chat model decides.

        Where that gives no verdict, `is_about` decides by the small models' odds, or else nearness does.
        """
        for subject in self._nearest(candidate, subjects):
            # Another outlet may name the subject that the lead only implies.
            other = self._pool.items[max(candidate.rows, key=self._pool.nearness[subject].__getitem__)]
            odds, other_odds = self._odds(subject, candidate.lead), self._odds(subject, other)
            if odds is not None and max(odds, other_odds or odds) <= DOUBTFUL[0]:
                continue
            if found := self._chances(candidate, f'Does this touch on the topic "{subject}"?', YES_OR_NO):
                is_so = found["yes"] > found["no"]
            elif odds is None:
                is_so = is_surely_near(self._pool.texts, candidate.nearness[subject])
            else:
                is_so = is_about(candidate.lead, subject, odds) or (other_odds or 0) >= DOUBTFUL[1]
            if is_so:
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

    def _small_models_odds(self, subject: str, item: Item) -> float | None:
        """Initials stand for many things, so they count only where the story may be about the subject anyway."""
        blurb = shorten(item.gist, BLURB_CHARS)
        odds, initials = self._judge.aboutness(subject, blurb), initials_in(item.title, subject)
        if odds is not None and initials and odds > DOUBTFUL[0]:
            return max(odds, self._judge.aboutness(initials, blurb) or odds)
        return odds

    def _is_muted(self, item: Item, subject: str, odds: float) -> bool:
        return odds >= MUTED or self._is_on_topic(item, subject, odds)

    def _is_on_topic(self, item: Item, topic: str, odds: float) -> bool:
        """Where the feed's text leaves it in doubt, the article decides: many take a while to name their subject."""
        if DOUBTFUL[0] < odds < DOUBTFUL[1] and (opening := self._articles.opening(item)):
            odds = self._judge.aboutness(topic, gist(item.title, opening)) or odds
        return odds >= ON_TOPIC
