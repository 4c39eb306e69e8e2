"""Turn ranked candidates into the stories of the file, and into what is remembered of them."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import groupby

import numpy as np

from agents.digest.items import key_of
from agents.digest.journal import DigestRecord
from agents.digest.pool import PASSED_STORIES_COMPARED, Candidate, StoryPool
from agents.digest.report import Article, Part, Quotation, Story
from memory.items import StoredStory
from tools.run import Run
from tools.text import shorten

REASONS_SHOWN = 3


def record_of(run: Run, pool: StoryPool, chosen: list[Candidate]) -> DigestRecord:
    """The stories to store: the printed ones, and the best of the rest, which can surface if they grow."""
    kept = chosen[: sum(candidate.place != "passed" for candidate in chosen) + PASSED_STORIES_COMPARED]
    stored, vectors = [], pool.texts.vectors
    for candidate in kept:
        story = _story_of(candidate, run.now)
        stored.append(
            StoredStory(
                key=story.key,
                day=run.today,
                added=run.now.time().isoformat(timespec="microseconds"),
                place=candidate.place,
                title=story.title,
                url=story.url,
                summary=story.summary,
                gist=candidate.lead.gist,
                story=story.model_dump_json(),
                embedder=pool.embedder.embed_name,
                vector=b"" if vectors is None else vectors[candidate.rows[0]].astype(np.float16).tobytes(),
            )
        )
    return DigestRecord(run.now, stored, [candidate.absorbed.key for candidate in kept if candidate.absorbed])


def parts_of(printed: Iterable[StoredStory]) -> list[Part]:
    """A day's printed stories as the parts of its file, a part a run."""
    parts = []
    for added, stories in groupby(printed, key=lambda stored: stored.added):
        parts.append(part := Part(time=added[:5]))
        for stored in stories:
            story = Story.model_validate_json(stored.story)
            (part.headlines if stored.place == "headline" else part.stories).append(story)
    return parts


def _story_of(candidate: Candidate, now: datetime) -> Story:
    lead, (quote, *further_quotes) = candidate.lead, candidate.quotes or [Quotation(text="", url="")]
    articles = [
        Article(outlet=item.outlet, title=item.title, url=item.link, is_newsletter=item.is_newsletter)
        for item in candidate.items
    ] + candidate.earlier
    # A later time can't be believed. A day's leeway allows for zones that the feed got wrong.
    published = lead.published if lead.published and lead.published - now < timedelta(days=1) else None
    return Story(
        key=f"{key_of(now.date(), lead.feed, lead.link, lead.guid, lead.gist, lead.published) % 2**48:012x}",
        title=lead.title,
        summary=candidate.summary,
        quote=quote.text,
        quote_url=quote.url,
        further_quotes=further_quotes,
        section=candidate.section if candidate.place == "top" else "",
        why=_reason_line(candidate, now),
        links=list(dict.fromkeys(article.url for article in articles if article.url)),
        articles=articles,
        follows=candidate.follows,
        published=published.astimezone(now.tzinfo).date() if published else None,
        continues=candidate.continues.day if candidate.continues else None,
    )


def _reason_line(candidate: Candidate, now: datetime) -> str:
    reasons = _reasons_by_strength(candidate)[:REASONS_SHOWN]
    if earlier := candidate.continues:
        since = "earlier today" if earlier.day == now.date() else f"{earlier.day.day} {earlier.day:%b}"
        reasons = [f"nothing new since {since}"] if candidate.is_repeat else [*reasons, f"update since {since}"]
    why = " · ".join(reasons) or ("new in your newsletters" if candidate.lead.is_newsletter else "new in your feeds")
    return why[0].upper() + why[1:]


def _reasons_by_strength(candidate: Candidate) -> list[str]:
    if candidate.muted or candidate.is_advert:
        return [f"muted: “{shorten(candidate.muted, 60)}”" if candidate.muted else "looks like an advert"]
    outlets, before = candidate.outlets, {article.outlet for article in candidate.earlier}
    coverage = "gaining coverage, now in" if before and outlets - before else "covered by"
    reasons = {
        "you follow this story": bool(candidate.follows),
        candidate.concern: bool(candidate.concern),
        f"on your topic “{shorten(candidate.topic, 60)}”": bool(candidate.topic),
        f"like “{shorten(candidate.liked, 50)}”, which you liked": bool(candidate.liked) and not candidate.follows,
        f"{coverage} {len(outlets)} outlets": len(outlets) > 1,
    }
    return [reason for reason, holds in reasons.items() if holds]
