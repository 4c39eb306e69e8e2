import runpy
from io import BytesIO

import numpy as np
import pytest

from tools.evidence.classifier import fitted


@pytest.fixture
def fit(tmp_path):
    """Fits two examples, and counts how often they were read."""

    def labelled():
        fit.count += 1
        return np.eye(2, dtype=np.float32), [[True], [False]]

    def fit(folder=tmp_path / "cache"):
        return fitted(folder / "kinds", labelled).tolist()

    fit.count = 0
    return fit


def all_zero(whole):
    np.savez(archive := BytesIO(), weights=np.zeros((3, 1), np.float32))
    return archive.getvalue()


def one_bit_flipped(whole):
    at = whole.index(b"PK\x01\x02") - 1  # The last byte of the numbers.
    return whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]


@pytest.mark.parametrize(
    "damage", [all_zero, one_bit_flipped, lambda whole: bytes(len(whole)), lambda whole: whole[:-30], lambda whole: b""]
)
def test_a_damaged_file_is_fitted_again_once(fit, tmp_path, damage):
    weights = fit()
    [kept] = (tmp_path / "cache").iterdir()
    kept.write_bytes(damage(kept.read_bytes()))
    assert [fit(), fit(), fit.count] == [weights, weights, 2]


def test_where_the_cache_cannot_be_written_the_home_keeps_the_fit(fit, tmp_path):
    (tmp_path / "file").touch()  # Permissions would not stop root.
    assert fit(tmp_path / "file/cache") == fit(tmp_path / "file/cache") and fit.count == 1


def test_other_code_for_the_features_is_fitted_anew(tmp_path):
    def first_slope(scale):
        source = tmp_path / "features.py"
        source.write_text(f"import numpy\ndef labelled(): return numpy.eye(2) * {scale}, [[True], [False]]")
        return fitted(tmp_path / "kinds", runpy.run_path(str(source))["labelled"])[0, 0]

    assert first_slope(1) > 0 > first_slope(-1)
