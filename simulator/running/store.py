"""Every trial's outcome, kept as it arrives, under a key for everything that could affect it."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
        ("text_bits", "<u4"),
        ("bad_text_bits", "<u4"),  # wrong or still erased, after decoding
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
        # Given no name, SQLite keeps a temporary file, so memory stays flat.
        self._path = "" if folder is None else folder / FILE_NAME
        with self._blaming_the_file(), ExitStack() as on_failure:
            if folder is not None:
                folder.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(self._path, timeout=0.5, isolation_level=None)
            on_failure.callback(self.close)
            self._db.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;"
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            )
            if (version := self._fetch("PRAGMA user_version")[0]) > FORMAT_VERSION:
                raise InputError(
                    f"{self._path}: format version {version} is newer than this unerase. Upgrade it."
                )
            self._db.executescript(
                f"PRAGMA user_version = {FORMAT_VERSION};"
                "CREATE TABLE IF NOT EXISTS batches"
                " (key, start, count, seconds, records, PRIMARY KEY (key, start));"
                "CREATE TABLE IF NOT EXISTS extras (key, name, content, PRIMARY KEY (key, name));"
            )
            on_failure.pop_all()

    def close(self) -> None:
        self._db.close()

    def add(self, key: str, start: int, outcomes: Outcomes) -> None:
        records = zlib.compress(outcomes.records.tobytes(), 1)
        self._fetch(
            "INSERT INTO batches VALUES (?, ?, ?, ?, ?) ON CONFLICT (key, start) DO UPDATE SET"
            " count = excluded.count, seconds = excluded.seconds, records = excluded.records"
            " WHERE excluded.count > count",
            (key, start, outcomes.records.size, outcomes.seconds, records),
        )

    def outcomes(self, key: str, start: int, end: int) -> Iterator[Outcomes]:
        """The trials from `start` on, up to `end` or the first gap."""
        while start < end:
            row = self._fetch(
                "SELECT start, count, seconds, records FROM batches WHERE key = ? AND start <= ?"
                " AND start + count > ? AND start > ? ORDER BY start DESC LIMIT 1",
                (key, start, start, start - LARGEST_BATCH),
            )
            if row is None:
                return
            first, count, seconds, packed = row
            with self._blaming_the_file():
                records = np.frombuffer(zlib.decompress(packed), RECORD)[start - first : end - first]
            yield Outcomes(records, seconds * records.size / count)
            start += records.size

    def put_extra(self, key: str, name: str, content: Any) -> None:
        """Keep anything else that belongs with a key: bytes, or what JSON can hold."""
        stored = content if isinstance(content, bytes) else json.dumps(content)
        self._fetch("INSERT OR REPLACE INTO extras VALUES (?, ?, ?)", (key, name, stored))

    def extra(self, key: str, name: str) -> Any:
        row = self._fetch("SELECT content FROM extras WHERE key = ? AND name = ?", (key, name))
        return None if row is None else row[0] if isinstance(row[0], bytes) else json.loads(row[0])

    def _fetch(self, statement: str, values: tuple[object, ...] = ()) -> Any:
        with self._blaming_the_file():
            return self._db.execute(statement, values).fetchone()

    @contextmanager
    def _blaming_the_file(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, zlib.error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise InputError(
                    f"{Path(self._path).parent}: another run is using this folder. Wait, or choose another."
                ) from None
            raise InputError(
                f"{self._path}: cannot keep counts here: {error}. Choose another folder."
            ) from None
