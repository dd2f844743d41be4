"""The runner: two workers against one, its cost beside decoding, and its memory."""

import time

from processes import launch

import unerase
from unerase.simulator.running.runner import prepare
from unerase.simulator.running.trials import Batch
from unerase.simulator.running.watch import Watch

DECODERS = ["none", "hmm2", {"name": "ngram", "effort": 3}]
CHANNEL = {"name": "erasure", "peb": 30}
PEAK_MEMORY = """
import resource, sys, unerase
cheap = {"decoders": ["none"], "ecc": {"name": "none", "bits": 256}, "channel": {"name": "erasure", "peb": 1}}
unerase.run(unerase.Scenario(**cheap, stop={"trials": int(sys.argv[1])}), workers=1)
print(*(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)))
"""


def measure(quick: bool) -> list[dict]:
    # A first pass in this process compiles everything, and says how many trials fill the time.
    trials = prepare(scenario(1)).trials(0, Watch())
    decoders = tuple(range(len(DECODERS)))
    trials.run(Batch(0, 0, 200, decoders))
    began = time.perf_counter()
    trials.run(Batch(0, 200, 500, decoders))
    count = int((4 if quick else 58) * 500 / (time.perf_counter() - began))

    one, alone = timed(count, workers=1)
    two, together = timed(count, workers=2)
    # Each row's time includes the code's first try, which the decoders share. `none` has little else.
    decoding = sum(row["seconds"] for row in alone) - (len(DECODERS) - 1) * alone.rows[0]["seconds"]
    same = [row["failures"] for row in alone] == [row["failures"] for row in together]
    few = 3000 if quick else 15_000
    small, large = peak_memory(few), peak_memory(10 * few)
    return [
        row(
            "Two workers against one",
            f"{one / two:.2f} times as fast",
            "at least 1.7",
            f"{count:,} trials in {one:.1f} s and {two:.1f} s; counts {'equal' if same else 'DIFFER'}",
        ),
        row(
            "Time added to decoding",
            f"{100 * (one / decoding - 1):.1f}%",
            "under 10%",
            f"{decoding:.1f} s decoding; {one:.1f} s with start-up, device, channel and scoring",
        ),
        *(
            row(
                f"Peak memory of {who} at ten times the trials",
                f"{after / before:.2f} times",
                "flat",
                f"{before / 1024:.0f} and {after / 1024:.0f} MB for {few:,} and {10 * few:,} trials",
            )
            for who, before, after in zip(("the main process", "a worker"), small, large, strict=True)
        ),
    ]


def scenario(trials: int) -> unerase.Scenario:
    return unerase.Scenario(decoders=DECODERS, ecc="ldpc", channel=CHANNEL, stop={"trials": trials})


def timed(trials: int, workers: int) -> tuple[float, unerase.Results]:
    began = time.perf_counter()
    results = unerase.run(scenario(trials), workers=workers)
    return time.perf_counter() - began, results


def peak_memory(trials: int) -> list[int]:
    """Of a fresh process, and of its worker."""
    return [int(size) for size in launch(["-c", PEAK_MEMORY, str(trials)])[2].split()]


def row(what: str, figure: str, target: str, detail: str) -> dict:
    return {"Measure": what, "Figure": figure, "Target": target, "From": detail}
