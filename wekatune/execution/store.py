"""Every finished task's outcomes, in SQLite."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
import numpy as np

from wekatune.core.documents import check_version
from wekatune.core.errors import InputError, WekatuneError
from wekatune.core.task import ModelFacts, Outcome

VERSION = 1
FILE_NAME = "store.sqlite"
_PATIENCE_SECONDS = 60
_KEYS_A_QUERY = 500
_ROW_OVERHEAD = 256  # SQLite's limit is for a whole row, with its key


class Store:
    """A map from keys to outcomes that survives a crash at any moment, and that processes may share."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explaining_errors():
            self._db = sqlite3.connect(path, timeout=_PATIENCE_SECONDS, check_same_thread=False)
            found = self._db.execute("PRAGMA user_version").fetchone()[0]
            check_version(found, VERSION, path)
            if self._db.execute("SELECT name FROM sqlite_master WHERE tbl_name != 'outcomes'").fetchone():
                raise InputError(f"{path}: a database that wekatune did not write. Name another folder with --out.")
            self._use_write_ahead_log()
            self._db.execute("PRAGMA synchronous = NORMAL")
            if found == 0:
                self._db.executescript(
                    "BEGIN IMMEDIATE;"
                    "CREATE TABLE IF NOT EXISTS outcomes (key BLOB PRIMARY KEY, outcome BLOB NOT NULL);"
                    f"PRAGMA user_version = {VERSION}; COMMIT;"
                )

    def _use_write_ahead_log(self) -> None:
        # SQLite's own timeout does not cover this switch, which two new processes may attempt at once.
        give_up = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                self._db.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if "locked" not in str(error) or time.monotonic() > give_up:
                    raise
                time.sleep(0.05)

    def get(self, key: bytes) -> Outcome | None:
        return self.get_many([key]).get(key)

    def get_many(self, keys: Sequence[bytes]) -> dict[bytes, Outcome]:
        """The outcomes of those keys that it has."""
        with self._explaining_errors():
            return {key: _decode(blob) for key, blob in self._select("key, outcome", keys)}

    def among(self, keys: Sequence[bytes]) -> set[bytes]:
        """Those keys that it has. This reads no outcome, and a model may be large."""
        with self._explaining_errors():
            return {key for (key,) in self._select("key", keys)}

    def _select(self, columns: str, keys: Sequence[bytes]) -> list[tuple[bytes, ...]]:
        rows: list[tuple[bytes, ...]] = []
        for start in range(0, len(keys), _KEYS_A_QUERY):
            some = keys[start : start + _KEYS_A_QUERY]
            placeholders = ", ".join("?" * len(some))
            rows += self._db.execute(f"SELECT {columns} FROM outcomes WHERE key IN ({placeholders})", some)
        return rows

    def put(self, outcomes: Mapping[bytes, Outcome]) -> None:
        """An outcome too large for SQLite is left out, and so is computed again when it is next wanted."""
        room = self._db.getlimit(sqlite3.SQLITE_LIMIT_LENGTH) - _ROW_OVERHEAD
        blobs = {key: _encode(outcome) for key, outcome in outcomes.items()}
        rows = [(key, blob) for key, blob in blobs.items() if len(blob) <= room]
        with self._explaining_errors(), self._db:
            self._db.executemany("INSERT OR REPLACE INTO outcomes VALUES (?, ?)", rows)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, sqlite3.DataError) as error:
            raise WekatuneError(
                f"{self.path}: cannot use the store ({error}). Check that its disk has room and is writable, "
                "then repeat the command; what is saved is unharmed."
            ) from error
        except (sqlite3.DatabaseError, zlib.error, TypeError) as error:
            raise WekatuneError(
                f"{self.path}: the store is damaged ({error}). Move it aside and repeat the command; "
                "saved tables and models are unharmed."
            ) from error


class Marks:
    """A set of texts that later commands should know of too. Without a store, it lasts for this command."""

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._keys: set[bytes] = set()

    def __contains__(self, text: str) -> bool:
        key = self._key(text)
        return key in self._keys or (self._store is not None and self._store.get(key) is not None)

    def add(self, text: str) -> None:
        self._keys.add(self._key(text))
        if self._store:
            self._store.put({self._key(text): Outcome()})

    @staticmethod
    def _key(text: str) -> bytes:
        return f"mark: {text}".encode()


def _encode(outcome: Outcome) -> bytes:
    """A line of JSON, the probabilities, then the model. zlib's checksum exposes damage on reading."""
    head = {
        "shape": outcome.probabilities.shape,
        "fit_seconds": outcome.fit_seconds,
        "predict_seconds": outcome.predict_seconds,
        "facts": msgspec.to_builtins(outcome.facts),
        "refusal": outcome.refusal,
    }
    body = outcome.probabilities.astype("<f8").tobytes() + (outcome.model or b"")
    return zlib.compress(json.dumps(head).encode() + b"\n" + body, level=1)


def _decode(blob: bytes) -> Outcome:
    line, _, body = zlib.decompress(blob).partition(b"\n")
    head = json.loads(line.decode())
    probabilities = np.ndarray(head["shape"], "<f8", body)
    return Outcome(
        probabilities,
        head["fit_seconds"],
        head["predict_seconds"],
        facts=msgspec.convert(head["facts"], ModelFacts),
        model=body[probabilities.nbytes :] or None,
        refusal=head["refusal"],
    )
