import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.database import database_path
from memory.errors import UsageError
from tools.judge import verdicts
from tools.judge.profile import TASKS, profile_of
from tools.model.client import Model
from tools.model.errors import ModelUnavailable
from tools.settings import Settings


def model():
    return Model("ask", Settings(), private=True)


@pytest.mark.parametrize(("reply", "choice"), [("pear", "pear"), ("other", None)])
def test_every_choice_includes_none(scripted, reply, choice):
    scripted.reply({"choice": reply})
    assert verdicts.pick(model(), "A basket.", "the fruit", {"leek": "long", "pear": "sweet"}) == choice
    assert scripted.requests[0]["format"]["properties"]["choice"]["enum"] == ["leek", "pear", "other"]


def test_the_model_can_point_only_at_the_texts_sentences_and_no_words_are_kept(scripted):
    said = ["It is cold.", "Pay the zebra keeper.", "Ring me."]
    scripted.reply({"sentences": ["Pay the lion keeper."]}, {"sentences": [said[2], said[1], said[2]]})
    assert verdicts.point_at(model(), " ".join(said), said, "ask for something") == [1, 2]
    assert not any(b"zebra" in file.read_bytes() for file in database_path().parent.glob("agent.db*"))


@given(st.text(), st.text())
def test_a_place_lies_in_the_text(words, text):
    start, end = verdicts.place_of(words, text)
    assert 0 <= start <= end <= len(text)


def test_verdicts_are_kept_by_text_and_model(scripted):
    assert [verdicts.says_yes(model(), question) for question in ("Is it?", "Is it?", "Was it?")] == [True] * 3
    assert len(scripted.opinions) == 2
    scripted.agreement = 0.1
    scripted.site.add("/api/show", {"modified_at": "later"})
    assert not verdicts.says_yes(model(), "Is it?")


def test_the_trial_runs_once_for_a_version_and_a_capable_model_reads_more(scripted):
    scripted.pass_the_trial()
    assert profile_of(model()).is_capable
    floor, capable = model(), model()
    assert profile_of(capable).is_capable and len(scripted.trials) == len(TASKS)
    assert capable.budget.evidence == 2 * floor.budget.evidence


@pytest.mark.parametrize(
    ("word", "reply", "reason", "asked"),
    [
        ("most", ("query", "SELECT shop FROM orders ORDER BY amount DESC"), "query a table", 1),
        ("most", ("query", "SELEKT"), "query a table", 1),
        ("deposit", ("answer", "80"), "decline", 2),
        ("how much", ("answer", "80 a night"), "the later of two notes", 3),
    ],
)
def test_one_failed_task_ends_the_trial_and_is_the_reason(scripted, cli, word, reply, reason, asked):
    scripted.pass_the_trial()
    scripted.trial_replies[word] = reply
    [line] = [line for line in cli("doctor").out.splitlines() if "It is guided" in line]
    assert reason in line and len(scripted.trials) == asked


def test_a_model_that_is_down_gets_no_profile(scripted):
    scripted.site.add("/api/generate", {"error": "no such model"}, status=404)
    with pytest.raises(ModelUnavailable):
        profile_of(model())
    scripted.site.add("/api/generate", scripted._generate)
    scripted.pass_the_trial()
    assert profile_of(model()).is_capable


def test_a_setting_replaces_the_trial(scripted, monkeypatch):
    monkeypatch.setenv("LLM_PROFILE", "Capable")
    assert (profile_of(model()).is_capable, scripted.trials) == (True, [])
    monkeypatch.setenv("LLM_PROFILE", "clever")
    with pytest.raises(UsageError, match="capable or guided"):
        profile_of(model())
