"""What the digest has weighed and delivered."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from memory import interactions, ratings
from memory.database import connection, transaction

# "listed" is in the file without a summary, "headline" under the further headlines; "passed" was not printed.
Place = Literal["top", "listed", "headline", "passed"]

NEWSLETTER_FEED = "mail:"  # how the name of a newsletter's feed begins
PASSED_DAYS = 3
CONTINUING_DAYS = 14
STORY_DAYS = 90
UNDELIVERED_DAYS = 45  # counted from when a feed last had the item
MOST_DELIVERED_ITEMS = 60_000  # kept beyond that time
_NEWSLETTER_MARK = '"is_newsletter":true'  # in a story's JSON
_WEEK_SECONDS = 7 * 86_400
_COLUMNS = "key, day, added, place, title, url, summary, gist, story, embedder, vector"


class Mark(NamedTuple):
    """What an item is recognised by. A key is None where the feed's link or id can't be trusted."""

    link_key: int | None
    guid_key: int | None
    text_key: int
    feed: str
    link: str
    title: str
    summary: str
    published: int | None

    @property
    def trusted_keys(self) -> list[int]:
        return [key for key in (self.link_key, self.guid_key, self.text_key) if key is not None]


@dataclass(frozen=True)
class StoredStory:
    """A story of an earlier digest, printed or not, with what later runs compare new items to."""

    key: str
    day: date
    added: str  # the time of the run that added it
    place: Place
    title: str
    url: str
    summary: str
    gist: str
    story: str  # JSON of a `agents.digest.report.Story`
    embedder: str = ""
    vector: bytes = field(default=b"", repr=False)

    @property
    def has_newsletter(self) -> bool:
        return _NEWSLETTER_MARK in self.story


def seen_with(keys: Iterable[int]) -> dict[int, Mark]:
    rows = connection().execute(
        "WITH wanted AS (SELECT value FROM json_each(?))"
        f" SELECT id, {', '.join(Mark._fields)} FROM seen_items"
        " WHERE link_key IN wanted OR guid_key IN wanted OR text_key IN wanted",
        [json.dumps(list(keys))],
    )
    return {row[0]: Mark(*row[1:]) for row in rows}


def add_seen(marks: Iterable[Mark], delivered_links: Iterable[int], now: datetime) -> None:
    """Stores the marks of weighed items, and notes which were printed by the keys of their links."""
    with transaction() as db:
        db.executemany(
            f"INSERT INTO seen_items ({', '.join(Mark._fields)}, delivered, last_seen) VALUES (?,?,?,?,?,?,?,?,?,?)",
            [(*mark, mark.link_key is None, int(now.timestamp())) for mark in marks],
        )
        db.executemany("UPDATE seen_items SET delivered = 1 WHERE link_key = ?", [[key] for key in delivered_links])


def still_listed(ids: Iterable[int], now: datetime) -> None:
    """Notes that the feeds still have these seen items. An item is remembered for as long as one does."""
    with transaction() as db:
        db.execute(
            "UPDATE seen_items SET last_seen = :now"
            " WHERE id IN (SELECT value FROM json_each(:ids)) AND +last_seen < :now - :week",
            {"ids": json.dumps(list(ids)), "now": int(now.timestamp()), "week": _WEEK_SECONDS},
        )


def add_stories(stories: Iterable[StoredStory], absorbed: Iterable[str]) -> None:
    """Stores the stories, and deletes the unprinted ones that they carry on, whose keys are `absorbed`."""
    with transaction() as db:
        db.executemany("DELETE FROM stories WHERE key = ?", [[key] for key in absorbed])
        db.executemany(
            f"INSERT OR REPLACE INTO stories ({_COLUMNS}) VALUES (:{_COLUMNS.replace(' ', ' :')})",
            [vars(story) | {"day": story.day.isoformat()} for story in stories],
        )


def delivered_on(day: date) -> list[StoredStory]:
    """The stories and further headlines in that day's file, in its order."""
    return _stories_where("place IN ('top', 'listed', 'headline') AND day = ? ORDER BY id", [day.isoformat()])


def top_stories(day: date, limit: int) -> list[StoredStory]:
    return _stories_where("place = 'top' AND day = ? ORDER BY id LIMIT ?", [day.isoformat(), limit])


def recently_delivered(today: date, limit: int) -> list[StoredStory]:
    """The printed stories of the last two weeks, latest first. Those that `--all` merely listed come last."""
    return _stories_where(
        "place IN ('top', 'listed', 'headline') AND day BETWEEN ? AND ?"
        " ORDER BY place = 'listed', day DESC, added DESC, id LIMIT ?",
        [_days_before(today, CONTINUING_DAYS), today.isoformat(), limit],
    )


def recently_passed(today: date, limit: int) -> list[StoredStory]:
    return _stories_where(
        "place = 'passed' AND day BETWEEN ? AND ? ORDER BY day DESC, added DESC, id LIMIT ?",
        [_days_before(today, PASSED_DAYS), today.isoformat(), limit],
    )


def story_with(key: str) -> StoredStory | None:
    return next(iter(_stories_where("key = ?", [key])), None)


def best_liked_recent(today: date) -> list[tuple[str, str]]:
    """Title and URL of the stories lately rated "more" or "follow", the last first. A newsletter's has no URL."""
    rated = [rating for rating in reversed(ratings.load()) if 0 <= (today - rating.day).days <= CONTINUING_DAYS]
    disliked = {rating.url for rating in rated if rating.kind == "less"}
    best = dict.fromkeys((rating.title, rating.url) for rating in rated)
    return [(title, url) for title, url in best if url and url not in disliked]


def journal() -> dict[str, bytes]:
    """The notes of a digest run that has not finished, by the name of each part."""
    return dict(connection().execute("SELECT part, content FROM digest_journal").fetchall())


def write_journal(**parts: bytes | None) -> None:
    """Stores parts of a running digest's notes by name. None removes a part."""
    with transaction() as db:
        db.executemany("DELETE FROM digest_journal WHERE part = ?", [[part] for part in parts])
        db.executemany("INSERT INTO digest_journal VALUES (?, ?)", [part for part in parts.items() if part[1]])


def trim(now: datetime) -> None:
    """Deletes the seen items and the stories that are too old to matter.

    Call it only just after a digest has read the feeds: before that, an item that they still have may look gone.
    """
    now = interactions.trusted_time(now)
    gone = int((now - timedelta(days=UNDELIVERED_DAYS)).timestamp())
    with transaction() as db:
        db.execute("DELETE FROM seen_items WHERE delivered = 0 AND last_seen < ?", [gone])
        db.execute(
            "DELETE FROM seen_items WHERE id IN (SELECT id FROM seen_items WHERE delivered = 1 AND last_seen < ?"
            " ORDER BY last_seen DESC LIMIT -1 OFFSET ?)",
            [gone, MOST_DELIVERED_ITEMS],
        )
        days = {"passed": PASSED_DAYS, "listed": CONTINUING_DAYS, "headline": CONTINUING_DAYS, "top": STORY_DAYS}
        db.executemany(
            "DELETE FROM stories WHERE place = ? AND day < ?",
            [(place, _days_before(now.date(), kept)) for place, kept in days.items()],
        )


def forget(agent: str | None, before: datetime | None) -> None:
    """Deletes the digest's items, stories and ratings from before that time, or all. The items then count as new.

    For the agent "inbox" it deletes only those of newsletters, and for other agents nothing.
    """
    if agent not in (None, "digest", "inbox"):
        return
    limit = {"time": before and before.timestamp(), "day": before and before.date().isoformat()}
    limit |= {"all": agent != "inbox", "feed": f"{NEWSLETTER_FEED}%", "story": f"%{_NEWSLETTER_MARK}%"}
    is_old, is_old_item = "(:day IS NULL OR day < :day)", "(:time IS NULL OR last_seen < :time)"
    with transaction() as db:
        db.execute(f"DELETE FROM seen_items WHERE {is_old_item} AND (:all OR feed LIKE :feed)", limit)
        db.execute(f"DELETE FROM stories WHERE {is_old} AND (:all OR story LIKE :story)", limit)
        db.execute(f"DELETE FROM ratings WHERE {is_old} AND (:all OR url = '')", limit)
        db.execute("DELETE FROM digest_journal WHERE :day IS NULL", limit)


def _stories_where(condition: str, values: Sequence[object]) -> list[StoredStory]:
    rows = connection().execute(f"SELECT {_COLUMNS} FROM stories WHERE {condition}", values)
    return [StoredStory(row[0], date.fromisoformat(row[1]), *row[2:]) for row in rows]


def _days_before(day: date, days: int) -> str:
    return (day - timedelta(days=days)).isoformat()
