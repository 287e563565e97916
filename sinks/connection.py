"""What the embedded ClickHouse and a server have in common."""

import re
from typing import Any, NamedTuple, Protocol

from schemas.errors import PlaypulseError

SESSION_SETTINGS: dict[str, int | str] = {
    "precise_float_parsing": 1,
    "max_partitions_per_insert_block": 0,
    "async_insert": 0,
    "session_timezone": "UTC",
    "do_not_merge_across_partitions_select_final": 1,
}


class Result(NamedTuple):
    """Values are as in JSON, whichever store gave them. Times are RFC 3339 text in UTC."""

    columns: list[str]
    rows: list[list[Any]]

    def dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


class StoreUnreachable(PlaypulseError):
    """The server did not answer. The same call may work later."""


class StoreError(PlaypulseError):
    """ClickHouse refused a statement."""

    def __init__(self, message: str) -> None:
        cause = re.sub(
            r"^(Code: \d+\.\s*)?DB::Exception: |\.? Stack trace:.*", "", message, flags=re.S
        )
        super().__init__(f"ClickHouse: {cause.strip()[:600]}")


class Connection(Protocol):
    """Blocking, and for one thread at a time."""

    name: str
    """How messages refer to the store. It holds no password."""

    def execute(self, statement: str) -> None: ...

    def insert(self, table: str, block: bytes) -> None:
        """Store a block in the Native format."""

    def select(self, query: str) -> Result: ...

    def configure(self, settings: dict[str, int | str]) -> None:
        """Apply these ClickHouse settings to all later statements."""

    def another(self) -> "Connection":
        """A second connection to the same store. Close it before this one."""

    def close(self) -> None: ...
