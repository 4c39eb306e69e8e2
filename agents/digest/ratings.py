"""Ratings, from ticked boxes and from `daybreak rate`."""

import re
import time
from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime

from agents.digest.items import SUMMARY_CHARS, gist, key_of
from agents.digest.report import BOXES, Story
from agents.runner.catalog import open_home
from memory import interactions, items, outputs, ratings
from memory.database import checkpoint, transaction
from memory.errors import DaybreakError, UsageError
from memory.ratings import Kind, Rating
from tools.outputs import read_ticks
from tools.text import shorten
from tools.web.addresses import endpoint, plain_link
from tools.web.private_links import without_credentials

HALF_LIFE_DAYS = 60
KEPT_DAYS = 365
FOLLOW_DAYS = 30
MOST_RATINGS = 300
OLDEST_TICKED_FILE_SECONDS = 90 * 86_400  # a file that was not touched for so long has had its ticks read
_DAY_OF_FILE = re.compile(r"digest_(\d{8})")


def weight(rating: Rating, today: date) -> float:
    """How much a rating still counts, from 1 when it is given down towards 0."""
    return float(2 ** -(max(0, (today - rating.day).days) / HALF_LIFE_DAYS))


def is_followed(rating: Rating, today: date) -> bool:
    return rating.kind == "follow" and (today - rating.day).days <= FOLLOW_DAYS


def kind_now(rating: Rating, today: date) -> Kind:
    """The kind that a rating counts as today: a "follow" that has run out counts as "more"."""
    return "more" if rating.kind == "follow" and not is_followed(rating, today) else rating.kind


def rate(url: str, kind: Kind) -> Rating:
    """Rate the item with that link, or else the page there."""
    url = url.strip()
    if not endpoint(url):
        raise UsageError(f"{url!r} is not a web address. Give a story's link, starting with http:// or https://.")
    today = today_at_home()
    seen = items.seen_with([key_of(plain_link(url))])
    mark = seen[max(seen)] if seen else None
    title, text = (mark.title, gist(mark.title, mark.summary)) if mark else _fetch_title_and_gist(url)
    is_private = mark and mark.feed.startswith(items.NEWSLETTER_FEED)
    rating = Rating(plain_link(url), kind, title, "" if is_private else without_credentials(url), text, today)
    with transaction():
        ratings.replace_all(_with_rating(_all_ratings(today), rating))
    checkpoint()
    return rating


def take_back(url: str, kind: Kind | None) -> list[Rating]:
    """Remove that rating of the link, or all of them, and return those removed."""
    today = today_at_home()
    with transaction():
        current = _all_ratings(today)
        of_link = [rating for rating in current if rating.subject == plain_link(url.strip())]
        removed = [rating for rating in of_link if kind in (None, rating.kind, kind_now(rating, today))]
        ratings.replace_all(rating for rating in current if rating not in removed)
    return removed


def rate_story(key: str, day: date, kind: Kind, *, holds: bool) -> None:
    """Give or take back a rating of a story in that day's digest. Nothing is fetched."""
    today, story = today_at_home(), _logged_story(key, day)
    if not story:
        raise UsageError(f"The digest of {day} no longer has that story.")
    with transaction():
        current = _all_ratings(today)
        ended = _taken_back_by(kind) if holds else {kind}
        removed = [rating for rating in ratings_of(story, current) if kind_now(rating, today) in ended]
        current = [rating for rating in current if rating not in removed]
        new = _rating_from_box(f"{kind}:{key}", f"{day:%Y%m%d}", today) if holds else None
        ratings.replace_all(_with_rating(current, new) if new else current)
    checkpoint()


def ratings_of(story: Story, current: list[Rating]) -> list[Rating]:
    """The ratings of any of a story's links, and those by which it is followed."""
    subjects = {story.key, *map(plain_link, story.links)} if current else set()
    return [
        rating
        for rating in current
        if rating.subject in subjects or (rating.kind == "follow" and rating.subject in story.follows)
    ]


def reset() -> int:
    """Forget every rating, and count them. Boxes that are ticked now will not bring them back."""
    with transaction():
        count = len(current_ratings(today_at_home()))
        ratings.replace_all([])
    return count


def today_at_home() -> date:
    return datetime.now(open_home().zone).date()


def current_ratings(today: date, *, remember: bool = True, since: date = date.min) -> list[Rating]:
    """The last year's ratings, with the new ticks in the digests `since` that day. `remember` stores those."""
    # Older ratings stay stored, as their age may be a clock's error.
    every = _all_ratings(today, remember=remember, since=since)
    return [rating for rating in every if (today - rating.day).days <= KEPT_DAYS]


def _all_ratings(today: date, *, remember: bool = True, since: date = date.min) -> list[Rating]:
    """Every rating, oldest first, after counting the boxes ticked or cleared since the files were last read."""
    with transaction():
        stored, applied = ratings.load(), ratings.applied_ticks()
        current = list(stored)
        for day, ticks in _ticks_by_day(since).items():
            before = applied.get(day, set())
            for box in before - ticks:
                if old := _rating_from_box(box, day, today):
                    current = [rating for rating in current if rating[:2] != old[:2]]
            for box in sorted(ticks - before):
                if new := _rating_from_box(box, day, today):
                    current = _with_rating(current, new)
            if remember and ticks != before:
                ratings.set_applied_ticks(day, ticks)
        if remember and current != stored:
            ratings.replace_all(current)
    return current


def _with_rating(current: list[Rating], new: Rating) -> list[Rating]:
    """The ratings with a new one at their end, and without those that it takes back."""
    kept = [old for old in current if old.subject != new.subject or old.kind not in _taken_back_by(new.kind)]
    return [*kept, new][-MOST_RATINGS:]


def _taken_back_by(kind: Kind) -> set[Kind]:
    """The kinds that a new rating replaces: less takes back more and follow, and either of those takes back less."""
    return set(BOXES) if kind == "less" else {kind, "less"}


def _ticks_by_day(since: date) -> dict[str, set[str]]:
    """The ticked boxes, such as "more:KEY", of each day (as YYYYMMDD) whose digest was changed lately."""
    first = since.isoformat().replace("-", "")
    files, changed, oldest = defaultdict(list), set(), time.time() - OLDEST_TICKED_FILE_SECONDS
    for path in outputs.paths("digest"):
        if (day := _DAY_OF_FILE.match(path.name)) and day[1] >= first:
            files[day[1]].append(path)
            with suppress(OSError):
                if path.stat().st_mtime > oldest:
                    changed.add(day[1])
    ticks = {}
    for name in sorted(changed):
        with suppress(DaybreakError):  # an old file that can't be read has changed nothing
            boxes = {box for path in files[name] for box in read_ticks(path)}
            # Both "more" and "less" on one story say nothing.
            contradictory = {box[5:] for box in boxes if box.startswith("more:") and f"less:{box[5:]}" in boxes}
            ticks[name] = boxes - {f"{kind}:{key}" for key in contradictory for kind in ("more", "less")}
    return ticks


def _rating_from_box(box: str, day: str, today: date) -> Rating | None:
    """The rating that a box in that day's digest stands for. None if its story is unknown."""
    label, _, key = box.partition(":")
    kind = next((kind for kind in BOXES if kind == label), None)
    if stored := items.story_with(key):
        title, url, text, is_private = stored.title, stored.url, stored.gist, stored.has_newsletter
    elif logged := _logged_story(key, date.fromisoformat(day)):
        title, url, text = logged.title, logged.url, gist(logged.title, logged.summary)
        is_private = logged.has_newsletter
    else:
        return None
    return kind and Rating(plain_link(url) or key, kind, title, "" if is_private else url, text, today)


def _logged_story(key: str, day: date) -> Story | None:
    """The story with that key in the log of that day's runs. Rehearsed and old stories are only there."""
    for run in interactions.written_on(day):
        for story in [*run.data["stories"], *run.data["headlines"]] if run.agent == "digest" else []:
            if story["key"] == key:
                return Story.model_validate(story)
    return None


def _fetch_title_and_gist(url: str) -> tuple[str, str]:
    from tools.web.pages import fetch_page

    try:
        page = fetch_page(url, origin=None, secret=url != without_credentials(url))
    except DaybreakError as error:
        fault = f"No digest has had that link, and its page can't be read: {error}. Copy the link from a digest."
        raise DaybreakError(fault) from None
    return page.title, gist(page.title, shorten(page.text[: 2 * SUMMARY_CHARS], SUMMARY_CHARS))
