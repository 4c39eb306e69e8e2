import pytest

from agents.runner.catalog import load_settings
from tools.model.client import Model
from tools.model.errors import ModelDown


def embed(*texts):
    return Model("ask", load_settings(), private=True).embed(texts)


def test_the_default_embedder_needs_no_ollama():
    cat, kitten, tax, _ = embed("a sleeping cat", "a kitten naps", "corporate tax law", "word " * 2000)
    assert cat @ kitten > cat @ tax + 0.3


def test_before_it_is_fetched_ollama_is_asked(no_small_models):
    with pytest.raises(ModelDown):
        embed("a sleeping cat")


def test_other_weights_stay_in_ollama(scripted):
    embed("a sleeping cat")
    assert scripted.site.requests[-1].json["input"] == ["a sleeping cat"]
