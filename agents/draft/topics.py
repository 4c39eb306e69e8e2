"""Chooses what to write about: the given topic, else the next unused one in the settings, else a liked story."""

import re

from agents.draft.declaration import DraftSettings
from agents.draft.reviews import Review
from memory import drafts, items
from memory.errors import UsageError
from tools.evidence.terms import terms
from tools.run import Run
from tools.text import one_line

LONGEST_TOPIC = 300
SAME_TOPIC = 0.75


def choose_topic(run: Run, given: str | None, reviews: list[Review]) -> str | None:
    # The title of the user's notes is private, and a topic is searched for.
    reviews = [review for review in reviews if not review.draft.notes]
    rejected = [review.draft.topic for review in reviews if review.verdict < 0] + drafts.rejected_topics()
    if given is not None:
        topic = usable_topic(given, "The topic")
        if any(_same(topic, other) for other in rejected):
            run.hint("You rejected an earlier draft on this topic. It is back only because you named it.")
        return topic

    for review in reviews:
        if review.draft.run == run.replaces:
            return review.draft.topic

    # A topic that found nothing is used up too, or it would block the list; one that met a failure is not.
    used = [
        r.draft.topic
        for r in reviews
        if r.verdict or (not r.draft.rehearsal and (r.draft.has_text or r.draft.complete))
    ]
    for topic in (
        usable_topic(text, "A topic under [draft]") for text in run.settings.of(DraftSettings).topics if text.strip()
    ):
        if not any(_same(topic, other, 1) for other in used) and not any(_same(topic, other) for other in rejected):
            return topic
    # A topic is searched for, so a headline from a feed, which may be private, needs the user's own choice.
    for title, _ in items.best_liked_recent(run.today):
        if terms(title) and not any(_same(title, other) for other in [*used, *rejected]):
            return one_line(title)[:LONGEST_TOPIC]
    return None


def usable_topic(text: str, what: str) -> str:
    topic = one_line(text)
    if not re.search(r"\w", topic):
        raise UsageError(f'{what} has no words. Name one, as in: daybreak draft "heat pumps in old houses"')
    if len(topic) > LONGEST_TOPIC:
        raise UsageError(f"{what} has {len(topic):,} characters, and the limit is {LONGEST_TOPIC}. Put it in a line.")
    return topic


def _same(one: str, other: str, share: float = SAME_TOPIC) -> bool:
    """Whether that share of the longer one's terms is in the other too, whatever their case, form and order."""
    ours, theirs = (set(terms(text)) or {text.casefold()} for text in (one, other))
    return len(ours & theirs) >= share * max(len(ours), len(theirs))
