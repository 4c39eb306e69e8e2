import errno
import os
import platform
import subprocess
import sys
import threading
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from tools.model.errors import ModelError
from tools.model.small import encoder
from tools.model.small.catalog import EMBEDDER, ENTAILMENT, RANKER, READER
from tools.model.small.tensors import read_tensors, write_tensors

QUESTION = "When did the bridge open?"
BRIDGE = "The Marlow Bridge opened in 1832. Its deck was widened twice, and it is closed to lorries."
RENT = "The monthly rent is 940 euros, due on the first. The deposit is 2,820 euros."
PAIRS = [(QUESTION, BRIDGE), (QUESTION, RENT)]


def test_scores_are_near_those_of_another_engine_on_the_unrounded_weights():
    """The expected values are from CTranslate2 in float32."""
    assert encoder.load(RANKER.folder).logits(PAIRS)[:, 0] == pytest.approx([7.76, -11.04], abs=0.15)
    question, passage = encoder.load(EMBEDDER.folder).embed([QUESTION, BRIDGE])
    assert question @ passage == pytest.approx(0.62, abs=0.01)
    (answer, odds), (_, other_odds) = encoder.load(READER.folder).spans(PAIRS)
    assert answer == "1832" and [odds, other_odds] == pytest.approx([11.0, -13.5], abs=1.2)
    [logits] = encoder.load(ENTAILMENT.folder).logits([(BRIDGE, "The bridge is old.")])
    assert logits - logits.mean() == pytest.approx([-3.45, 0.79, 2.66], abs=0.3)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it names an x86 processor")
def test_an_older_processor_gives_the_same_scores():
    code = "from tools.model.small import catalog, encoder\n"
    code += f"print(encoder.load(catalog.READER.folder).spans({PAIRS})[0][1])"
    older = os.environ | {"OPENBLAS_CORETYPE": "Nehalem"}
    theirs = subprocess.check_output([sys.executable, "-c", code], env=older)
    assert encoder.load(READER.folder).spans(PAIRS)[0][1] == pytest.approx(float(theirs), abs=0.001)


def test_a_text_scores_the_same_alone_among_others_and_where_no_thread_can_start(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    model, texts = encoder.load(EMBEDDER.folder), [QUESTION, RENT * 30, "", BRIDGE * 4, RENT]
    alone = pytest.approx(np.vstack([model.embed([text]) for text in texts]), abs=1e-5)
    assert model.embed(texts) == alone
    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert model.embed(texts) == alone


def test_pairs_in_one_batch_get_the_logits_that_each_gets_alone():
    pairs = [*PAIRS, (QUESTION, ""), (RENT, BRIDGE * 3), ("Rent?", RENT)]
    one_by_one, together = encoder.Encoder(RANKER.folder), encoder.Encoder(RANKER.folder)
    alone = np.vstack([one_by_one.logits([pair]) for pair in pairs])
    assert together.logits(pairs) == pytest.approx(alone, abs=1e-4)


def test_a_library_that_does_not_load_is_named_and_the_briefing_arrives(cli, scripted, no_small_models, monkeypatch):
    RANKER.folder.mkdir(parents=True)
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    started, checked = cli("start", "--yes"), cli("doctor")
    assert "Install Daybreak again" in started.err and "Written to" in started.out
    assert "Install Daybreak again" in checked.out


@pytest.mark.parametrize("error", [MemoryError(), OSError(errno.ENOMEM, "Cannot allocate memory")])
def test_a_lack_of_memory_is_not_called_damage(monkeypatch, tmp_path, error):
    monkeypatch.setattr(encoder, "Network", Mock(side_effect=error))
    with pytest.raises(ModelError, match="too little memory"):
        encoder.load(tmp_path)


TENSORS = arrays(st.sampled_from(["float32", "int8", "int16"]), array_shapes(min_dims=0))


@given(st.dictionaries(st.text(min_size=1), TENSORS))
def test_tensors_are_read_as_they_were_written(tmp_path_factory, tensors):
    def described(arrays):
        return {name: (array.dtype, array.shape, array.tobytes()) for name, array in arrays.items()}

    write_tensors(path := tmp_path_factory.mktemp("tensors") / "model.bin", tensors.items())
    assert described(read_tensors(path)) == described(tensors)
