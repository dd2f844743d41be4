"""Putting shuffled 900-byte fragments of Brown back in order"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from multiprocessing import get_context

import numpy as np
from papers_words import brown, share

from unerase import Model
from unerase.simulator.reassembly import reassemble

FRAGMENT_BYTES = 900


def attempt(text: bytes) -> tuple[np.ndarray, np.ndarray, float, float]:
    """Whether each link is right, its confidence, the seconds taken, and the process's peak in MB."""
    places = np.random.default_rng(1).permutation(len(text) // FRAGMENT_BYTES)
    began = time.process_time()
    order = reassemble([text[place * FRAGMENT_BYTES :][:FRAGMENT_BYTES] for place in places], Model.default())
    right = [places[link.fragment] == places[before.fragment] + 1 for before, link in pairwise(order)]
    seconds, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return np.array(right), np.array([link.confidence for link in order[1:]]), seconds, peak


def measure(quick: bool) -> list[dict]:
    rows, text = [], brown()
    for count, runs, target in [(100, 60, "92% right"), (2000, 3, "60 s, 1000 MB")][: 1 if quick else 2]:
        size = count * FRAGMENT_BYTES
        starts = np.linspace(0, len(text) - size, 3 if quick else runs).astype(int)
        # A process of its own, so that the peak is that of reassembly and the model alone.
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            right, confidence, seconds, peak = zip(
                *pool.map(attempt, [text[start : start + size] for start in starts]), strict=True
            )
        rows.append(
            {
                "Fragments": count,
                "Runs": len(starts),
                "Right successors, %": share(right),
                "Worst run, %": round(100 * min(links.mean() for links in right), 1),
                "Right among links of confidence 0.9 or more, %": share(
                    right, [of >= 0.9 for of in confidence]
                ),
                "Seconds a run (median)": round(float(np.median(seconds)), 1),
                "Peak MB": round(max(peak)),
                "Target": target,
            }
        )
    return rows
