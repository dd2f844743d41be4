"""Wrong sectors that were called verified, over every kind of damage, hopeless reads included"""

import numpy as np
from rates import run_on
from texts import brown_for_reporting

from unerase.simulator.results.statistics import exact_interval

CHANNELS = [
    {"name": "erasure", "peb": [7, 15, 30, 60, 100]},
    {"name": "exact-erasure", "peb": [8, 25]},
    {"name": "thesis-erasure", "peb": [10, 30]},
    {"name": "bursts", "peb": [8, 25]},
    {"name": "flip", "flip_percent": [0.5, 2, 20, 50]},
    {"name": "flip", "flip_percent": 1, "peb": 15},
]
WORN = [
    {"channel": "mlc", "device": {"pe_cycles": [12_000, 40_000], "retention_days": 365}},
    {"channel": "tlc", "device": {"pe_cycles": 5000, "retention_days": 365}},
]
DECODERS = ["none", "bcjr-most-probable", {"name": "ngram", "effort": 1}]


def measure(quick):
    noise = np.random.default_rng(1).bytes(300_000)
    rows = []
    for title, text, ecc, trials in [
        ("Brown, `ldpc`", brown_for_reporting(), "ldpc", 1500),
        ("Brown, CRC alone", brown_for_reporting(), "none", 1900),
        ("Brown, `stub` (a model of a code)", brown_for_reporting(), "stub", 1600),
        ("random bytes, `ldpc`", noise, "ldpc", 300),
    ]:
        found = [
            row
            for damage in [*({"channel": channel} for channel in CHANNELS), *WORN]
            for row in run_on(text, 3 if quick else trials, decoders=DECODERS, ecc=ecc, **damage)
        ]
        counts = {key: sum(row[key] for row in found) for key in ("trials", "failures", "silent")}
        reads = counts["trials"] // len(DECODERS)
        rows.append(
            {
                "text and code": title,
                "damaged sectors": f"{reads:,}",
                "attempts": f"{counts['trials']:,}",
                "not recovered": f"{counts['failures']:,}",
                "wrong yet verified": counts["silent"],
                "95% upper bound": f"{exact_interval(counts['silent'], reads)[1]:.0e}",
            }
        )
    return rows
