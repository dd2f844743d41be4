"""Running scenarios for the benchmarks, and writing their rates."""

import tempfile
from pathlib import Path

import unerase
from unerase.simulator.results.statistics import exact_interval


def percent(count, trials):
    """A share with its 95% interval."""
    low, high = exact_interval(count, trials)
    return f"{100 * count / trials:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def recovered(row):
    return percent(row["trials"] - row["failures"], row["trials"])


def run_on(text, trials, **settings):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "text").write_bytes(text)
        results = unerase.run(
            unerase.Scenario(text=Path(folder, "text"), stop={"trials": trials}, **settings)
        )
    if results.problems or results.interrupted or any(row["silent"] for row in results):
        raise SystemExit(f"the run failed, was interrupted, or verified a wrong sector: {results.problems}")
    return results


def erasures(peb):
    return {"name": "erasure", "peb": peb}


def milliseconds(row):
    return f"{1000 * row['seconds'] / row['trials']:.3g}"
