"""What those who finished each level have taught about one index."""

import math

import msgspec

from online_models import snapshot
from online_models.log_regression import LogRegression
from online_models.neighbors import Neighbors
from processors.forecasts.recency import make_room
from processors.state import State, encode
from schemas.settings.forecasts import ForecastSettings

Models = tuple[LogRegression, Neighbors]

OUTLIER_EXAMPLES = 10
"""With fewer, nothing can be called an outlier."""


class LevelRecord(msgspec.Struct, gc=False, omit_defaults=True):
    used: int = 0
    count: int = 0
    total: float = 0.0
    logs: int = 0
    log_mean: float = 0.0
    log_squares: float = 0.0
    models: bytes = b""

    def is_outlier(self, value: float, deviations: float) -> bool:
        """Outliers count in the spread too, so that a rebalanced level soon stops being one."""
        if value <= 0:
            return False
        log = math.log(value)
        distance = log - self.log_mean
        outlier = self.logs >= OUTLIER_EXAMPLES and abs(distance) > max(
            deviations * math.sqrt(self.log_squares / (self.logs - 1)), math.log(2)
        )
        self.logs += 1
        self.log_mean += distance / self.logs
        self.log_squares += distance * (log - self.log_mean)
        return outlier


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
