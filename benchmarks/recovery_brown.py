"""Sectors of Brown recovered exactly, with the default model and code and no word boundaries"""

from rates import erasures, milliseconds, recovered, run_on
from texts import brown_for_reporting

# Damage, trials, and the target for `ngram`.
ERASED = [(5, 2000, ""), (6.5, 2000, ""), (20, 2000, "99"), (28, 2000, "99"), (30, 2000, "95"), (35, 500, "")]
ERASED += [(39, 500, "50"), (44, 1000, "50"), (48, 500, "")]
FLIPPED = [(0.3, 500, ""), (3, 500, "95"), (5, 500, "50")]


def measure(quick):
    points = [(f"{peb}% erased", erasures(peb), *rest) for peb, *rest in ERASED]
    points += [(f"{rate}% flipped", {"name": "flip", "flip_percent": rate}, *rest) for rate, *rest in FLIPPED]
    rows, limit = [], None
    for title, channel, trials, target in points:
        results = run_on(brown_for_reporting(), 10 if quick else trials, channel=channel)
        alone, ngram = results.rows
        limit = results.limit or limit
        rows.append(
            {
                "damage": title,
                "sectors": ngram["trials"],
                "code alone, %": recovered(alone),
                "with `ngram`, %": recovered(ngram),
                "target": target,
                "ms a sector": milliseconds(ngram),
            }
        )
    bits = f"H = {limit['model_bits_per_byte']:.2f}, L = {limit['huffman_bits_per_byte']:.2f}"
    return [
        *rows,
        {"damage": f"{limit['peb']:.0f}% erased", "with `ngram`, %": f"the limit 1 - R·H/L ({bits})"},
    ]
