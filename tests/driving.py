"""Driving an engine from a list of events, without a store."""

from datetime import datetime, timedelta

import msgspec
import orjson

from processors.engine import Engine
from schemas.erasure import Erasure
from schemas.errors import Rejected
from schemas.event_parser import parse_event
from schemas.settings.load import load_settings
from schemas.table import TABLES

START = datetime.fromisoformat("2026-03-01T20:00:00Z")


def at(minutes=0, **more):
    """Epoch milliseconds, this long after START: `at(90)`, `at(days=2)`."""
    return round((START + timedelta(minutes=minutes, **more)).timestamp() * 1000)


class Run:
    """An engine, with its tables as the store would show them: the newest row of each key."""

    def __init__(self, *assignments):
        self.engine = Engine(load_settings(assignments=assignments).analysis())
        self.messages = []
        self.rejects = []
        self.erasures = []
        self.saved = {}
        self._tables = {}

    def feed(self, events, received=None):
        """Events as dicts or JSON lines. Each arrives at `received`, else at its own time."""
        for fields in events:
            try:
                event = parse_event(fields if isinstance(fields, bytes) else orjson.dumps(fields))
                self.engine.process(event, received or event.ts)
            except Rejected as why:
                self.rejects.append(why)
        return self

    def flush(self):
        self.messages += self.engine.take_messages()
        taken = self.engine.take_rows()
        self.erasures += taken.pop(Erasure, [])
        for kind, rows in taken.items():
            table = TABLES[kind]
            stored = self._tables.setdefault(table.name, {})
            names = kind.__struct_encode_fields__
            for row in rows:
                fields = dict(zip(names, msgspec.structs.astuple(row), strict=False))
                key = tuple(fields[column] for column in table.key)
                if key not in stored or stored[key]["version"] <= fields["version"]:
                    stored[key] = fields
        return self

    def restart(self):
        """Checkpoint, and go on with an engine restored from the checkpoint."""
        self.flush()
        merged = self.saved | self.engine.take_changes()
        self.saved = {key: value for key, value in merged.items() if value is not None}
        self.engine = Engine.restore(self.saved)
        return self

    def processor(self, kind):
        """The world's processor of this class, found by its hooks."""
        world = self.engine.worlds["main"]
        hooks = [*world.erasing, *(timer.fire for timer in world.timers.per_player)]
        return next(hook.__self__ for hook in hooks if isinstance(hook.__self__, kind))

    def player(self, name):
        return self.engine.worlds["main"].players.need(name)

    def rows(self, table, **where):
        stored = self.flush()._tables.get(table, {})
        found = (stored[key] for key in sorted(stored))
        return [row for row in found if where.items() <= row.items()]

    def row(self, table, **where):
        (row,) = self.rows(table, **where)
        return row

    def tables(self):
        return {name: self.rows(name) for name in sorted(self.flush()._tables)}
