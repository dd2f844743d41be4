"""Every trial's outcome, kept as it arrives, under a key for everything that could affect it."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unerase.text.errors import InputError

FORMAT_VERSION = 1
FILE_NAME = "counts.sqlite"
LARGEST_BATCH = 1024

RECORD = np.dtype(
    [
        ("status", "u1"),
        ("stage", "u1"),
        ("wrong", "?"),
        ("text_bits", "<u2"),
        ("bad_text_bits", "<u2"),  # wrong or still erased, after decoding
        ("erased_share", "<f4"),  # of the stored bits, in the last read
        ("flipped_share", "<f4"),
        ("latency_us", "<f4"),
    ]
)


class Outcomes(NamedTuple):
    """Consecutive trials of one decoder at one point."""

    records: NDArray[Any]
    seconds: float


class Store:
    """An SQLite file, so a killed run loses only unfinished batches. It also locks its folder."""

    def __init__(self, folder: Path | None) -> None:
        path = ":memory:" if folder is None else folder / FILE_NAME
        try:
            if folder is not None:
                folder.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=0.5, isolation_level=None)
            self._db.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "BEGIN EXCLUSIVE; COMMIT;"
            )
            if (version := self._db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
                raise InputError(f"{path}: format version {version} is newer than this unerase. Upgrade it.")
            self._db.executescript(
                f"PRAGMA user_version = {FORMAT_VERSION};"
                "CREATE TABLE IF NOT EXISTS batches (key, start, count, seconds, records, PRIMARY KEY (key, start));"
                "CREATE TABLE IF NOT EXISTS extras (key, name, content, PRIMARY KEY (key, name));"
            )
        except (sqlite3.Error, OSError) as error:
            if "locked" in str(error):
                raise InputError(
                    f"{folder}: another run is using this folder. Wait, or choose another."
                ) from None
            raise InputError(f"{path}: cannot keep counts here: {error}. Choose another folder.") from None

    def close(self) -> None:
        self._db.close()

    def add(self, key: str, start: int, outcomes: Outcomes) -> None:
        records = zlib.compress(outcomes.records.tobytes(), 1)
        self._db.execute(
            "INSERT INTO batches VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = excluded.count,"
            " seconds = excluded.seconds, records = excluded.records WHERE excluded.count > count",
            (key, start, outcomes.records.size, outcomes.seconds, records),
        )

    def outcomes(self, key: str, start: int, end: int) -> Iterator[Outcomes]:
        """The trials from `start` on, up to `end` or the first gap."""
        while start < end:
            row = self._db.execute(
                "SELECT start, count, seconds, records FROM batches"
                " WHERE key = ? AND start <= ? AND start + count > ? AND start > ? ORDER BY start DESC LIMIT 1",
                (key, start, start, start - LARGEST_BATCH),
            ).fetchone()
            if row is None:
                return
            first, count, seconds, packed = row
            records = np.frombuffer(zlib.decompress(packed), RECORD)[start - first : end - first]
            yield Outcomes(records, seconds * records.size / count)
            start += records.size

    def put_extra(self, key: str, name: str, content: Any) -> None:
        """Keep anything else that belongs with a key: bytes, or what JSON can hold."""
        stored = content if isinstance(content, bytes) else json.dumps(content)
        self._db.execute("INSERT OR REPLACE INTO extras VALUES (?, ?, ?)", (key, name, stored))

    def extra(self, key: str, name: str) -> Any:
        row = self._db.execute(
            "SELECT content FROM extras WHERE key = ? AND name = ?", (key, name)
        ).fetchone()
        return None if row is None else row[0] if isinstance(row[0], bytes) else json.loads(row[0])
