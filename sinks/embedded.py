"""ClickHouse inside this process, by chDB."""

import fcntl
import os
import sys
from pathlib import Path
from typing import IO, Any

import chdb
import msgspec

from schemas.errors import PlaypulseError
from sinks.connection import SESSION_SETTINGS, Result, StoreError
from sinks.location import LOCK_FILE

DATABASE = "playpulse"

_OUTPUT_SETTINGS: dict[str, int | str] = {
    "date_time_output_format": "iso",
    "output_format_json_quote_64bit_integers": 0,
    "output_format_json_named_tuples_as_objects": 0,
    "output_format_json_validate_utf8": 1,
}


class _Answer(msgspec.Struct):
    meta: list[dict[str, str]]
    data: list[list[Any]]


class Embedded:
    def __init__(self, folder: Path, lock: IO[str] | None = None) -> None:
        self.name = str(folder)
        self._folder = folder
        self._lock = lock
        try:
            self._chdb = chdb.connect(str(folder.resolve()))
        except RuntimeError as error:
            raise PlaypulseError(f"cannot open the store {folder}: {error}") from None
        self.execute(f"CREATE DATABASE IF NOT EXISTS {DATABASE}")
        self.execute(f"USE {DATABASE}")
        self.configure(SESSION_SETTINGS | _OUTPUT_SETTINGS)

    @classmethod
    def open(cls, folder: Path, *, create: bool) -> "Embedded":
        if "?" in str(folder.resolve()):
            raise PlaypulseError(f"chDB cannot open a folder with a ? in its path: {folder}")
        try:
            if not (folder / LOCK_FILE).exists():
                if not create:
                    raise PlaypulseError(
                        f"there is no store at {folder}: name one with --store, "
                        "or make one with `playpulse replay`"
                    )
                folder.mkdir(parents=True, exist_ok=True)
                if any(entry.name != LOCK_FILE for entry in folder.iterdir()):
                    raise PlaypulseError(f"{folder} holds other files: give --store a new folder")
            return cls(folder, _lock(folder))
        except OSError as error:
            raise PlaypulseError(f"cannot open the store {folder}: {error.strerror}") from None

    def execute(self, statement: str) -> None:
        self._run(statement)

    def insert(self, table: str, block: bytes) -> None:
        try:
            with self._chdb.send_insert(f"INSERT INTO {table}", "Native") as inserting:
                inserting.append(block)
                inserting.finish()
        except RuntimeError as error:
            raise StoreError(str(error.__cause__ or error)) from None

    def select(self, query: str) -> Result:
        output = self._run(query)
        if not output:
            return Result([], [])
        try:
            answer = msgspec.json.decode(output, type=_Answer)
        except msgspec.DecodeError:
            raise StoreError("give one statement, without a FORMAT clause") from None
        return Result([column["name"] for column in answer.meta], answer.data)

    def configure(self, settings: dict[str, int | str]) -> None:
        self.execute("SET " + ", ".join(f"{name} = {value!r}" for name, value in settings.items()))

    def another(self) -> "Embedded":
        return Embedded(self._folder)

    def close(self) -> None:
        self._chdb.close()
        if self._lock is not None:
            self._lock.close()

    def _run(self, sql: str) -> bytes:
        try:
            output: bytes = self._chdb.query(sql, "JSONCompact").bytes()
        except RuntimeError as error:
            raise StoreError(str(error)) from None
        return output


def _lock(folder: Path) -> IO[str]:
    """chDB has a lock too, but its refusal doesn't say who holds the folder."""
    lock = (folder / LOCK_FILE).open("a+")
    lock.seek(0)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        with lock:
            raise PlaypulseError(
                f"the store {folder} is locked by {lock.read() or 'another process'}. An embedded "
                "store serves one process: stop that one, or use a ClickHouse server"
            ) from None
    lock.truncate()
    lock.write(f"`playpulse {''.join(sys.argv[1:2])}` (process {os.getpid()})")
    lock.flush()
    return lock
