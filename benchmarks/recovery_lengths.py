"""Longer codewords at rate 0.93: Brown's sectors recovered, %, alone at PEB 6.5 and with `ngram`"""

from rates import erasures, recovered, run_on
from texts import brown_for_reporting

TRIALS = {4400: 200, 16384: 50, 32768: 30}


def measure(quick):
    rows = []
    for bits, trials in TRIALS.items():
        settings = {
            "text": brown_for_reporting(),
            "trials": 2 if quick else trials,
            "ecc": {"name": "ldpc", "bits": bits},
        }
        (alone,) = run_on(channel=erasures(6.5), decoders=["none"], **settings)
        joint = run_on(channel=erasures([36, 40, 44]), decoders=["ngram"], **settings)
        curve = {f"PEB {row['peb']}": recovered(row) for row in joint}
        rows.append({"bits": bits, "sectors": alone["trials"], "alone": recovered(alone), **curve})
    return rows
