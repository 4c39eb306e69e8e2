import pytest

from memory.errors import UsageError
from tools import ask_model
from tools.model.client import Model
from tools.model.current import current_model
from tools.model.provider import Budget
from tools.settings import Settings

FLOOR = Budget(4096, 750, 100)


def read_at(scripted, *speeds, prompt="{n} is this prompt's own start, and more follows"):
    for speed in speeds:
        done = {"response": "ok", "done": True, "prompt_eval_count": 600, "prompt_eval_duration": 600e9 / speed}
        scripted.replies[:] = [scripted.events(done)]
        ask_model(prompt.format(n=len(scripted.requests)))


@pytest.mark.parametrize(
    ("speeds", "context"),
    [
        ([], 4096),
        ([5000, 5000], 4096),
        ([70, 75, 140], 4096),
        ([70, 9000, 70, 9000, 9000], 4096),
        ([200, 300, 250], 8192),
        ([200, 300, 250, *[130] * 20], 8192),
        ([200, 300, 250, 60, 60], 4096),
        ([3000, 2500, 4000], 16_384),
    ],
)
def test_the_context_follows_the_measured_speed(scripted, speeds, context):
    read_at(scripted, *speeds)
    model = current_model()
    model.ask("Hi")
    assert model.budget.context == scripted.requests[-1]["options"]["num_ctx"] == context
    assert (model.budget == FLOOR) == (context == 4096)


def test_prompts_from_the_cache_do_not_pass_for_speed(scripted):
    read_at(scripted, 70, *[9000] * 25, prompt="The same long instructions come first every time: {n}")
    assert current_model().budget == FLOOR


def test_a_run_keeps_its_context_and_the_next_has_more_room(scripted):
    model = current_model()
    assert model.budget == FLOOR
    read_at(scripted, 3000, 3000, 3000)
    assert model.budget == FLOOR
    assert ask_model("word " * 9000) == "ok"


def test_the_context_is_never_more_than_the_model_was_trained_for(scripted):
    scripted.site.add("/api/show", {"model_info": {"general.architecture": "llama", "llama.context_length": 2048}})
    read_at(scripted, 3000, 3000, 3000)
    assert current_model().budget == Budget(2048, 1024, 400)


def test_a_model_that_is_off_or_down_has_the_floor():
    assert current_model().budget == Model("digest", Settings(), private=False, off=True).budget == FLOOR


@pytest.mark.parametrize(
    ("listed", "context", "evidence"),
    [
        ({"owned_by": "openai"}, 32_768, 6000),
        ({"max_model_len": 8000}, 8000, 4000),
        ({"owned_by": "llamacpp"}, 4096, 750),
    ],
)
def test_an_openai_server_gets_what_it_can_take(site, monkeypatch, listed, context, evidence):
    monkeypatch.setenv("OPENAI_BASE_URL", site.url)
    site.add("/models", {"data": [{"id": "big"} | listed]})
    budget = Model("ask", Settings(models={"ask": "openai:big"}), private=True).budget
    assert (budget.context, budget.evidence) == (context, evidence)


def test_settings_override_and_are_checked(scripted, monkeypatch):
    monkeypatch.setenv("LLM_CONTEXT_TOKENS", "12000")
    monkeypatch.setenv("LLM_EVIDENCE_TOKENS", "2500")
    assert current_model().budget == Budget(12_000, 2500, 100)
    monkeypatch.setenv("LLM_CONTEXT_TOKENS", "8")
    with pytest.raises(UsageError, match="LLM_CONTEXT_TOKENS"):
        current_model()
