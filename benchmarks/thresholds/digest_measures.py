"""Scores of the digest's steps on labelled rows. Unless a score says otherwise, a wrong result costs two right ones."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date, datetime
from functools import cache
from itertools import chain, cycle, islice, product, starmap
from random import Random
from statistics import fmean

from agents.digest import pool as pool_module
from agents.digest.edition import record_of
from agents.digest.grouping import group
from agents.digest.items import Item
from agents.digest.journal import is_same_item, mark_items
from agents.digest.passages import _is_news, best_passage, news_sentences
from agents.digest.personal_matches import task_concerns
from agents.digest.pool import Candidate, StoryPool
from agents.digest.ranking import rank
from agents.digest.selection import Editor, select
from benchmarks.common import SHARED
from benchmarks.digest_quality import Row, b_cubed, items_of, samples_of
from benchmarks.thresholds.digest_rows import (
    ADVERTS,
    LABELS,
    STORIES,
    TASKS,
    TOPICS,
    WRONG,
    feed_items,
    news,
    rows_of,
    runs,
    story_of,
)
from benchmarks.thresholds.sweep import threshold_at
from memory.items import add_stories
from memory.ratings import Kind, Rating
from tools.run import Run
from tools.text import one_line, sentences

ARTICLES_A_MORNING, ARTICLES_A_MONTH = 29, 200
PASSAGE_TOKENS = 400


@cache
def _grouping_samples() -> list[list[tuple[list[Item], list[str]]]]:
    kinds = islice(samples_of(SHARED / "data/stories"), 4)
    return [[(items_of(rows), [row["story"] for row in rows]) for rows in samples[:3]] for _, samples in kinds]


def grouping() -> float:
    """B-cubed F1 in percent, of headlines and of articles, with embeddings and by words alone."""

    def f1(run: Run, items: list[Item], labels: list[str]) -> float:
        return b_cubed(group(StoryPool(run, items, []).texts, len(items)), labels)

    with runs() as both:
        return 100 * fmean(fmean(f1(run, *one) for one in kind) for kind in _grouping_samples() for run in both)


def mornings() -> float:
    """Articles rightly joined to a story or marked as its update, less wrong ones, over 21 mornings of news.

    They are read once with their first lines, and once as bare headlines. Few of those articles share a story, so
    ten mornings of an aggregator's headlines, where most do, are added.
    """
    bare = [replace(item, summary="") for item in news()]
    return _mornings_score(news()) + _mornings_score(bare) + sum(map(_joined_headlines_score, range(10)))


def _joined_headlines_score(seed: int) -> int:
    rows = Random(seed).sample(rows_of("stories/headlines"), ARTICLES_A_MORNING)
    with runs() as (run, _):
        stories = select(StoryPool(run, [Item(row["title"]) for row in rows], []), {}, run.now, len(rows))
    labels = [[rows[at]["story"] for at in story.rows] for story in stories]
    return sum(1 if label == lead else WRONG for lead, *others in labels for label in others)


def _mornings_score(items: list[Item]) -> int:
    numbers, score = {item.title: int(item.guid) for item in items}, 0
    with runs() as (run, _):
        for start in range(0, len(items), ARTICLES_A_MORNING):
            fresh = items[start : start + ARTICLES_A_MORNING]
            run = replace(run, now=fresh[-1].published or run.now)
            pool = StoryPool(run, fresh, [])
            chosen = select(pool, {}, run.now, len(fresh), list_all=True)
            for story in chosen:
                others = [other.title for other in [*story.items[1:], story.continues] if other]
                score += sum(story_of(int(story.lead.guid)).worth(numbers[title]) for title in others)
            add_stories(record_of(run, pool, chosen).stories, [])
    return score


def _single_stories(pool: StoryPool, run: Run) -> list[Candidate]:
    return rank(pool, [pool.candidate([row]) for row in range(len(pool.items))], {}, run.now)


def _topic_score(run: Run) -> float:
    pool = StoryPool(run, news()[::2], [], list(TOPICS))
    return sum(
        label.worth(int(story.lead.guid))
        for story in _single_stories(pool, run)
        for topic, label in TOPICS.items()
        if int(story.lead.guid) not in label.doubtful and Editor(pool, []).subject_of(story, [topic])
    )


def topics() -> float:
    """Articles rightly put under one of 16 topics or muted subjects, less wrong ones."""
    with runs(chat=True) as (run, _):
        return _topic_score(run)


def topics_without_chat() -> float:
    """Articles rightly put under one of 16 topics while the chat model is down, less wrong ones."""
    with runs() as (run, _):
        return _topic_score(run)


def topics_on_a_large_morning() -> float:
    """Articles on a topic among its 20 nearest, when only a fifth can be embedded, for readers of four topics."""
    fifth = pool_module.EMBEDDED_CHARS * len(news()) // 5
    with runs() as (run, _), threshold_at("agents.digest.pool.EMBEDDED_CHARS_PER_RUN", fifth):
        pools = [StoryPool(run, news(), [], list(TOPICS)[first::4]) for first in range(4)]
    nearest = {topic: near.argsort()[-20:].tolist() for pool in pools for topic, near in pool.nearness.items()}
    return sum(len(TOPICS[topic].right.intersection(articles)) for topic, articles in nearest.items())


def adverts() -> float:
    """Adverts recognised, less articles taken for one, among all adverts and every eighth other article."""
    items = [item for at, item in enumerate(news()) if at in ADVERTS.right or (at % 8 == 0 and ADVERTS.worth(at))]
    with runs(chat=True) as (run, _):
        pool = StoryPool(run, items, [])
        found = [story for story in _single_stories(pool, run) if Editor(pool, []).is_advert(story)]
    return sum(ADVERTS.worth(int(story.lead.guid)) for story in found)


def tasks() -> float:
    """Articles rightly said to touch one of 26 tasks, less wrong ones, with the ranker and by words alone."""
    subjects = [("task", title) for title in TASKS]
    with runs() as both:
        found = [concern for run in both for concern in task_concerns(subjects, news(), run.model).items()]
    return sum(label.worth(at) for at, reason in found for title, label in TASKS.items() if title in reason)


def _rating(item: Item, kind: Kind) -> Rating:
    return Rating(item.guid, kind, item.title, "", item.gist, date.today())


def taste() -> float:
    """Articles rightly called liked or disliked, less wrong ones, after three ratings on each of two topics."""
    labels, score = list(TOPICS.values()), 0
    with runs() as both:
        for liked, disliked in zip(labels[::2], labels[1::2], strict=True):
            more, less = ([at for at in sorted(label.right) if at % 2][:3] for label in (liked, disliked))
            ratings = [_rating(news()[at], "more") for at in more] + [_rating(news()[at], "less") for at in less]
            pools = [(StoryPool(run, news()[::2], ratings), run) for run in both]
            for story in chain.from_iterable(starmap(_single_stories, pools)):
                article = int(story.lead.guid)
                score += bool(story.liked) * liked.worth(article) + story.is_disliked * disliked.worth(article)
    return score


def following() -> float:
    """Articles of the next month rightly said to carry on one of 43 followed stories, less wrong ones.

    They are read once with their first lines, and once as bare headlines.
    """
    followed, score = [min(story) for story in STORIES], 0
    with runs() as (run, _):
        for items in (news(), [replace(item, summary="") for item in news()]):
            ratings = [_rating(items[at], "follow") for at in followed]
            for story in _single_stories(StoryPool(run, items, ratings), run):
                article = int(story.lead.guid)
                recent = [first for first in map(int, story.follows) if 0 < article - first <= ARTICLES_A_MONTH]
                score += sum(story_of(first).worth(article) for first in recent)
    return score


@cache
def _articles_with_facts() -> tuple[dict[int, set[str]], set[str]]:
    """By article, the sentences that a question rests on. Beside them, the sentences that three articles share."""
    facts = defaultdict(set)
    for evidence in (found for row in rows_of("qa/news/questions") for found in row.get("evidence") or []):
        facts[int(evidence["id"][-3:])].add(one_line(evidence["text"])[:60])
    uses = Counter(one.text for row in rows_of("qa/news/corpus") for one in news_sentences(row["text"], row["title"]))
    return facts, {text for text, count in uses.items() if count >= 3}


def passages() -> float:
    """Key facts in the passages of 207 articles, less the site's own sentences there, with models and without."""
    (facts, stock), score = _articles_with_facts(), 0
    with runs() as both:
        for run, (article, wanted) in product(both, facts.items()):
            row = rows_of("qa/news/corpus")[article]
            texts = [one.text for one in best_passage(row["text"], Item(row["title"]), run.model, PASSAGE_TOKENS)]
            score += sum(fact in " ".join(texts) for fact in wanted) - len(stock.intersection(texts))
    return score


def repeats() -> float:
    """Retold sentences left out, less new ones left out, for a reader of an article's opening and summaries.

    A retold sentence opens another writer's summary. A new one is from the article's last third.
    """
    score = 0
    for row in rows_of("summaries/articles"):
        (retold, *others), body = row["references"], [one.text for one in news_sentences(row["text"], "-")]
        told = " ".join([*body[:2], *others[:1]])
        for text, worth in ((sentences(retold)[0], 1), (body[len(body) * 5 // 6], WRONG)):
            score += worth * (bool(news_sentences(text, "-")) and not news_sentences(text, "-", told))
    return score


def edits() -> float:
    """Edited headlines known again, less new items taken for seen ones."""

    def is_one_item(titles: list[str]) -> bool:
        items = (Item(title, f"https://example.com/{at}", guid="1") for at, title in enumerate(titles))
        old, new = (mark_items([item])[0] for item in items)
        return is_same_item(new, old.mark)

    edited, different = (sum(map(is_one_item, LABELS["headlines"][kind])) for kind in ("edited", "different"))
    return edited + WRONG * different


def ids() -> float:
    """Edited items known again by a real feed's id, less new items taken for seen ones by an id that is a place.

    The two items have the same time, as when a feed stamps all with the time of its making, and differ in all else.
    """
    real, now, score = [item.guid for item in feed_items() if item.guid], datetime.now().astimezone(), 0
    for kind, guids, points in (("edited", real[::10], 1), ("different", LABELS["place_ids"], WRONG)):
        for titles, guid in zip(LABELS["headlines"][kind], cycle(guids)):
            items = (
                Item(text, f"https://example.com/{at}", text, "", now, guid=guid) for at, text in enumerate(titles)
            )
            old, new = (mark_items([item])[0] for item in items)
            score += points * is_same_item(new, old.mark)
    return score


def stock_sentences() -> float:
    """Articles rightly joined to a story or marked as its update, less wrong ones, with the feeds read anew."""
    return _mornings_score(news.__wrapped__())


def whole_sentences() -> float:
    """Very short and very long sentences that tell of their story and are kept, less kept ones that do not."""
    score = 0
    for kind, points in (("news", 1), ("other", WRONG)):
        for name in LABELS["sentences"][kind].split():
            article, place = map(int, name.split("."))
            row = rows_of("qa/news/corpus")[article]
            score += points * _is_news(sentences(row["text"])[place], row["title"], "")
    return score


@cache
def _grouped_headlines() -> list[tuple[StoryPool, list[list[int]], list[Row]]]:
    samples = [rows for _, kind in islice(samples_of(SHARED / "data/stories"), 2) for rows in kind[:3]]
    lists = ([Item(row["title"], published=datetime.fromisoformat(row["time"])) for row in rows] for rows in samples)
    with runs() as (run, _):
        pools = [StoryPool(run, items, []) for items in lists]
    return [(pool, group(pool.texts, len(rows)), rows) for pool, rows in zip(pools, samples, strict=True)]


def leads() -> float:
    """Less 2 for each story whose lead tells another one, and 1 for each whose lead is cut short or out of date."""
    score = 0
    for pool, groups, rows in _grouped_headlines():
        for members in (members for members in groups if members[1:]):
            lead, told = rows[pool.candidate(members).rows[0]], Counter(rows[at]["story"] for at in members)
            age = datetime.fromisoformat(max(rows[at]["time"] for at in members)) - datetime.fromisoformat(lead["time"])
            score += WRONG * (told[lead["story"]] < max(told.values()))
            score -= lead["title"].endswith("...") + (age > pool_module.SAME_STAGE_WITHIN)
    return score
