"""Which stories earn a place, and under which heading. Only those that may be printed are judged."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from agents.digest.grouping import group
from agents.digest.items import Item
from agents.digest.judging import is_about
from agents.digest.pool import Candidate, StoryPool
from agents.digest.ranking import SHORTLISTED_STORIES, rank
from agents.digest.settling import connect, split_false_pairs
from tools.judge.verdicts import chances
from tools.model.errors import ModelError
from tools.text import shorten

FOR_YOU, BIG_NEWS = "For you", "Big news"
FURTHER_HEADLINES = 10
MOST_MISSES = 30  # so many near stories turn out to be on no topic before the search ends
MOST_STORIES_PUT_TO_THE_MODEL, CHARS_PUT_TO_THE_MODEL = 48, 480
LEAST_NEARNESS_OF_A_JUDGED_SUBJECT = 0.24
SURE_NEARNESS = 0.45  # Below it, the entailment model must agree.
LEAST_CHANCE_OF_AN_ADVERT_IN_A_FEED = 0.8  # smol3:3b gives news of a show or a festival up to 0.7.
YES_OR_NO = {"yes": "", "no": ""}
NEWSLETTER_ITEM_KINDS = {
    "news": "a report, analysis, opinion or review",
    "advertisement": "",
    "other": "a greeting, a footer, or a message about the reader's account",
}
OUTLETS_OF_BIG_NEWS, ITEMS_OF_BIG_NEWS_IN_ONE_FEED = 3, 4
LEAST_SHARE_FOR_BIG_NEWS, MOST_SHARE_FOR_BIG_NEWS = 1 / 5, 1 / 3  # of the places
LIKES_THAT_SHOW_A_TASTE = 3


def select(
    pool: StoryPool, concerns: Mapping[int, str], now: datetime, wanted: int, *, list_all: bool = False
) -> list[Candidate]:
    """Groups and ranks the pool's items, and gives each story its place. Up to `wanted` top stories come first."""
    candidates = [pool.candidate(rows) for rows in group(pool.texts, len(pool.items))]
    candidates = split_false_pairs(pool, rank(pool, candidates, concerns, now))
    connect(pool, candidates)
    ranked = rank(pool, candidates, concerns, now)
    editor = Editor(pool, [candidate for candidate in ranked if not candidate.is_repeat])
    earned = editor.earned(len(ranked) if list_all else wanted + FURTHER_HEADLINES)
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


class Editor:
    """Decides which of the ranked stories are printed, and judges each only when it comes up."""

    def __init__(self, pool: StoryPool, news: list[Candidate]) -> None:
        self._pool, self._news = pool, news
        self._screened: set[Candidate] = set()
        self._put_to_the_model: set[Candidate] = set()
        likes = sum(rating.kind != "less" for rating in pool.ratings)
        self._knows_reader = bool(pool.topics) or likes >= LIKES_THAT_SHOW_A_TASTE

    def earned(self, most: int) -> list[Candidate]:
        """The stories that are for this reader, best first. Before we know the reader, that is any real news."""
        earned: list[Candidate] = []
        misses = 0
        # Words alone cost nothing to judge by.
        for candidate in self._news if self._pool.texts.vectors is None else self._news[:SHORTLISTED_STORIES]:
            if len(earned) >= most:
                break
            if misses < MOST_MISSES:
                candidate.topic = self.subject_of(candidate, self._pool.topics)
                misses += not candidate.topic and bool(_near_subjects(candidate, self._pool.topics))
            is_personal = candidate.follows or candidate.concern or candidate.topic or candidate.liked
            if (is_personal or not (self._knows_reader or candidate.is_disliked)) and self._is_printable(candidate):
                candidate.section = candidate.topic or (FOR_YOU if self._knows_reader else "")
                earned.append(candidate)
        return earned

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
            is_near = any(story.nearness[topic] >= SURE_NEARNESS for topic in self._pool.topics)
            is_new = not (story.is_repeat or story.is_disliked) and (is_near or story.liked or not self._knows_reader)
            if len(found) < FURTHER_HEADLINES and (story.section or is_new):
                is_fit = self._is_printable(story) or (story.topic and not story.lead.is_newsletter)
                found += [story] if is_fit and not story.muted else []
        return found

    def _is_printable(self, candidate: Candidate) -> bool:
        """Whether a story is neither an advert nor on a muted subject. Following a story overrules a mute."""
        if candidate not in self._screened:
            self._screened.add(candidate)
            candidate.is_advert = self.is_advert(candidate)
            if not candidate.follows:
                candidate.muted = self.subject_of(candidate, self._pool.muted)
        return not (candidate.is_advert or candidate.muted)

    def is_advert(self, candidate: Candidate) -> bool:
        # A newsletter's item counts as one until the model clears it, since sponsors and footers look like news.
        if candidate.lead.is_newsletter:
            kinds = self._chances(candidate, "What kind of item is this?", NEWSLETTER_ITEM_KINDS)
            return 2 * kinds.get("news", 0) <= 1
        found = self._chances(candidate, "Is this an advertisement or a sponsor's message?", YES_OR_NO)
        return found.get("yes", 0) >= LEAST_CHANCE_OF_AN_ADVERT_IN_A_FEED

    def subject_of(self, candidate: Candidate, subjects: list[str]) -> str:
        """The nearest of the subjects that a story is about, or an empty text."""
        return next((subject for subject in _near_subjects(candidate, subjects) if self._is_on(candidate, subject)), "")

    def _is_on(self, candidate: Candidate, subject: str) -> bool:
        """The small models shortlist, and the chat model decides. Where that gives no verdict, the shortlist stands."""
        # Another outlet may name the subject that the lead only implies.
        item = self._pool.items[max(candidate.rows, key=self._pool.nearness[subject].__getitem__)]
        is_likely = candidate.nearness[subject] >= SURE_NEARNESS or is_about(self._pool.model, subject, item)
        if is_likely is False:
            return False
        found = self._chances(candidate, f'Does this touch on the topic "{subject}"?', YES_OR_NO, item)
        return found["yes"] > found["no"] if found else bool(is_likely)

    def _chances(
        self, candidate: Candidate, question: str, answers: dict[str, str], item: Item | None = None
    ) -> dict[str, float]:
        """The chat model's chance of each answer on the story. Empty if it fails, or has read enough for one run."""
        if len(self._put_to_the_model | {candidate}) > MOST_STORIES_PUT_TO_THE_MODEL:
            return {}
        self._put_to_the_model.add(candidate)
        item, model = item or candidate.lead, self._pool.model.local if candidate.has_newsletter else self._pool.model
        text = "\n".join(filter(None, [f"From {item.outlet}:", item.label, shorten(item.gist, CHARS_PUT_TO_THE_MODEL)]))
        with suppress(ModelError):
            return chances(model, f"{text}\n\n{question}", answers)
        return {}


def _near_subjects(candidate: Candidate, subjects: list[str]) -> list[str]:
    """The subjects that a story may be about, nearest first."""
    near = [subject for subject in subjects if candidate.nearness[subject] >= LEAST_NEARNESS_OF_A_JUDGED_SUBJECT]
    return sorted(near, key=lambda subject: -candidate.nearness[subject])
