"""Replay's checkpoint, kept in the store that it writes."""

import base64
import itertools

import msgspec

from processors.engine import Engine
from schemas.errors import PlaypulseError
from schemas.settings import Analysis
from schemas.table import Row
from sinks.store import Store
from streams.content import Content
from streams.live.failures import Failure

FORMAT = 1
RECORDS_PER_INSERT = 20_000
MAX_PAGES = 16


class Unfinished(msgspec.Struct):
    """A run that has begun. Its rows may be stored past its checkpoint, so only it can go on."""

    identity: str
    """A digest of its logs, their order and its settings."""
    logs: list[str]
    began: int
    position: int = 0
    rejected: dict[str, int] = {}
    """How many records so far, by the key of their log."""
    failures: list[Failure] = []
    """What made the engine raise, and is to be left out. An offset is a position in the run."""


class Progress(msgspec.Struct):
    format: int = FORMAT
    generation: int = 0
    """State records of a later generation are left from a checkpoint that never completed."""
    finished: list[Content] = []
    unfinished: Unfinished | None = None


class _StateRecord(Row):
    key: str
    generation: int
    value: bytes


class Checkpoint:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.progress = msgspec.json.decode(store.notes().get("replay") or "{}", type=Progress)
        if self.progress.format > FORMAT:
            raise PlaypulseError(f"{store.name} was replayed by a newer release: upgrade playpulse")

    def restore(self, settings: Analysis) -> Engine:
        """The engine as it was saved, or a new one with these settings."""
        store, saved = self._store, {"generation": self.progress.generation}
        if store.query(
            "SELECT 1 FROM replay_state WHERE generation > %(generation)s LIMIT 1", saved
        ).rows:
            store.execute("DELETE FROM replay_state WHERE generation > %(generation)s", saved)
        if not self.progress.generation:
            return Engine(settings)
        ((count,),) = store.query("SELECT count() FROM replay_state").rows
        pages = min(count // RECORDS_PER_INSERT + 1, MAX_PAGES)
        records: dict[str, bytes] = {}
        for page in range(pages):
            newest = store.query(
                "SELECT key, argMax(value, generation) AS newest FROM replay_state "
                "WHERE modulo(cityHash64(key), %(pages)s) = %(page)s "
                "GROUP BY key HAVING newest != ''",
                {"pages": pages, "page": page},
            )
            records |= {key: base64.b64decode(value) for key, value in newest.rows}
        return Engine.restore(records)

    def save(self, engine: Engine) -> None:
        """Save what changed, with the progress. The engine's rows must be stored already."""
        self.progress.generation += 1
        changes = (
            _StateRecord(key, self.progress.generation, value or b"")
            for key, value in engine.take_changes().items()
        )
        while batch := list(itertools.islice(changes, RECORDS_PER_INSERT)):
            self._store.insert_into("replay_state", _StateRecord, batch)
        self.commit()

    def commit(self) -> None:
        self._store.note("replay", msgspec.json.encode(self.progress).decode())

    def prune(self) -> None:
        """Drop superseded state records, if they are many or may name an erased player."""
        store, wait = self._store, "SETTINGS mutations_sync = 1"
        ((wasteful,),) = store.query("SELECT count() > 2 * uniq(key) FROM replay_state").rows
        if wasteful or store.query("SELECT 1 FROM erasures LIMIT 1").rows:
            store.execute(
                "ALTER TABLE replay_state DELETE WHERE (key, generation) NOT IN "
                f"(SELECT key, max(generation) FROM replay_state GROUP BY key) {wait}"
            )
            store.execute(f"ALTER TABLE replay_state DELETE WHERE value = '' {wait}")
