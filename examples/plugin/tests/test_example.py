import numpy as np
import pytest
from unerase_example import DeadColumns, WordPairs

import unerase


@pytest.mark.parametrize("plugin", [WordPairs, DeadColumns])
def test_it_keeps_its_contract(plugin):
    unerase.check(plugin)


def test_whole_columns_are_erased():
    llr = DeadColumns(dead=3).read(np.ones(640, np.uint8), unerase.Exposure(place_key=7))
    assert sorted((llr.reshape(10, 64) == 0).sum(axis=0)) == [0] * 61 + [10] * 3


def test_the_decoder_recovers_what_the_code_alone_cannot():
    scenario = unerase.Scenario(
        decoders=["none", "word-pairs"], ecc="stub", channel=DeadColumns(dead=3), stop={"trials": 20}
    )
    alone, helped = unerase.run(scenario, workers=1)
    assert (alone["failures"], helped["failures"]) == (20, 0)
