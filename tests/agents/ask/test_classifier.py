import numpy as np
import pytest

from agents.ask.guide.classifier import WEIGHTS, examples_by_kind, kind_scores
from benchmarks.assistant_shortlist import checksum_of_examples
from tools.model.client import Model
from tools.settings import read_settings

FIT_AGAIN = "Run `python -m benchmarks.assistant_shortlist fit`."


def test_the_weights_were_fitted_to_these_examples():
    with np.load(WEIGHTS) as fitted:
        assert fitted["checksum_of_examples"] == checksum_of_examples(), FIT_AGAIN


def test_the_weights_were_fitted_to_these_features():
    model = Model("", read_settings(), private=True)
    scores = [list(kind_scores(requests[0], model).values()) for requests in examples_by_kind().values()]
    with np.load(WEIGHTS) as fitted:
        assert np.array(scores) == pytest.approx(fitted["scores_of_first_examples"], abs=0.01), FIT_AGAIN


def test_a_request_fits_nothing(cli, says, monkeypatch):
    from tools.model.small.encoder import Encoder

    read, features = [], Encoder.features
    monkeypatch.setattr(Encoder, "features", lambda encoder, texts: read.extend(texts) or features(encoder, texts))
    says(calculator={"expression": "6 * 7"})
    assert cli("ask", "what is six times seven", "--json").json["answer"] == "6 * 7 = 42"
    assert read == ["what is six times seven"]
