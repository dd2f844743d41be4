"""Lifetime of MLC flash at 1% sector failures, after a year's retention"""

from typing import Any

from unerase import Scenario, run

QUICK = {"device.pe_cycles": [10_000, 13_000, 32_000, 44_000], "stop.trials": 50, "stop.failures": 3}


def cycles(value: float | None) -> str:
    return "outside the sweep" if value is None else f"{round(value, -2):,.0f}"


def measure(quick: bool) -> list[dict[str, Any]]:
    """The `lifetime` scenario. Past 10,000 cycles the wear model is an extrapolation."""
    thresholds = run(Scenario.load("lifetime", QUICK if quick else {})).thresholds
    alone = thresholds[0]["value"]
    return [
        {
            "Decoder": row["decoder"],
            "Cycles (extrapolated past 10,000)": cycles(row["value"]),
            "95% interval": f"{cycles(row['low'])} to {cycles(row['high'])}",
            "Times the code alone": round(row["value"] / alone, 2) if alone and row["value"] else "",
            "Target": "at least 2" if row["decoder"] == "ngram" else "",
        }
        for row in thresholds
    ]
