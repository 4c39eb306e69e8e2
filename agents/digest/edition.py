"""Turn ranked candidates into the stories of the file, and into what is remembered of them."""

from datetime import date, datetime, timedelta
from itertools import groupby
from typing import TypeGuard

import numpy as np

from agents.digest.identity import key_of
from agents.digest.journal import DigestRecord
from agents.digest.pool import PASSED_STORIES_COMPARED, Candidate, StoryPool
from agents.digest.report import Part, Quotation, Story
from agents.digest.selection import Selection
from agents.digest.summaries import Summary
from memory import items as memory
from memory.items import Place, StoredStory
from tools.run import Run
from tools.text import shorten

REASONS_SHOWN = 3


def story_of(run: Run, candidate: Candidate, summary: Summary | None = None) -> Story:
    """The candidate as a printed story. Only a top story is given a summary."""
    is_top = summary is not None
    lead, articles, summary = candidate.lead, candidate.articles, summary or Summary()
    quote = summary.quotes[0] if summary.quotes else Quotation(text="", url="")
    return Story(
        key=f"{key_of(run.today, lead.feed, lead.link, lead.guid, lead.gist, lead.published) % 2**48:012x}",
        title=lead.title,
        summary=summary.text,
        quote=quote.text,
        quote_url=quote.url,
        further_quotes=summary.quotes[1:],
        section=candidate.section if is_top else "",
        why=_reason_line(candidate, run.now),
        links=list(dict.fromkeys(article.url for article in articles if article.url)),
        articles=articles,
        follows=candidate.follows,
        published=lead.published.astimezone(run.now.tzinfo).date()
        if _is_believable_time(lead.published, run.now)
        else None,
        continues=candidate.continues.day if candidate.continues else None,
    )


def record_of(run: Run, pool: StoryPool, chosen: Selection, printed: dict[Place, list[Story]]) -> DigestRecord:
    """The stories to store: the `printed` ones, and the best of the rest, which can surface if they grow."""
    rest = [candidate for candidate in chosen.rest if not candidate.is_repeat][:PASSED_STORIES_COMPARED]
    ranked = chosen.top + chosen.further + rest
    placed = [(place, story) for place, stories in printed.items() for story in stories]
    placed += [("passed", story_of(run, candidate)) for candidate in rest]
    vectors = pool.texts.vectors
    stored = [
        StoredStory(
            key=story.key,
            day=run.today,
            added=run.now.time().isoformat(timespec="microseconds"),
            place=place,
            title=story.title,
            url=story.url,
            summary=story.summary,
            gist=candidate.lead.gist,
            story=story.model_dump_json(),
            embedder=pool.embedder.embed_name,
            vector=b"" if vectors is None else vectors[candidate.rows[0]].astype(np.float16).tobytes(),
        )
        for candidate, (place, story) in zip(ranked, placed, strict=True)
    ]
    return DigestRecord(run.now, stored, [candidate.absorbed.key for candidate in ranked if candidate.absorbed])


def earlier_parts(day: date) -> list[Part]:
    """The stories that the day's earlier runs put into its file, a part a run."""
    parts = []
    for added, stories in groupby(memory.delivered_on(day), key=lambda stored: stored.added):
        parts.append(part := Part(time=added[:5]))
        for stored in stories:
            (part.headlines if stored.place == "headline" else part.stories).append(
                Story.model_validate_json(stored.story)
            )
    return parts


def _reason_line(candidate: Candidate, now: datetime) -> str:
    """The line that tells the reader why a story is in the digest."""
    reasons = _reasons(candidate)[:REASONS_SHOWN]
    if earlier := candidate.continues:
        since = "earlier today" if earlier.day == now.date() else f"{earlier.day.day} {earlier.day:%b}"
        reasons = [f"nothing new since {since}"] if candidate.is_repeat else [*reasons, f"update since {since}"]
    why = " · ".join(reasons) or ("new in your newsletters" if candidate.lead.is_newsletter else "new in your feeds")
    return why[0].upper() + why[1:]


def _reasons(candidate: Candidate) -> list[str]:
    """The reasons for a story's rank, strongest first."""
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


def _is_believable_time(published: datetime | None, now: datetime) -> TypeGuard[datetime]:
    """Whether a feed's time can be believed. A day's leeway allows for zones that it got wrong."""
    return published is not None and published - now < timedelta(days=1)
