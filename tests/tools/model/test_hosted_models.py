"""The replies here are written after the providers' API references, not recorded."""

import json
import math

import pytest
from pydantic import BaseModel, Field

from tools.model.client import Model
from tools.model.errors import ModelError, ModelUnavailable
from tools.settings import Settings


class Note(BaseModel):
    pattern: str = Field(default="", max_length=20)


def events(*objects):
    return "".join(f"event: x\ndata: {json.dumps(item)}\n\n" for item in objects) + "data: [DONE]\n\n"


def openai_says(**delta):
    usage = {"prompt_tokens": 5, "completion_tokens": 2}
    return events({"choices": [{"delta": delta, "finish_reason": "stop"}]}, {"choices": [], "usage": usage})


@pytest.fixture
def hosted(site, monkeypatch):
    for name in ("OPENAI", "ANTHROPIC", "VOYAGE"):
        monkeypatch.setenv(f"{name}_BASE_URL", f"{site.url}/v1")
        monkeypatch.setenv(f"{name}_API_KEY", f"{name}-key-12345")
        monkeypatch.setenv(f"{name}_MODEL", "big")
    site.add("/v1/chat/completions", openai_says(content="hosted"))
    site.add("/v1/embeddings", {"data": [{"index": 1, "embedding": [0, 2]}, {"index": 0, "embedding": [3, 0]}]})
    return site


def named(provider):
    return Model("ask", Settings(models={"ask": provider}), private=True)


def test_private_inputs_need_more_than_a_provider_and_keys(hosted, scripted, monkeypatch):
    monkeypatch.setenv("LLM_PROVIDER", "openai")
    scripted.reply("local")
    private = Model("briefing", Settings(models={"ask": "openai:big"}), private=True)
    assert private.ask("my tasks") == "local"
    private.embed(["my tasks"])
    assert hosted.requests == []
    assert Model("research", Settings(), private=False).ask("Hi") == "hosted"
    assert named("openai:big").ask("Hi") == "hosted"


def test_a_dead_ollama_never_falls_back_to_a_hosted_model(hosted):
    with pytest.raises(ModelError):
        Model("research", Settings(), private=False).ask("Hi")
    assert hosted.requests == []


def test_local_only_refuses_a_server_elsewhere_before_connecting(monkeypatch):
    monkeypatch.setattr("requests.Session.request", lambda *args, **options: pytest.fail("connected"))
    with pytest.raises(ModelUnavailable, match="LOCAL_ONLY"):
        named("anthropic:big").ask("Hi")


def test_openai_parameters_that_a_model_refuses_are_left_out(hosted):
    def reasoning_model(visit):
        for name in ("max_tokens", "temperature"):
            if name in visit.json:
                return 400, {}, {"error": {"message": f"Unsupported parameter: '{name}'"}}
        return openai_says(content='{"pattern": "ok"}')

    hosted.add("/v1/chat/completions", reasoning_model)
    model = named("openai")
    assert model.ask("Hi", Note).pattern == "ok" and model.usage.tokens == 7
    sent = hosted.requests[-1]
    schema = sent.json["response_format"]["json_schema"]["schema"]
    assert (schema["required"], schema["additionalProperties"]) == (["pattern"], False)
    assert sent.json["max_completion_tokens"] == 200 and sent.headers["Authorization"] == "Bearer OPENAI-key-12345"


@pytest.mark.parametrize("taken", [["minimal", "low"], ["low"], []])
def test_an_openai_model_that_must_reason_gets_room_to_answer(hosted, taken):
    def reasoning_model(visit):
        if visit.json.get("reasoning_effort") not in [*taken, None]:
            return 400, {}, {"error": {"message": "Unsupported value for 'reasoning_effort'"}}
        if visit.json["max_tokens"] < 1000:
            return events({"choices": [{"delta": {"content": None}, "finish_reason": "length"}]})
        return openai_says(content="Yes, it is.")

    hosted.add("/v1/chat/completions", reasoning_model)
    assert named("openai").chance_of_yes("Is it?") == 0.9
    assert hosted.requests[-1].json.get("reasoning_effort") == next(iter(taken), None)


@pytest.mark.parametrize("can_stop", [True, False])
def test_an_anthropic_model_is_told_not_to_think_or_gets_room(hosted, can_stop):
    def thinker(visit):
        told = visit.json.get("thinking") == {"type": "disabled"}
        if told and not can_stop:
            return 400, {}, {"error": {"message": '"thinking.type.disabled" is not supported for this model'}}
        text = "No" if told or visit.json["max_tokens"] > 1000 else "Cut"
        return events({"delta": {"thinking": "Hmm"}}, {"delta": {"text": text, "stop_reason": "end_turn"}})

    hosted.add("/v1/messages", thinker)
    assert named("anthropic").ask("Is it?", max_tokens=40) == "No"


def test_an_openai_server_is_asked_for_odds(hosted):
    top = [{"token": "Yes", "logprob": math.log(0.6)}, {"token": "No", "logprob": math.log(0.2)}]
    choice = {"delta": {"content": "Yes"}, "logprobs": {"content": [{"top_logprobs": top}]}, "finish_reason": "stop"}
    hosted.add("/v1/chat/completions", events({"choices": [choice]}))
    model = named("openai")
    assert model.chance_of_yes("Is it?") == pytest.approx(0.75) and model.gave_odds
    assert hosted.requests[-1].json["logprobs"] and model.version == "big"


@pytest.mark.parametrize(
    ("status", "reason"), [(403, "You are not allowed to request logprobs"), (400, "Logprobs is not enabled")]
)
def test_a_server_that_refuses_odds_gives_a_bare_answer(hosted, status, reason):
    refusal = status, {}, {"error": {"message": reason}}
    hosted.add("/v1/chat/completions", lambda visit: refusal if "logprobs" in visit.json else openai_says(content="No"))
    model = named("openai")
    assert model.chance_of_yes("Is it?") == pytest.approx(0.1) and not model.gave_odds


def test_an_empty_account_is_not_retried(hosted):
    hosted.add("/v1/chat/completions", {"error": {"message": "You exceeded your current quota"}}, status=429)
    with pytest.raises(ModelUnavailable, match="account"):
        named("openai").ask("Hi")
    assert [visit.method for visit in hosted.requests].count("POST") == 1


def test_anthropic_and_a_model_that_rejects_temperature(hosted):
    def claude(visit):
        if "temperature" in visit.json:
            return 400, {}, {"error": {"message": "temperature is not supported"}}
        return events(
            {"message": {"usage": {"input_tokens": 9}}},
            {"index": 0, "delta": {"text": "Two."}},
            {"delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 4}},
        )

    hosted.add("/v1/messages", claude)
    model = named("anthropic")
    assert (model.ask("Add", system="Be brief"), model.usage.tokens) == ("Two.", 13)
    sent = hosted.requests[-1].json
    assert (sent["system"], sent["messages"]) == ("Be brief", [{"role": "user", "content": "Add"}])


def test_anthropic_gets_a_schema_without_the_keywords_it_refuses(hosted):
    hosted.add("/v1/messages", events({"delta": {"text": '{"pattern": "ok"}'}}, {"delta": {"stop_reason": "end_turn"}}))
    assert named("anthropic").ask("Hi", Note).pattern == "ok"
    properties = hosted.requests[0].json["output_config"]["format"]["schema"]["properties"]
    assert properties == {"pattern": {"title": "Pattern", "type": "string"}}


def test_voyage_vectors_come_in_order_and_of_unit_length(hosted):
    assert named("anthropic").embed(["a", "b"]).tolist() == [[1, 0], [0, 1]]
    assert hosted.requests[0].headers["Authorization"] == "Bearer VOYAGE-key-12345"
