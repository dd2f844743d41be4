"""Every channel's softest read, in nanoseconds a bit, beside NumPy drawing one random number a bit"""

import timeit

import numpy as np

import unerase
from unerase.text.bits import frozen

SIZES = {"a sector": 4400, "an 8 KiB page": 70_400, "ten such pages": 704_000}
OPTIONS = {"flip": {"flip_percent": 3}, "mlc": {"reads_per_boundary": 7}, "pcm": {"life_writes": 12_000}}


def measure(quick):
    registry, rng = unerase.Registry.discover(), np.random.default_rng(1)
    readers = {"NumPy": lambda bits: rng.random(bits.size)}
    for entry in registry.entries.values():
        if entry.plugin.kind == "channel":
            name = entry.plugin.name
            usual = {"peb": 30} if "peb" in entry.plugin.model_fields else entry.plugin.check_with
            channel = entry.plugin(**OPTIONS.get(name, usual))
            worn = unerase.Exposure(1, 2, 10_000, 8760, level=len(channel.sensing_steps()) - 1)
            readers[f"`{name}`"] = lambda bits, channel=channel, worn=worn: channel.read(bits, worn)

    def nanoseconds(read, size):
        bits = frozen(rng.integers(2, size=size, dtype=np.uint8))
        return (
            f"{min(timeit.repeat(lambda: read(bits), number=1, repeat=3 if quick else 30)) / size * 1e9:.2g}"
        )

    return [
        {"channel": name, **{title: nanoseconds(read, size) for title, size in SIZES.items()}}
        for name, read in readers.items()
    ]
