import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unerase.ecc.stub import Stub
from unerase.text.bits import to_llr


@given(st.integers(0, 8), st.integers(0, 14))
def test_it_succeeds_when_twice_the_errors_plus_the_erasures_are_below_the_distance(errors, erasures):
    code = Stub(distance=11, payload=200, overhead_percent=10)
    written = code.encode(np.random.default_rng(1).integers(2, size=200, dtype=np.uint8))
    llr = to_llr(written)
    llr[:errors] *= -1
    llr[written.size - erasures :] = 0
    assert written.size == 220
    assert (code.knowing(written).decode(llr) is not None) == (2 * errors + erasures < 11)


def test_an_impossible_distance_is_refused():
    with pytest.raises(ValueError, match="Singleton"):
        Stub(distance=22, payload=200, overhead_percent=10)
