import pytest

from agents.digest.passages import best_passage
from agents.runner.catalog import load_settings
from tools.model.client import Model
from tools.model.small import encoder
from tools.model.small.catalog import ENTAILMENT, RANKER

TITLE = "Harbour bridge to close for repairs"
LEAD = "The harbour bridge will close on 12 May for six weeks of repairs to its rusted cables, the city council said."
SECOND = "Ferries will run every ten minutes while the bridge is shut, and buses will be diverted through the tunnel."
PAGE = f"<html><article><h1>{TITLE}</h1><p>Sign up for our newsletter today.</p><p>{LEAD}</p><p>{SECOND}</p></article>"


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("The harbour bridge will close on 12 May for six weeks, the city council said.", True),
        ("The harbour bridge will close on 19 June for six weeks, the city council said.", False),
        ("The harbour bridge will close for repairs.", False),
        ("The harbour bridge will close on 12 May for six weeks of", False),
    ],
)
def test_a_sentence_is_checked_against_the_article(desk, site, scripted, reply, kept):
    site.add("/bridge", PAGE)
    desk.publish(desk.entry("bridge", TITLE))
    scripted.reply(reply)
    data = desk.run(model=True)
    assert data["stories"][0]["summary"] == (reply if kept else f"{LEAD} {SECOND}")
    assert data["stories"][0]["quote"] == f"{LEAD} {SECOND}"
    assert (data["model"]["kept"], data["model"]["replaced"]) == (kept, not kept)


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
    assert best_passage(f"{debris}\n{LEAD}\n{SECOND}\n{debris}", TITLE, TITLE, model) == [LEAD, SECOND]
    assert best_passage(debris, TITLE, TITLE, model) == []


def test_the_passage_grows_with_the_budget(scripted, monkeypatch):
    def length():
        return len(
            best_passage(
                " ".join([LEAD, *[SECOND] * 20]), TITLE, TITLE, Model("digest", load_settings(), private=False)
            )
        )

    monkeypatch.setenv("LLM_EVIDENCE_TOKENS", "750")
    usual = length()
    monkeypatch.setenv("LLM_EVIDENCE_TOKENS", "1500")
    assert length() > usual > 1


def test_the_checking_model_is_not_loaded_without_a_sentence_to_check(desk, scripted, monkeypatch):
    loaded, load = set(), encoder.load
    monkeypatch.setattr(encoder, "load", lambda folder: loaded.add(folder) or load(folder))
    desk.publish(desk.entry("bridge", TITLE, LEAD))
    assert desk.run(model=True)["stories"][0]["summary"] == LEAD
    assert RANKER.folder in loaded and ENTAILMENT.folder not in loaded
