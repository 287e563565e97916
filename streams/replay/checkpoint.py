"""Replay's checkpoint, kept in the store that it writes."""

import base64
from collections.abc import Iterable, Mapping

import msgspec

from processors.engine import PEOPLE, Engine
from schemas.erasure import Erasure, PersonErasure
from schemas.errors import PlaypulseError
from schemas.settings import Analysis
from schemas.table import Row
from sinks.background import INSERT_BYTES
from sinks.location import is_server
from sinks.mutations import mutate
from sinks.old_parts import remove_old_parts
from sinks.store import Store
from streams.content import Content
from streams.partition.failures import Failure
from streams.upgrade.replay import old_identity, upgrade_replay

FORMAT = 2
RECORDS_PER_INSERT = 20_000
MAX_PAGES = 16

_HIDDEN = "SELECT 1 FROM replay_state WHERE NOT _row_exists LIMIT 1 SETTINGS apply_deleted_mask = 0"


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
    over_limit: dict[str, int] = {}
    """How many records passed a limit, by the setting."""
    log_clock: int = 0
    """How far the earlier runs had come."""
    far_behind: bool = False
    """Whether a server's clock has been far behind that."""


class Rebuild(msgspec.Struct):
    """The people stage is to be made anew, before anything else."""

    failures: list[Failure] = []


class Progress(msgspec.Struct):
    format: int = FORMAT
    generation: int = 0
    """State records of a later generation are left from a checkpoint that never completed."""
    finished: list[Content] = []
    unfinished: Unfinished | None = None
    rebuild: Rebuild | None = None
    erasures: list[Erasure] = []
    person_erasures: list[PersonErasure] = []
    """Both are orders that the saved engine has given, and the store has yet to carry out."""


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
        store = self._store
        mutate(store, "replay_state", "DELETE", f"generation > {self.progress.generation}")
        if self.progress.format < FORMAT:
            return self._upgrade(settings)
        return Engine.restore(self.records()) if self.progress.generation else Engine(settings)

    def _upgrade(self, settings: Analysis) -> Engine:
        old = self.records()
        engine, changes = upgrade_replay(self._store, old, settings)
        if run := self.progress.unfinished:
            run.identity = old_identity(run.identity, run.position, old)
        self.progress.format = FORMAT
        self._write(changes)
        return engine

    def records(self) -> dict[str, bytes]:
        store = self._store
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
        return records

    def save(
        self,
        engine: Engine,
        others: Iterable[Mapping[str, bytes | None]] = (),
        *,
        new_people: bool = False,
    ) -> None:
        """Save what changed in the engine and in other partitions, with the progress.

        Their rows must be stored already.
        """
        former = f"SELECT DISTINCT key FROM replay_state WHERE startsWith(key, '{PEOPLE}')"
        removed = {key: None for (key,) in self._store.query(former).rows} if new_people else {}
        changes = removed | engine.take_changes()
        for more in others:
            changes |= more
        self._write(changes)

    def _write(self, records: Mapping[str, bytes | None]) -> None:
        self.progress.generation += 1
        batch: list[_StateRecord] = []
        size = 0
        for number, (key, value) in enumerate(records.items(), 1):
            batch.append(_StateRecord(key, self.progress.generation, value or b""))
            size += len(value or b"")
            if len(batch) == RECORDS_PER_INSERT or size >= INSERT_BYTES or number == len(records):
                self._store.insert_into("replay_state", _StateRecord, batch)
                batch, size = [], 0
        self.commit()

    def commit(self) -> None:
        self._store.note("replay", msgspec.json.encode(self.progress).decode())

    def prune(self) -> None:
        """Drop superseded state records, if they are many or may name an erased player.

        A folder's replaced parts go too, since nothing cleans it up once it is closed.
        """
        store = self._store
        erased = bool(store.query("SELECT 1 FROM erasures LIMIT 1").rows)
        if erased or store.query("SELECT count() > 2 * uniq(key) FROM replay_state").rows[0][0]:
            # A delete that fails is tried again later, when there may be unfinished generations.
            saved = f"generation <= {self.progress.generation}"
            newest = f"SELECT key, max(generation) FROM replay_state WHERE {saved} GROUP BY key"
            mutate(
                store, "replay_state", "DELETE", f"{saved} AND (key, generation) NOT IN ({newest})"
            )
            mutate(store, "replay_state", "DELETE", f"{saved} AND value = ''")
        if erased:
            # Release 0.1.0 only hid the records of an unfinished generation.
            if store.query(_HIDDEN).rows:
                store.execute(
                    "ALTER TABLE replay_state APPLY DELETED MASK SETTINGS mutations_sync = 2"
                )
            # An earlier note names the player whose timer failed, if one did.
            ((last,),) = store.query(
                "SELECT max(version) FROM store_notes WHERE name = 'replay'"
            ).rows
            mutate(store, "store_notes", "DELETE", f"name = 'replay' AND version < {last}")
        if erased or not is_server(store.name):
            remove_old_parts(store)
