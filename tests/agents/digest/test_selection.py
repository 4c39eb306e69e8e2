"""What earns a place. The small models are real, and the embedder is the built-in one."""

import subprocess
from datetime import date
from itertools import product
from pathlib import Path

import pytest

from agents.digest import pool
from agents.digest.feed_formats import summaries
from benchmarks.as_on import command
from tools.model.small.catalog import ENTAILMENT
from tools.model.small.encoder import Encoder, load

AI_LAW = "Lawmakers agree on rules for artificial intelligence"
GALAXY = "Telescope spots the most distant galaxy yet"
OTHERS = ["Bakery wins bread prize", "Fantasy football: who to start in week 6", "AI startup raises $5M for a chatbot"]
QUAKE = ["Strong earthquake hits Sumatra", "Earthquake strikes off Sumatra", "Sumatra earthquake damages homes"]
ADVERT = "This air fryer is on sale at a big discount"
BOOKMAKER = "Bookmaker fined after gamblers lost thousands on horse races"


@pytest.fixture(autouse=True)
def built_in_embedder(scripted, monkeypatch):
    monkeypatch.delenv("OLLAMA_EMBED_MODEL")


def publish(desk, titles, outlet="Gazette"):
    desk.publish(*[desk.entry(f"{outlet}{hash(title)}", title) for title in titles], outlet=outlet)


def headings(desk):
    return [line for line in desk.file.read_text().splitlines() if line.startswith("##")]


def test_only_stories_on_a_topic_and_big_news_earn_a_place(desk):
    desk.settings(digest={"topics": ["AI regulation", "astronomy"], "sources": []})
    publish(desk, [*OTHERS, AI_LAW, GALAXY])
    for number, title in enumerate(QUAKE):
        publish(desk, [title], f"Wire{number}")
    data = desk.run(model=True)
    assert {story["section"]: story["why"] for story in data["stories"]} == {
        "AI regulation": "On your topic “AI regulation”",
        "astronomy": "On your topic “astronomy”",
        "Big news": "Covered by 3 outlets",
    }
    assert {story["title"] for story in data["headlines"]} <= set(OTHERS)
    found = headings(desk)
    assert (found[found.index("## Astronomy") + 1], found[4]) == (f"### {GALAXY}", "## Big news")


def test_the_chat_model_has_the_last_word_on_a_topic(desk, scripted):
    desk.settings(digest={"topics": ["AI regulation", "astronomy"], "sources": []})
    scripted.word = lambda question, answers: "yes" if 'topic "astronomy"' in question else "no"
    publish(desk, [AI_LAW, GALAXY])
    assert desk.titles(model=True) == [GALAXY]


def test_initials_count_only_where_they_stand_for_the_topic(desk):
    desk.settings(digest={"topics": ["artificial intelligence", "music industry"], "sources": []})
    titles = ["Firms are slow to adopt generative AI, survey finds", "MI beat Chennai by six wickets in cricket opener"]
    publish(desk, titles)
    assert desk.titles(model=True) == titles[:1]


def test_big_news_keeps_a_place_on_a_full_day(desk):
    desk.settings(digest={"topics": ["otters"], "sources": [], "stories": 5})
    publish(desk, [f"{' '.join(letter * n for n in range(3, 12))} otters" for letter in "bcdfgh"])
    for number, title in enumerate(QUAKE):
        publish(desk, [title], f"Wire{number}")
    assert [story["section"] for story in desk.run()["stories"]] == ["otters"] * 4 + ["Big news"]


def test_a_day_with_nothing_on_a_topic_says_so_and_all_lists_it(desk):
    desk.settings(digest={"topics": ["astronomy"], "sources": []})
    publish(desk, OTHERS)
    assert sorted(desk.titles("--all", "--date", "2024-03-03")) == sorted(OTHERS)
    data = desk.run()
    assert (data["stories"], data["headlines"]) == ([], [])
    assert "No story for you among 3 new items" in desk.file.read_text()


def test_headlines_that_a_killed_run_wrote_do_not_come_again(desk):
    desk.settings(digest={"stories": 1})
    publish(desk, OTHERS)
    killed = command(date(2024, 3, 4), "digest", "--no-model", "--feed", desk.feeds["Gazette"], kill="after-write")
    assert subprocess.run(killed, cwd=Path(__file__).parents[3], check=False).returncode < 0
    assert desk.run(day=1)["items_new"] == 0


def test_mute_works_by_meaning_and_an_advert_never_leads(desk, scripted):
    scripted.word = lambda question, answers: (
        "yes" if (ADVERT if "an advert" in question else BOOKMAKER) in question else "no"
    )
    desk.settings(digest={"mute": ["betting"]})
    news = ["EU strikes trade deals on steel and cars", GALAXY]
    publish(desk, [ADVERT, BOOKMAKER, *news])
    listed = desk.run("--all", "--date", "2024-03-03", model=True)["stories"]
    assert [story["why"] for story in listed[2:]] == ["Looks like an advert", "Muted: “betting”"]
    data = desk.run(model=True)
    assert (sorted(story["title"] for story in data["stories"]), data["headlines"]) == (news, [])


def test_without_models_mute_works_by_words(desk):
    desk.settings(digest={"mute": "fantasy football"})
    publish(desk, OTHERS)
    assert desk.titles() == [OTHERS[0], OTHERS[2]]


def test_a_stock_phrase_makes_neither_a_story_nor_an_update(desk):
    plea = "Stay ahead with our free weekly Lifestyle Edit newsletter, sent to your inbox by Harper Lane every Friday."
    first, second, third = (desk.entry(str(n), title, plea) for n, title in enumerate([GALAXY, OTHERS[0], QUAKE[0]]))
    desk.publish(first, second)
    assert [len(story["links"]) for story in desk.run(model=True)["stories"]] == [1, 1]
    desk.publish(third)
    assert [story["continues"] for story in desk.run(day=1, model=True)["stories"]] == [None]


def test_a_story_is_on_a_topic_that_only_its_article_names_and_that_is_fetched_once(desk, site):
    desk.settings(digest={"topics": ["antitrust"], "sources": []})
    text = "The landmark antitrust trial will decide whether the search company abused its monopoly to block rivals."
    site.add("/trial", f"<article><p>{text}</p></article>")
    desk.publish(desk.entry("trial", "Search company defends its deals with rivals in court"))
    assert [story["section"] for story in desk.run(model=True)["stories"]] == ["antitrust"]
    assert [visit.path for visit in site.requests].count("/trial") == 1


def test_a_headline_from_the_same_pattern_is_no_update(desk):
    pattern = "{} live score, updates, highlights from NFL 'Monday Night Football' game"
    publish(desk, [pattern.format("Bears vs. Vikings")])
    desk.run(model=True)
    publish(desk, [pattern.format("Raiders vs. Lions")])
    assert [story["continues"] for story in desk.run(day=1, model=True)["stories"]] == [None]


def test_a_real_update_is_one(desk):
    publish(desk, ["Strong earthquake hits Sumatra in Indonesia"])
    desk.run(model=True)
    publish(desk, ["Death toll rises to 40 after Sumatra earthquake in Indonesia"])
    assert [story["why"] for story in desk.run(day=1, model=True)["stories"]] == ["Update since 4 Mar"]


def test_a_sentence_in_several_of_a_feeds_items_is_left_out():
    plea = "Sign up for our free weekly newsletter."
    texts = [f"{plea} {title}." for title in QUAKE] + [f"{title}." for title in [*OTHERS, GALAXY, AI_LAW]]
    assert summaries(texts) == [text.removeprefix(f"{plea} ") for text in texts]


def test_a_story_is_on_a_topic_that_only_one_of_its_outlets_names(desk, scripted):
    scripted.word = lambda question, answers: "yes" if "mills" in question and "topic" in question else "no"
    desk.settings(digest={"topics": ["palm oil"], "sources": []})
    for number, title in enumerate([*QUAKE, "Strong earthquake hits Sumatra palm oil mills"]):
        publish(desk, [title], f"Wire{number}")
    assert [story["section"] for story in desk.run(model=True)["stories"]] == ["palm oil"]


@pytest.fixture
def large_morning(desk, monkeypatch):
    """Publishes 122 items, of which about 40 can be embedded. Gives the list of the texts that were."""
    embedded, embed = [], Encoder.embed
    monkeypatch.setattr(Encoder, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    monkeypatch.setattr(pool, "EMBEDDED_CHARS_PER_RUN", 600)
    trades = "Bakery Dentist Library Garage Florist Butcher Tailor Cinema Hotel Brewery School Pharmacy"
    events = "closes reopens expands floods moves hires burns rebrands merges sues"
    titles = [" ".join(words) for words in product(trades.split(), events.split())]
    publish(desk, [*titles[:77], GALAXY, AI_LAW, *titles[77:]])
    return embedded


def test_a_large_morning_embeds_few_items_and_finds_a_topic_that_none_names(desk, large_morning):
    desk.settings(digest={"topics": ["astronomy"], "sources": []})
    stories = desk.run("--all", model=True)["stories"]
    assert (stories[0]["title"], stories[0]["section"]) == (GALAXY, "astronomy")
    assert sum(len(story["links"]) for story in stories) == 122
    assert len(large_morning) < 50


def test_a_large_morning_asks_the_entailment_model_nothing_about_a_plain_match(desk, large_morning, monkeypatch):
    asked, checker = [], load(ENTAILMENT.folder)
    monkeypatch.setattr(checker, "logits", lambda pairs: asked.extend(pairs) or Encoder.logits(checker, pairs))
    desk.settings(digest={"topics": ["intelligence"], "sources": [], "stories": 1})
    assert desk.titles(model=True) == [AI_LAW]
    assert not any(AI_LAW in premise for premise, _ in asked)


def test_a_large_morning_mutes_by_meaning(desk, large_morning):
    desk.settings(digest={"mute": ["astronomy"]})
    for number, title in enumerate([GALAXY, "Most distant galaxy yet is seen by telescope"]):
        publish(desk, [title], f"Wire{number}")
    assert not any("galaxy" in title for title in desk.titles(model=True))


def test_a_large_morning_knows_yesterdays_story_again(desk, large_morning):
    today, desk.feeds = desk.feeds, {}
    publish(desk, [GALAXY], "Wire")
    desk.run(model=True)
    desk.feeds = today
    last = desk.run("--all", day=1, model=True)["stories"][-1]
    assert (last["title"], last["why"]) == (GALAXY, "Nothing new since 4 Mar")
