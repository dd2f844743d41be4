"""The companion papers' decoders against word-count at 30% erasures, by the paired test on Brown"""

from papers_words import NEW, tested

from unerase import Scenario, run
from unerase.simulator.results.statistics import exact_interval

UNITS = {
    "sentence, no code": {
        "text": "thesis-held-out",
        "ecc": "none",
        "channel": {"name": "thesis-erasure", "peb": 30},
    },
    "sector, LDPC": {"text": "nltk:brown", "ecc": "ldpc", "channel": {"name": "erasure", "peb": 30}},
}


def measure(quick: bool) -> list[dict]:
    rows = []
    for unit, settings in UNITS.items():
        scenario = Scenario(decoders=["word-count", *NEW], stop={"trials": 50 if quick else 1500}, **settings)
        results = run(scenario)
        for row in results:
            recovered = row["trials"] - row["failures"]
            low, high = exact_interval(recovered, row["trials"])
            rows.append(
                {
                    "Unit": unit,
                    "Decoder": row["decoder"],
                    "Recovered": f"{recovered / row['trials']:.1%} ({low:.1%} to {high:.1%})",
                    "Only it / only word-count": _paired(results.pairs, row["decoder"], "word-count"),
                    "Only it / only correlation": _paired(results.pairs, row["decoder"], "correlation"),
                }
            )
    return rows


def _paired(pairs: list[dict], decoder: str, rival: str) -> str:
    for pair in pairs:
        alone = {pair["first"]: pair["only_first"], pair["second"]: pair["only_second"]}
        if alone.keys() == {decoder, rival}:
            return tested(alone[decoder], alone[rival])
    return "-"
