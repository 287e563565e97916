"""The store: the same tables and queries, in a folder or on a server."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from schemas.errors import PlaypulseError, SettingsError
from schemas.table import TABLES, Row
from sinks.blocks import Blocks, Rows
from sinks.connection import Connection, Result
from sinks.ddl import data_table
from sinks.erasure import erase
from sinks.location import is_server
from sinks.migrations import migrate
from sinks.native import Block

_CREATE_NOTES = """
CREATE TABLE IF NOT EXISTS store_notes (name String, value String, version UInt64)
ENGINE = ReplacingMergeTree(version) ORDER BY name
"""


class _Note(Row):
    name: str
    value: str
    version: int


def open_store(location: str, *, create: bool = True) -> "Store":
    """Open a folder or a clickhouse:// URL, and bring its tables up to date."""
    connection: Connection
    if is_server(location):
        from sinks.server import Server

        connection = Server.open(location, create=create)
    elif "://" in location or not location:
        raise SettingsError("the store must be a folder, or a clickhouse:// or clickhouses:// URL")
    else:
        from sinks.embedded import Embedded

        connection = Embedded.open(Path(location).expanduser(), create=create)
    store = Store(connection)
    try:
        if not store.query("EXISTS TABLE store_notes").rows[0][0]:
            if not create:
                raise PlaypulseError(f"{store.name} holds no playpulse tables")
            store.execute(_CREATE_NOTES)
        migrate(store)
    except BaseException:
        store.close()
        raise
    return store


class Store:
    """Blocking, and for one thread at a time; `another` gives a further thread its own."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.name = connection.name

    def query(self, sql: str, params: Mapping[str, Any] | None = None) -> Result:
        """With `params`, each `%(name)s` becomes that value, quoted, and `%%` a percent sign."""
        return self._connection.select(_bind(sql, params))

    def execute(self, sql: str, params: Mapping[str, Any] | None = None) -> None:
        self._connection.execute(_bind(sql, params))

    def insert(self, rows: Rows) -> None:
        """Store rows, then carry out any erasures among them. A repeat changes nothing."""
        self.insert_all([Blocks(rows)])

    def insert_all(self, gathered: Sequence[Blocks]) -> None:
        """The same for rows that are encoded already, with one insert for each table."""
        for kind in dict.fromkeys(kind for blocks in gathered for kind in blocks.by_kind):
            encoded = [each.by_kind[kind].encode() for each in gathered if kind in each.by_kind]
            self.insert_block(data_table(TABLES[kind]), b"".join(encoded))
        if erasures := [erasure for blocks in gathered for erasure in blocks.erasures]:
            erase(self, erasures)

    def insert_into(self, table: str, kind: type[Row], rows: Sequence[Row]) -> None:
        block = Block(kind)
        block.extend(rows)
        self.insert_block(table, block.encode())

    def insert_block(self, table: str, block: bytes) -> None:
        self._connection.insert(table, block)

    def read_only(self, max_seconds: int = 0) -> Self:
        """From now on refuse writes, and queries that run longer than this, unless it is 0."""
        self._connection.configure({"max_execution_time": max_seconds, "readonly": 2})
        return self

    def notes(self) -> dict[str, str]:
        """What the store records about itself."""
        return dict(map(tuple, self.query("SELECT name, value FROM store_notes FINAL").rows))

    def note(self, name: str, value: str) -> None:
        ((version,),) = self.query("SELECT max(version) + 1 FROM store_notes").rows
        self.insert_into("store_notes", _Note, [_Note(name, value, version)])

    def claim(self, writer: str, *, replace: bool = False) -> None:
        """Become the store's one writer: row versions from two sources can't be compared."""
        if replace:
            self._empty()
        if not self.notes().get("writer"):
            self.note("writer", writer)
        if (holder := self.notes()["writer"]) != writer:
            raise PlaypulseError(
                f"the store {self.name} is written by {holder}, so {writer} cannot add to it: "
                "use another store, or --replace to empty this one"
            )

    def another(self) -> "Store":
        return Store(self._connection.another())

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _empty(self) -> None:
        # If this is cut short, no writer can go on from what is left.
        self.note("writer", "an unfinished --replace")
        for table in (*map(data_table, TABLES.values()), "replay_state"):
            self.execute(f"TRUNCATE TABLE {table}")
        self.note("replay", "")
        self.note("writer", "")


def _bind(sql: str, params: Mapping[str, Any] | None) -> str:
    if not params:
        return sql
    if all(type(value) is int for value in params.values()):
        return sql % params
    # The driver is slow to import, and a replay into a folder can do without it.
    from clickhouse_driver.util.escape import escape_params

    escaped: dict[str, Any] = escape_params(params, None)
    return sql % escaped
