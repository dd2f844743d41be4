"""Commands from start to exit, warm, on small and large inputs"""

import os
import tempfile
from pathlib import Path

from processes import launch
from texts import brown_for_reporting

WARMING = [
    (words, "out", "") for words in ("train page --out first.model", "run demo --out first", "check ngram")
]
SCENARIOS = ["timing", "every-decoder", "real-text", "lifetime", "pcm", "busy", "refresh"]


def timed(words, output, **environment):
    """Seconds, and the peak memory of the largest process in MB."""
    with output.open("wb") as stdout:
        command = ["-m", "unerase", *words.split()]
        return launch(command, stdout, cwd=output.parent, env=os.environ | environment)[:2]


def measure(quick):
    brown = brown_for_reporting()
    large = 200_000 if quick else 10_000_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, size in {"page": 3000, "1MB": large // 10, "10MB": large}.items():
            (folder / file).write_bytes((brown + brown[::-1])[:size] if file == "10MB" else brown[:size])
        (folder / "long").write_bytes((brown * 2)[:large])
        steps = [
            ("--help", "out", "0.3"),
            ("list", "out", ""),
            ("encode page", "page.image", ""),
            ("damage page.image --peb 25", "page.worn", ""),
            ("decode page.worn", "out", "1.5"),
            ("encode 1MB", "1MB.image", ""),
            ("damage 1MB.image --peb 25", "1MB.worn", ""),
            ("decode 1MB.worn", "out", ""),
            ("encode long", "10MB.image", ""),
            ("damage 10MB.image --peb 25", "10MB.worn", ""),
            ("decode 10MB.image", "out", ""),
            ("decode 10MB.worn", "out", ""),
            ("train 1MB --out 1MB.model", "out", ""),
            ("train 10MB --out 10MB.model", "out", "60"),
            ("run demo --out warm", "out", "20"),
            ("report warm", "out", ""),
            ("check ngram", "out", ""),
            *((f"run {name}", "out", "") for name in ([] if quick else SCENARIOS)),
        ]
        # The first pass compiles.
        for words, output, _ in [*steps[:8], *WARMING]:
            timed(words, folder / output)
        results = [(words, *timed(words, folder / output), target) for words, output, target in steps]
        if not quick:
            cold = timed("run demo --out cold", folder / "out", NUMBA_CACHE_DIR=str(folder / "cache"))
            results.append(("run demo (first run: compiles)", *cold, "90"))
    return [
        {
            "`unerase`": words.replace("encode long", "encode 10MB"),
            "seconds": f"{seconds:.2f}",
            "target": target,
            "peak MB": f"{memory:.0f}",
        }
        for words, seconds, memory, target in results
    ]
