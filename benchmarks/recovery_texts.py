"""Other looks and other kinds of text: sectors recovered, %. The code alone recovers none at these levels"""

import io

from rates import erasures, percent, recovered, run_on
from texts import brown_for_reporting, hard_wrapped, typographic, unlike_texts

import unerase

FILE_BYTES = 60_000


def as_a_file(text, peb):
    """`decode` also learns from the sectors that it has verified."""
    image, worn = io.BytesIO(), io.BytesIO()
    unerase.encode(io.BytesIO(text), image)
    unerase.damage(io.BytesIO(image.getvalue()), worn, erasures(peb))
    outcome = unerase.decode(io.BytesIO(worn.getvalue()), io.BytesIO())
    return percent(outcome.verified, outcome.verified + outcome.unverified + outcome.failed)


def measure(quick):
    brown, model = brown_for_reporting(), unerase.Model.default()
    looks = {
        "Brown": brown,
        "Brown, wrapped and indented, CRLF": hard_wrapped(brown),
        "Brown, typographic": typographic(brown),
    }
    rows = []
    for title, text in (looks | unlike_texts()).items():
        trials, start = 500 if title in looks else 200, text[: 4000 if quick else FILE_BYTES]
        at_20, at_30 = run_on(text, 6 if quick else trials, channel=erasures([20, 30]), decoders=["ngram"])
        passages = [text[at : at + 900] for at in range(0, len(text), len(text) // 200)]
        size, cost = sum(map(len, passages)), sum(map(model.cost, passages))
        stored = model.huffman.lengths(b"".join(passages)).sum()
        rows.append(
            {
                "text": title,
                "bits a byte: model / Huffman": f"{cost / size:.2f} / {stored / size:.2f}",
                "PEB 20": recovered(at_20),
                "PEB 30": recovered(at_30),
                f"PEB 30, `decode` of its first {FILE_BYTES // 1000} KB": as_a_file(start, 30),
            }
        )
    return rows
