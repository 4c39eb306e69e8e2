"""A model that can't stop thinking, whose template may open the thought, and one whose memory grows."""

import math

import pytest

from tools.model.client import QUESTION_WITH_YES, Model
from tools.model.current import current_model
from tools.model.errors import ModelError
from tools.settings import Settings

THOUGHT = ["Okay", ",", " the", " user", " asks", ".", "\n", *[" Hmm"] * 60]


@pytest.fixture(params=[[], ["<think>", "\n"]], ids=["untagged", "tagged"])
def thinker(scripted, request):
    """It keeps to the limit and the stops, and its first token leans to yes, though its answer is no."""

    def generate(visit):
        prompt, options = visit.json["prompt"], visit.json["options"]
        if "format" in visit.json:
            return scripted.events({"response": '{"word": "hello"}', "done": True})
        thought = THOUGHT * (100 if prompt == "A hard one" else 1)
        tokens = [*request.param, *thought, "</think>", "\n\n", "Yes" if prompt == QUESTION_WITH_YES else "No", "."]
        end = next((at for at, token in enumerate(tokens) if token in options.get("stop", ())), len(tokens))
        pieces = [{"response": token} for token in tokens[: min(end, options["num_predict"])]]
        odds = {tokens[0]: math.log(0.99), "Yes": -14, "No": -17}
        pieces[0]["logprobs"] = [{"top_logprobs": [{"token": token, "logprob": odds[token]} for token in odds]}]
        return scripted.events(*pieces, {"done": True, "done_reason": "length" if len(pieces) < end else "stop"})

    scripted.capabilities.append("thinking")
    scripted.site.add("/api/generate", generate)


@pytest.mark.parametrize("options", [{"max_tokens": 20}, {"max_tokens": 500}, {"stop": ["\n"]}])
def test_a_thought_is_never_the_answer(thinker, options):
    assert current_model().ask("Is it?", **options) == "No."


def test_a_thought_is_never_streamed(thinker):
    shown = []
    current_model().ask("Is it?", on_text=shown.append)
    assert "".join(shown) == "No."


def test_the_odds_of_a_thoughts_first_word_are_ignored(thinker):
    model = current_model()
    assert [model.chance_of_yes("Is it?") for _ in range(2)] == pytest.approx([0.1, 0.1])


def test_a_thought_without_end_is_an_error(thinker):
    with pytest.raises(ModelError, match="thought until its limit"):
        current_model().ask("A hard one")


def test_a_long_answer_is_not_taken_for_a_thought(scripted):
    scripted.reply(scripted.events({"response": "Once upon a", "done": True, "done_reason": "length"}))
    model = current_model()
    assert [model.ask("A story"), model.ask("Another")] == ["Once upon a"] * 2
    assert not model.thinks and model.usage.calls == 3


def test_doctor_names_a_thinker(thinker, cli):
    out = cli("doctor").out
    assert "thinks before each answer" in out and "without odds" in out and "FAIL  model" not in out


def test_doctor_fails_a_model_that_always_agrees(scripted, cli):
    assert "with odds" in cli("doctor").out
    hello = scripted.events({"response": '{"word": "hello"}', "done": True})
    scripted.site.add("/api/generate", lambda visit: hello if "format" in visit.json else scripted.chances({"Yes": 1}))
    assert "FAIL  model       scripted can't tell a plain yes from a plain no" in cli("doctor").out


@pytest.mark.parametrize(("bytes_a_call", "unloaded_at"), [(0, []), (25e6, [52])])
def test_a_model_that_has_grown_by_a_gigabyte_is_unloaded(scripted, bytes_a_call, unloaded_at):
    def loaded(visit):
        return {"models": [{"name": "scripted:latest", "size": 3e9 + bytes_a_call * len(scripted.requests)}]}

    scripted.site.add("/api/ps", loaded)
    model = current_model()
    for _ in range(60):
        model.ask("Hi")
    assert [call for call, sent in enumerate(scripted.requests, 1) if sent.get("keep_alive") == 0] == unloaded_at


def test_the_version_follows_the_weights(scripted):
    versions = []
    for modified in ("2027-01-01", "2027-01-01", "2027-02-01"):
        scripted.site.add("/api/show", {"modified_at": modified})
        versions.append(current_model().version)
    assert versions[0] == versions[1] != versions[2]


@pytest.mark.parametrize("off", [True, False])
def test_the_version_of_a_model_out_of_reach_is_its_name(off):
    model = Model("inbox", Settings(), private=True, off=off)
    assert (model.version, model.failures) == (model.name, [])
