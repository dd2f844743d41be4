"""Every decoder with the default code at 20% erasures on Brown: milliseconds for each KB of text"""

from rates import erasures, run_on
from texts import brown_for_reporting

import unerase

SECTOR_BYTES = {4400: 900, 32768: 6750}


def measure(quick):
    plugins = [entry.plugin for entry in unerase.Registry.discover().entries.values()]
    names = [plugin.name for plugin in plugins if plugin.kind == "decoder"]
    rows = {name: {"decoder": f"`{name}`"} for name in names}
    for bits, size in SECTOR_BYTES.items():
        trials = (20_000 if quick else 400_000) // size
        ecc = {"name": "ldpc", "bits": bits}
        for row in run_on(brown_for_reporting(), trials, channel=erasures(20), decoders=names, ecc=ecc):
            name = row["decoder"]
            rows[name]["decoder"] += "*" * (row["boundaries"] and bits == 4400)
            rows[name][f"{bits:,}-bit codewords"] = f"{1e6 * row['seconds'] / trials / size:.2f}"
    return [*rows.values(), {"note": "\\* is given word boundaries. `none` recovers nothing here."}]
