"""What those who finished each level have taught about one index."""

import math

import msgspec

from online_models import snapshot
from online_models.log_regression import LogRegression
from online_models.neighbors import Neighbors
from processors.forecasts.level_record import LevelRecord
from processors.forecasts.recency import make_room
from processors.saving import encode
from processors.state import State
from schemas.settings.forecasts import ForecastSettings

Models = tuple[LogRegression, Neighbors]


class Finishers:
    """A record for each level. Its models are unpacked on use, and packed again by `save`."""

    def __init__(self, state: State, name: str, settings: ForecastSettings) -> None:
        self._records = state.keyed(name, LevelRecord)
        self._settings = settings
        self._unpacked: dict[str, Models] = {}
        self._changed: set[str] = set()

    def key(self, level: int, class_: str | None) -> str:
        return f"{level}/{class_ or ''}" if self._settings.per_class else str(level)

    def mean(self, key: str, examples: int) -> float:
        record = self._records.items.get(key)
        return record.total / record.count if record and record.count >= examples else math.nan

    def is_freak(self, key: str, value: float) -> bool:
        record = self._records.items.get(key)
        return record is not None and record.is_freak(value)

    def record(self, key: str, step: int) -> LevelRecord:
        """The level's record, which the caller may change."""
        record = self._records.items.get(key)
        if record is None:
            for gone, _ in make_room(self._records, self._settings.max_levels):
                self._unpacked.pop(gone, None)
                self._changed.discard(gone)
            record = LevelRecord()
        record.used = step
        self._records.put(key, record)
        return record

    def models(self, key: str, *, to_change: bool = False) -> Models:
        models = self._unpacked.get(key)
        if models is None:
            regression, neighbors = models = self._unpacked[key] = LogRegression(), Neighbors()
            if (record := self._records.items.get(key)) and record.models:
                snapshot.load(msgspec.msgpack.decode(record.models), into=models)
            regression.examples_per_term = self._settings.min_examples
            neighbors.k, neighbors.size = self._settings.neighbors, self._settings.pool
        if to_change:
            self._changed.add(key)
        return models

    def forget(self, owner: bytes) -> None:
        self.save()
        for key, record in self._records.items.items():
            if owner in record.models:
                self.models(key, to_change=True)[1].forget(owner)

    def save(self) -> None:
        for key in sorted(self._changed):
            self._records.items[key].models = encode(snapshot.dump(self._unpacked[key]))
            self._records.touch(key)
        self._changed.clear()
        self._unpacked.clear()
