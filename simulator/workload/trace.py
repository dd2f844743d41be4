"""A trace file, streamed into compressed chunks that can travel to workers with no shared disk."""

import gzip
import hashlib
import itertools
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from unerase.simulator.device.settings import Device
from unerase.simulator.workload.formats import BadLine, Format, format_of
from unerase.simulator.workload.requests import (
    CHUNK,
    LARGEST_REQUEST,
    MOST_REQUESTS,
    REQUEST,
    Chunk,
    pack,
    unpack,
)
from unerase.simulator.workload.settings import Workload
from unerase.text.comments import is_comment
from unerase.text.errors import InputError, reading

_LONGEST_LINE = 4096
_HIGHEST_OFFSET = 2**62


class Trace:
    """The requests up to the first bad line, at about ten bytes each. Times count from the first request."""

    def __init__(self, path: Path, most: int) -> None:
        self.path, self.size = str(path), 0
        self.fault = ""
        """What is wrong with the line after the last request, if anything."""
        self.several_disks = False
        self._packed: list[bytes] = []
        requests = itertools.islice(self._requests(path), most + (most == MOST_REQUESTS))
        while rows := list(itertools.islice(requests, CHUNK)):
            self._packed.append(pack(np.array(rows, REQUEST)))
            self.size += len(rows)
            self.duration_us = rows[-1][0]
        if self.size > MOST_REQUESTS:
            raise InputError(
                f"{path}: the limit is {MOST_REQUESTS:,} requests. Set `workload.requests` lower."
            )
        if not self.size:
            raise InputError(self.fault or f"{path}: this trace has no requests. Check the path.")

    def digest(self) -> str:
        digest = hashlib.sha256(self.fault.encode(errors="replace"))
        for packed in self._packed:
            digest.update(packed)
        return digest.hexdigest()[:16]

    def replay(self, workload: Workload, device: Device) -> Iterator[Chunk]:
        """Raises InputError only once every request before the fault has been given."""
        capacity = device.capacity_bytes
        for start, packed in zip(range(0, workload.most_requests, CHUNK), self._packed, strict=False):
            chunk = unpack(packed, REQUEST)[: workload.most_requests - start].copy()
            if workload.wrap:
                chunk["offset"] %= capacity
            past = np.flatnonzero(chunk["size"] + (0 if workload.wrap else chunk["offset"]) > capacity)
            if past.size:
                yield chunk[: past[0]]
                _, _, offset, size, line = chunk[past[0]].tolist()
                raise InputError(
                    f"{self.path}, line {line}: {size:,} bytes at address {offset:,} go past the end of the "
                    f"device, which holds {capacity:,}. Raise `device.blocks_per_die`"
                    + ("." if workload.wrap else ", or set `workload.wrap = true`.")
                )
            yield chunk
        if self.fault and self.size < workload.most_requests:
            raise InputError(self.fault)

    def _requests(self, path: Path) -> Iterator[tuple[float, int, int, int, int]]:
        form: Format | None = None
        number, first_ns, last_ns, first_disk = 0, None, 0, ""
        try:
            for number, line in _lines(path):
                if line is None:
                    raise BadLine("it is very long, or not text; save the trace as UTF-8, one request a line")
                if form is None:
                    form = format_of(line)
                    if re.match(form.header, line):
                        continue
                if (parsed := form.parse(line)) is None:
                    continue
                time_ns, disk, operation, offset, size = parsed
                if first_ns is None:
                    first_ns, first_disk = time_ns, disk
                if time_ns < last_ns:
                    raise BadLine("its time is earlier than the one before; sort the trace by time")
                if not 0 < size <= LARGEST_REQUEST or offset > _HIGHEST_OFFSET:
                    raise BadLine(
                        f"{size:,} bytes at {offset:,} cannot be asked for; sizes go from 1 byte to 1 GiB"
                    )
                last_ns = time_ns
                self.several_disks |= disk != first_disk
                yield (time_ns - first_ns) / 1000, operation, offset, size, number
        except BadLine as problem:
            self.fault = f"{path}, line {number}: {problem}." + (
                f" Lines should be {form.layout}." if form else ""
            )
        except (EOFError, zlib.error) as problem:
            self.fault = f"{path}, after line {number}: {problem}. Fetch or compress the file again."


def _lines(path: Path) -> Iterator[tuple[int, str | None]]:
    """Numbered, in lower case, and without blank lines and comments. None for what cannot be a line."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    # A stray byte should stop the trace at its own line, if it matters there, and not a buffer earlier.
    with reading(path), opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
            tidy = line.strip().lower()
            if len(line) == _LONGEST_LINE or "\0" in line:
                yield number, None
            elif tidy.strip(",;") and not is_comment(tidy):
                yield number, tidy
