import os
from datetime import datetime
from pathlib import Path

import pytest

from agents.content_drafter import AGENT
from agents.runner.catalog import load_settings
from memory import model_calls
from tools.model.client import Model
from tools.run import Run

NOTES = """Two kettles
- paid £40 for the Brisa kettle
- the Brisa leaked after a month
- the Nordal kettle still works
- buy the Nordal, avoid the Brisa
"""
TOLD = [
    "I paid £40 for the Brisa kettle.",
    "The Brisa leaked after a month.",
    "The Nordal kettle still works.",
    "Buy the Nordal and avoid the Brisa.",
]
BREAD = "Bread\n- starter took 9 days\n- first loaf was flat\n- worth the trouble\n"


@pytest.fixture
def notes(tmp_path):
    (file := tmp_path / "kettles.md").write_text(NOTES, encoding="utf-8")
    return file


@pytest.fixture
def queue(home):
    (folder := home / "ideas").mkdir()
    (home / "daybreak.toml").write_text('[draft]\nnotes = "ideas"\n')

    def add(name, text, age):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
        os.utime(folder / name, (1e9 - age, 1e9 - age))

    return add


def writes(scripted, told):
    scripted.reply(" ".join(told))


def titles(cli, count):
    return [cli("draft", "--no-model", "--json").json["topic"] for _ in range(count)]


def test_notes_become_a_post_in_their_order_with_no_search(cli, web, scripted, notes):
    writes(scripted, TOLD)
    result = cli("draft", "--notes", notes, "--json")
    assert result.code == 0
    assert result.json["text"] == " ".join(TOLD)
    assert (result.json["title"], result.json["notes"], result.json["sources"]) == ("Two kettles", [str(notes)], [])
    assert not web.requests


@pytest.mark.parametrize(
    ("at", "wrong", "own"),
    [
        (3, "Buy the Brisa and avoid the Nordal.", "Buy the Nordal, avoid the Brisa."),
        (2, "The Nordal kettle no longer works.", "The Nordal kettle still works."),
        (0, "I paid £45 for the Brisa kettle.", "Paid £40 for the Brisa kettle."),
        (0, "I paid £40 at Fabrikam for the Brisa kettle.", "Paid £40 for the Brisa kettle."),
        (0, "I paid for the Brisa kettle.", "Paid £40 for the Brisa kettle."),
        (0, "I paid £40 a year for the Brisa kettle.", "Paid £40 for the Brisa kettle."),
        (1, "", "The Brisa leaked after a month."),
    ],
)
def test_a_note_that_was_turned_round_changed_or_lost_stands_as_noted(cli, scripted, notes, at, wrong, own):
    writes(scripted, [*TOLD[:at], wrong, *TOLD[at + 1 :]])
    assert cli("draft", "--notes", notes, "--json").json["text"] == " ".join([*TOLD[:at], own, *TOLD[at + 1 :]])


def test_an_invented_story_goes(cli, scripted, notes):
    writes(scripted, [*TOLD, "I took it back to the shop and got a refund. Nine in 10 kettles are like that."])
    assert cli("draft", "--notes", notes, "--json").json["text"] == " ".join(TOLD)


def test_what_the_model_calls_an_aside_is_left_out_and_listed(cli, scripted, notes):
    notes.write_text(f"{NOTES}- remember to feed the cat\n")
    scripted.word = lambda question, answers: "errand" if 'words "remember' in question else "subject"
    writes(scripted, TOLD)
    draft = cli("draft", "--notes", notes, "--json").json
    assert draft["text"] == " ".join(TOLD)
    assert "feed the cat" in Path(draft["file"]).read_text().partition("left out:")[2]


def test_what_the_model_calls_private_is_left_out_even_with_a_figure(cli, scripted, notes):
    notes.write_text(f"{NOTES}- not for the post but the manager owes me £200\n")
    scripted.word = lambda question, answers: "private" if 'words "not for' in question else "subject"
    writes(scripted, TOLD)
    draft = cli("draft", "--notes", notes, "--json").json
    assert draft["text"] == " ".join(TOLD)
    assert "owes me £200" in Path(draft["file"]).read_text().partition("left out:")[2]


def test_dictation_at_the_end_of_a_point_with_a_figure_is_left_out(cli, scripted, notes):
    notes.write_text(NOTES.replace("Brisa kettle", "Brisa kettle stop recording"))
    scripted.word = lambda question, answers: "recording" if 'words "stop' in question else "subject"
    writes(scripted, ["I paid £40 for the Brisa kettle, stop recording.", *TOLD[1:]])
    assert cli("draft", "--notes", notes, "--json").json["text"] == " ".join(TOLD)


def test_a_capable_model_writes_the_whole_post_and_names_what_it_left_out(cli, scripted, notes):
    notes.write_text(f"{NOTES}  - the lid is stiff\n- stop recording\n")
    scripted.pass_the_trial()
    post = f"So, two kettles. {TOLD[0]} {TOLD[1]}\n\n{TOLD[2]} Its lid is stiff, but buy it."
    scripted.reply(post, {"faults": []}, {"left_out": ["stop recording", "words that no note has"]})
    draft = cli("draft", "--notes", notes, "--json").json
    review = Path(draft["file"]).read_text().partition("## Your review")[2]
    assert draft["text"] == post and "- - the lid is stiff" in scripted.requests[0]["prompt"]
    assert "stop recording" in review and "no note has" not in review


def test_a_social_post_from_notes_fits_and_keeps_to_them(cli, scripted, notes):
    scripted.reply(f"{TOLD[1]} The shop refunded 35 euros in May. {TOLD[3]} #kettles")
    assert cli("draft", "--notes", notes, "--format", "social", "--json").json["text"] == f"{TOLD[1]} {TOLD[3]}"


def test_without_a_model_every_note_still_arrives(cli, notes):
    result = cli("draft", "--notes", notes, "--json")
    assert result.code == 3
    assert result.json["text"].startswith("Paid £40 for the Brisa kettle. The Brisa leaked after a month.")


def test_notes_reach_a_hosted_model_only_if_it_is_named(cli, scripted, site, notes, home, monkeypatch):
    for name, value in {"LLM_PROVIDER": "openai", "OPENAI_MODEL": "big", "OPENAI_BASE_URL": site.url}.items():
        monkeypatch.setenv(name, value)
    cli("draft", "--notes", notes)
    assert "Brisa" in scripted.requests[0]["prompt"]
    assert not site.requests
    (home / "daybreak.toml").write_text('[models]\ndraft = "openai"\n')
    cli("draft", "--notes", notes)
    assert any(b"Brisa" in visit.body for visit in site.requests)


def test_web_searches_for_the_title_alone_and_adds_cited_background(cli, web, notes):
    draft = cli("draft", "harbour bridge", "--notes", notes, "--web", "--no-model", "--json").json
    own, _, background = draft["text"].partition("## Background")
    assert "Brisa" in own
    assert "harbour bridge" in background
    assert "[1]" in background
    assert {visit.query["q"] for visit in web.requests if "q" in visit.query} == {"harbour bridge"}


def test_a_folder_is_one_post_and_names_what_it_could_not_read(cli, tmp_path):
    (folder := tmp_path / "kitchen").mkdir()
    for name, text in {"10 bread.txt": BREAD, "2 kettles.md": NOTES, "bad.docx": "x", "a.pages": "x"}.items():
        (folder / name).write_text(text, encoding="utf-8")
    result = cli("draft", "--notes", folder, "--no-model", "--json")
    headings = [line for line in result.json["text"].splitlines() if line.startswith("#")]
    assert (result.code, result.json["title"], headings) == (3, "Kitchen", ["## Two kettles", "## Bread"])
    assert "bad.docx" in result.json["warnings"][0]
    assert "a.pages" in Path(result.json["file"]).read_text()


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "do not exist"), ("# Title\n", "no notes"), ("- a word\n" * 1100, "limit")]
)
def test_unusable_notes_are_refused_with_the_cause(cli, tmp_path, content, cause):
    if content:
        (tmp_path / "notes.md").write_text(content)
    result = cli("draft", "--notes", tmp_path / "notes.md")
    assert result.code == 2
    assert cause in result.err


def test_the_queue_gives_each_post_once_oldest_first_and_forgetting_brings_none_back(cli, queue):
    queue("a.md", NOTES, age=10)
    queue("baking/one.md", BREAD, age=20)
    queue("idea.md", "- only a thought\n", age=30)
    assert titles(cli, 3) == ["Bread", "Two kettles", None]
    cli("forget", "--older-than", "0")
    queue("renamed.md", NOTES, age=0)
    assert titles(cli, 1) == [None]


def test_changed_notes_come_again_until_their_draft_has_a_verdict(cli, queue):
    queue("a.md", NOTES, age=10)
    cli("draft", "--no-model")
    queue("a.md", f"{NOTES}- both are loud\n", age=5)
    second = cli("draft", "--no-model", "--json").json
    assert "loud" in second["text"]
    cli("approve", second["id"])
    queue("a.md", f"{NOTES}- both are very loud\n", age=0)
    assert titles(cli, 1) == [None]


def test_notes_that_met_a_dead_model_are_tried_again_and_never_searched_for(cli, web, queue, home):
    web.configure('notes = "ideas"')
    queue("a.md", NOTES, age=10)
    first = cli("draft", "--json").json
    assert cli("draft", "--json").json["topic"] == first["topic"] == "Two kettles"
    (home / "ideas/a.md").unlink()
    settings = load_settings()
    retry = Run("draft", 9, settings, datetime.now(), Model("draft", settings, private=True), replaces=first["id"])
    assert AGENT.function(retry).topic is None
    assert not web.requests


def test_a_real_model_writes_a_social_post_from_notes(cli, ollama, notes):
    result = cli("draft", "--notes", notes, "--format", "social", "--json")
    assert result.code == 0
    assert any("kettle" in call.reply.lower() for call in model_calls.of_run(result.json["id"]))
    assert 0 < len(result.json["text"]) <= 280


def test_notes_that_were_only_copied_come_back_with_the_models(cli, queue, scripted, monkeypatch, tmp_path):
    queue("a.md", NOTES, age=20)
    queue("b.md", BREAD, age=10)
    with monkeypatch.context() as before_the_download:
        before_the_download.setenv("DAYBREAK_CACHE", str(tmp_path / "empty"))
        assert [cli("draft", "--json").json["topic"] for _ in range(3)] == ["Two kettles", "Bread", None]
    writes(scripted, TOLD)
    assert [cli("draft", "--json").json["topic"] for _ in range(2)] == ["Two kettles", "Bread"]
