"""The thesis's experiment: sentences recovered, %, as published / reproduced / on held-out text"""

import time

import unerase


def measure(quick):
    overrides = {"stop.trials": 100} if quick else {}
    scenarios = [unerase.Scenario.load(name, overrides) for name in ("thesis", "thesis-held-out")]
    began = time.perf_counter()
    seen = unerase.run(scenarios[0])
    seconds = time.perf_counter() - began
    unseen = unerase.run(scenarios[1])
    rows = {}
    for own, held_out in zip(seen, unseen, strict=True):
        figures = [
            own["published_percent"],
            100 * (1 - own["failure_rate"]),
            100 * (1 - held_out["failure_rate"]),
        ]
        cell = " / ".join("-" if figure is None else f"{figure:.1f}" for figure in figures)
        rows.setdefault(own["peb"], {"PEB": own["peb"]})[f"`{own['decoder']}`"] = cell
    widest = [
        max(50 * (row["failure_high"] - row["failure_low"]) for row in results) for results in (seen, unseen)
    ]
    note = (
        f"{seen.rows[0]['trials']:,} and {unseen.rows[0]['trials']:,} sentences; the 95% intervals are "
        f"at most ±{widest[0]:.1f} and ±{widest[1]:.1f} points. `thesis` took {seconds:.0f} s."
    )
    return [*rows.values(), {"note": note}]
