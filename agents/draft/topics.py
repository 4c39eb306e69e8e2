"""Chooses what to write about: the given topic, else the next unused one in the settings, else a liked story."""

import re

from agents.draft.declaration import DraftSettings
from agents.draft.reviews import Review
from memory import drafts, items
from memory.errors import UsageError
from tools.evidence.terms import terms
from tools.run import Run
from tools.text import one_line

MOST_TOPIC_CHARACTERS = 300
LEAST_SHARE_OF_TERMS = 0.75


def choose_topic(run: Run, given: str | None, reviews: list[Review]) -> str | None:
    """The given topic, else the next unused one of the settings, else a liked story's title, else None."""
    # The title of the user's notes is private, and a topic is searched for.
    reviews = [review for review in reviews if not review.draft.notes]
    rejected = [review.draft.topic for review in reviews if review.verdict < 0] + drafts.rejected_topics()
    if given is not None:
        topic = usable_topic(given, "The topic")
        if any(_is_same_topic(topic, other) for other in rejected):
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
    for text in filter(str.strip, run.settings.of(DraftSettings).topics):
        topic = usable_topic(text, "A topic under [draft]")
        is_used = any(_is_same_topic(topic, other, 1) for other in used)
        if not is_used and not any(_is_same_topic(topic, other) for other in rejected):
            return topic
    # A topic is searched for, so a headline from a feed, which may be private, needs the user's own choice.
    for title, _ in items.best_liked_recent(run.today):
        if terms(title) and not any(_is_same_topic(title, other) for other in [*used, *rejected]):
            return one_line(title)[:MOST_TOPIC_CHARACTERS]
    return None


def usable_topic(text: str, what: str) -> str:
    """The text as one line. Raises UsageError, which calls it `what`, if it is empty or too long."""
    topic = one_line(text)
    if not re.search(r"\w", topic):
        raise UsageError(f'{what} has no words. Name one, as in: daybreak draft "heat pumps in old houses"')
    if len(topic) > MOST_TOPIC_CHARACTERS:
        raise UsageError(
            f"{what} has {len(topic):,} characters, and the limit is {MOST_TOPIC_CHARACTERS}. Put it in a line."
        )
    return topic


def _is_same_topic(topic: str, other: str, share: float = LEAST_SHARE_OF_TERMS) -> bool:
    """Whether that share of the longer topic's terms is in the other too, whatever their form and order."""
    ours, theirs = (set(terms(text)) or {text.casefold()} for text in (topic, other))
    return len(ours & theirs) >= share * max(len(ours), len(theirs))
