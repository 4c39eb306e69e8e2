import pytest

from agents.digest.passages import best_passage

TITLE = "Harbour bridge to close for repairs"
LEAD = "The harbour bridge will close on 12 May for six weeks of repairs to its rusted cables, the city council said."
SECOND = "Ferries will run every ten minutes while the work lasts, and buses will be diverted through the tunnel."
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


def test_the_passage_is_the_news_and_not_the_warm_up():
    text = f"I have always loved a morning walk by the water.\n{LEAD}\nWhat next?\n{SECOND}"
    assert best_passage(text, TITLE, TITLE) == [LEAD]
    assert best_passage("Please enable your browser's storage to view this site.", TITLE, TITLE) == []
