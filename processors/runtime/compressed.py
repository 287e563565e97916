"""A whole state as a few kilobytes, for a server that is not in use."""

from typing import Any

from cramjam import lz4

from processors.runtime.checkpoint import Changes, records
from processors.runtime.codec import pack, unpack
from processors.runtime.scalar_store import Change
from processors.runtime.state import State


class Compressed:
    def __init__(self, state: State) -> None:
        """The state itself must not be used again."""
        values, checkpointed = state.export()
        self._values = _compress(values)
        self._checkpointed = _compress(checkpointed) if checkpointed else b""

    def load(self) -> State:
        return State(_expand(self._values), _expand(self._checkpointed))

    def take_changes(self, owner: str) -> Changes | None:
        checkpointed, self._checkpointed = self._checkpointed, b""
        return _changes(owner, self._values, checkpointed) if checkpointed else None


def _changes(owner: str, packed: bytes, checkpointed: bytes) -> Changes:
    values = _expand(packed)
    for name, before in _expand(checkpointed).items():
        after = values.get(name, {})
        changes: list[Change] = [(key, old, after.get(key)) for key, old in before.items()]
        yield from records(owner, name, iter(changes))


def _compress(value: object) -> bytes:
    return bytes(lz4.compress_block(pack(value)))


def _expand(compressed: bytes) -> dict[str, dict[str, Any]]:
    return dict(unpack(bytes(lz4.decompress_block(compressed)))) if compressed else {}
