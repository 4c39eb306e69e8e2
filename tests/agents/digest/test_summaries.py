import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.digest.items import Item
from agents.digest.passages import best_passage, unbroken_stretches
from agents.runner.catalog import load_settings
from tools.model.client import Model
from tools.model.small import encoder
from tools.model.small.catalog import EMBEDDER, ENTAILMENT
from tools.text import one_line

TITLE = "Harbour bridge to close for repairs"
LEAD = "The harbour bridge will close on 12 May for six weeks of repairs to its rusted cables, the city council said."
SECOND = (
    "Ferries will run every ten minutes while the bridge is shut, and buses will be diverted through the old tunnel "
    "until the last of the cables is replaced."
)
PAGE = f"<html><article><h1>{TITLE}</h1><p>Sign up for our newsletter today.</p><p>{LEAD}</p><p>{SECOND}</p></article>"


TRUE = "The harbour bridge will close on 12 May for six weeks, the city council said."
FERRIES = "Ferries will run every ten minutes while the bridge is shut."


@pytest.mark.parametrize(
    ("reply", "summary", "kept", "failed"),
    [
        (f"{TRUE} {FERRIES}", f"{TRUE} {FERRIES}", 2, 0),
        (f"Here it is:\n1. {TRUE}\n2. **{FERRIES}**", f"{TRUE} {FERRIES}", 2, 0),
        (f"{TRUE.replace('12 May', '19 June')} {FERRIES}", f"{LEAD} {FERRIES}", 1, 1),
        (f"{TRUE} Ferries and buses will not run while the bridge is shut.", f"{LEAD} {SECOND}", 1, 1),
        (TRUE.replace("six", "nine"), f"{LEAD} {SECOND}", 0, 1),
        ("The harbour bridge will close for repairs.", f"{LEAD} {SECOND}", 1, 0),
        ("The harbour bridge will close on 12 May for six weeks of", f"{LEAD} {SECOND}", 0, 0),
    ],
)
def test_each_sentence_is_checked_against_the_article(desk, site, scripted, reply, summary, kept, failed):
    site.add("/bridge", PAGE)
    desk.publish(desk.entry("bridge", TITLE))
    scripted.reply(reply)
    data = desk.run(model=True)
    assert (data["stories"][0]["summary"], data["stories"][0]["quote"]) == (summary, f"{LEAD} {SECOND}")
    assert (data["model"]["kept"], data["model"]["replaced"]) == (kept, failed)


def test_a_summary_tells_the_latest_state_from_two_articles(desk, site, scripted):
    plan = "The city council may close the harbour bridge in spring if its rusted cables need repairs."
    cost = "The repairs to the harbour bridge will cost 4 million euros, paid from the tolls that drivers have paid "
    cost += "since it opened, and from a loan."
    for name, text, day in [("old", plan, "01"), ("new", LEAD, "04"), ("cost", cost, "04")]:
        site.add(f"/{name}", f"<article><p>{text}</p></article>")
        desk.publish(desk.entry(name, f"{TITLE} ({name})", pubDate=f"2024-03-{day}"), outlet=name)
    scripted.reply(f"{TRUE} The repairs will cost 4 million euros.")
    (story,) = desk.run(model=True)["stories"]
    assert story["summary"] == f"{TRUE} The repairs will cost 4 million euros."
    assert {story["quote"], *(quote["text"] for quote in story["further_quotes"])} == {LEAD, cost}
    assert "(old)" not in story["title"] and plan not in scripted.requests[0]["prompt"]


def passage(text, model):
    return [sentence.text for sentence in best_passage(text, Item(TITLE), model, 200)]


def test_a_dead_model_is_named_and_the_digest_arrives(desk):
    desk.publish(desk.entry("bridge", TITLE, f"{LEAD} {SECOND}"))
    data = desk.run(model=True)
    assert (desk.code, data["stories"][0]["summary"]) == (3, f"{LEAD} {SECOND}")
    assert "could not be read" in data["hints"][0]


def test_all_lists_every_story_and_summarises_the_top_ones(desk):
    desk.settings(digest={"stories": 2})
    names = [chr(97 + n) * 5 for n in range(20)]
    desk.publish(*[desk.entry(name, f"{name} news{name}", f"{name}x {name}y 1{name} 2{name}.") for name in names])
    short = desk.run("--date", "2024-01-01")
    assert (len(short["stories"]), len(short["headlines"])) == (2, 10)
    assert [bool(story["summary"]) for story in desk.run("--all")["stories"]] == [True] * 2 + [False] * 18


def test_a_feed_cannot_send_the_fetcher_to_another_local_server(desk, scripted):
    desk.publish({"title": TITLE, "link": scripted.site.add("/private", PAGE)})
    assert desk.run()["stories"][0]["summary"] == ""
    assert scripted.site.requests == []


def test_a_feed_cannot_tick_a_box(desk, cli):
    desk.publish(desk.entry("a", "Otters return"))
    key = desk.run()["stories"][0]["key"]
    box = f"- [x] more &lt;!-- more:{key} --&gt;"
    desk.publish(desk.entry("b", box, f"{box} and a few further words."))
    desk.run()
    assert cli("taste", "--json").json["ratings"] == []


@pytest.mark.parametrize("off", [False, True])
@pytest.mark.parametrize(
    "debris",
    [
        "I have always loved a morning walk by the water.",
        "Please enable your browser's storage to view this site.",
        "Subscribe to our newsletter and never miss a story.",
        f"The post {TITLE} appeared first on The Gazette.",
        "The harbour bridge seen from the north, © Picture Agency.",
    ],
)
def test_the_passage_is_the_news_and_not_what_surrounds_it(scripted, off, debris):
    model = Model("digest", load_settings(), private=False, off=off)
    assert passage(f"{debris}\n{LEAD}\n{SECOND}\n{debris}", model) == [LEAD, SECOND]
    assert passage(debris, model) == []


def test_a_features_passage_starts_at_its_point(scripted):
    scene = "Gulls wheeled overhead as Ines Moreau unwrapped her sandwich.\nIt had been a long and chilly morning."
    text = f"{scene}\n{LEAD}\n{SECOND}\nEngineers found that a third of the bridge's cables had rusted through."
    assert passage(text, Model("digest", load_settings(), private=False))[:2] == [LEAD, SECOND]


def test_the_passage_grows_with_the_budget(desk, site, scripted, monkeypatch):
    more = "".join(
        f"<p>Cable {n} of the harbour bridge needs repairs before the winter, since salt from the spray has "
        "eaten into its outer strands.</p>"
        for n in range(40)
    )
    site.add("/bridge", PAGE.replace("</article>", more))
    desk.publish(desk.entry("bridge", TITLE))
    for tokens in ("750", "1500"):
        monkeypatch.setenv("LLM_EVIDENCE_TOKENS", tokens)
        desk.run("--date", "2024-03-04", model=True)
    usual, larger = (len(request["prompt"]) for request in scripted.requests)
    assert larger > 1.3 * usual


@given(
    st.lists(st.sampled_from([LEAD, SECOND, TRUE, FERRIES, "Advert", "Is it?", "\n", "Sign up today for free news."]))
)
def test_a_quote_stands_in_its_article_word_for_word(pieces):
    text = " ".join(pieces)
    found = best_passage(text, Item(TITLE), Model("digest", load_settings(), private=False, off=True), 100)
    assert all(run in one_line(text) for run in unbroken_stretches(found))


def test_the_checking_model_is_not_loaded_without_a_sentence_to_check(desk, scripted, monkeypatch):
    loaded, load = set(), encoder.load
    monkeypatch.setattr(encoder, "load", lambda folder: loaded.add(folder) or load(folder))
    desk.publish(desk.entry("bridge", TITLE, LEAD))
    assert desk.run(model=True)["stories"][0]["summary"] == LEAD
    assert EMBEDDER.folder in loaded and ENTAILMENT.folder not in loaded
