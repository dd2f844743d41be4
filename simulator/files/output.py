"""Writing recovered sectors out, and saying exactly which parts are guesses or missing."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from unerase.simulator.files.image import Header
from unerase.simulator.files.repairing import Repaired
from unerase.simulator.recovery.layering import Status
from unerase.text.bits import notation

_WORDS_QUOTED = 12


@dataclass
class Decoded:
    """How decoding went."""

    verified: int = 0
    unverified: int = 0
    failed: int = 0
    exact: bool = False
    """Every sector is verified, and the output has the checksum of the file that was encoded."""

    def summary(self) -> str:
        counts = f"{self.verified} sectors verified, {self.unverified} guessed, {self.failed} failed."
        if self.exact:
            return f"{counts} The output is exactly the file that was encoded."
        if self.unverified or self.failed:
            return counts
        return (
            f"{counts} But the output is not the file that was encoded: sectors are missing, repeated or out "
            "of order. If their order is lost, use --shuffled."
        )


def write_output(
    header: Header,
    sectors: Iterable[tuple[int, Repaired]],
    output: IO[bytes],
    report: IO[str] | None,
    say: Callable[[str], None],
) -> Decoded:
    """`sectors` gives each with its place in the image, counted from 0."""
    decoded, digest, offset = Decoded(), hashlib.sha256(), 0
    for index, sector in sectors:
        output.write(sector.text)
        digest.update(sector.text)
        status = sector.status.name.lower()
        setattr(decoded, status, getattr(decoded, status) + 1)
        if sector.status != Status.VERIFIED:
            say(_warning(index, offset, sector))
        if report is not None:
            report.write(json.dumps(_entry(header, index, offset, sector)) + "\n")
        offset += len(sector.text)
    decoded.exact = digest.hexdigest() == header.sha256 and not decoded.unverified + decoded.failed
    return decoded


def _warning(index: int, offset: int, sector: Repaired) -> str:
    end = offset + len(sector.text)
    span = f"output bytes {offset} to {end - 1}"
    if sector.status == Status.FAILED:
        start = f"{span} are unchecked, and the rest of it" if sector.text else "all of it"
        return f"sector {index}: failed; {start} is missing, before output byte {end}"
    words = [
        repr(sector.text[slice(*word)].decode(errors="replace")) for word in sector.doubtful[:_WORDS_QUOTED]
    ]
    more = f" and {len(sector.doubtful) - len(words)} more" if len(sector.doubtful) > len(words) else ""
    return f"sector {index}: unverified; {span} are a guess" + (
        f"; doubtful: {', '.join(words)}{more}" if words else ""
    )


def _entry(header: Header, index: int, offset: int, sector: Repaired) -> dict[str, Any]:
    if sector.status == Status.VERIFIED:
        bits = header.code.encode(sector.payload)
    else:
        bits = np.concatenate([sector.payload, sector.read[sector.payload.size :]])
    return {
        "sector": index,
        "status": sector.status.name.lower(),
        "stage": sector.stage.name.lower(),
        "bytes": [offset, offset + len(sector.text)],
        "doubtful": [[offset + start, offset + end] for start, end in sector.doubtful],
        "bits": notation(bits),
    }
