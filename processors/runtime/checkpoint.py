"""A stage's state as named records, and back.

| Name | Value |
|---|---|
| `format` | The number of this format, as digits |
| `settings` | The analysis settings, as JSON |
| `layouts` | JSON: for each piece of state, its version and its `codec.Layout` |
| `[owner, state, key]` | The first bytes of a value. The owner is a server, or empty |
| `[owner, state, key, n]` | Its further chunks, from 1 |

The values of the state `archive` are pages of other values, as `archive.py` describes. Each is one
record, however long.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Final

import msgspec

from processors.runtime.archive import PAGES, compress, expand
from processors.runtime.codec import Layout
from processors.runtime.scalar_store import Change
from processors.runtime.state import Declared, State
from schemas.errors import PlaypulseError
from schemas.settings import Analysis

STATE_FORMAT: Final = 2
CHUNK_BYTES: Final = 2048
"""A large value is cut into chunks, and a checkpoint holds only those that differ."""

Changes = Iterator[tuple[str, bytes | None]]
"""Each record's name with its new value, or None for a removal."""

_json: Final = msgspec.json.Encoder().encode
_decode_name: Final = msgspec.json.Decoder(list[str | int]).decode
_decode_layouts: Final = msgspec.json.Decoder(dict[str, tuple[int, Layout]]).decode
_check_whole: Final = msgspec.msgpack.Decoder(msgspec.Raw).decode


class NewerState(PlaypulseError):
    def __init__(self, what: str) -> None:
        super().__init__(f"the checkpoint has {what}, from a newer release: upgrade playpulse")


def header(settings: Analysis, declared: Sequence[Declared[Any]]) -> list[tuple[str, bytes | None]]:
    layouts = {each.name: (each.version, each.codec.layout) for each in declared}
    values = str(STATE_FORMAT).encode(), _json(settings), _json(layouts)
    return [("format", values[0]), ("settings", values[1]), ("layouts", values[2])]


def take_changes(owner: str, state: State) -> list[Changes]:
    return [records(owner, name, changes) for name, changes in state.take_changes()]


def records(owner: str, state: str, changes: Iterator[Change]) -> Changes:
    for key, before, after in changes:
        if state == PAGES:
            # Any change alters all of a compressed page, so chunks would save nothing.
            yield _json([owner, state, key]).decode(), after
            continue
        old, new = before or b"", after or b""
        for start in range(0, max(len(old), len(new)), CHUNK_BYTES):
            if (chunk := new[start : start + CHUNK_BYTES]) != old[start : start + CHUNK_BYTES]:
                name: list[str | int] = [owner, state, key]
                if start:
                    name.append(start // CHUNK_BYTES)
                yield _json(name).decode(), chunk or None


class Restored:
    """Raises LookupError, TypeError or ValueError if the records are damaged."""

    def __init__(self, saved: Mapping[str, bytes], declared: Sequence[Declared[Any]]) -> None:
        if (version := int(saved["format"])) > STATE_FORMAT:
            raise NewerState(f"format {version}")
        if version != STATE_FORMAT:
            raise ValueError(f"format {version} must be migrated first")
        self.settings = msgspec.json.decode(saved["settings"], type=Analysis)
        self.converted: list[tuple[str, bytes | None]] = []
        """Records that had another layout. The next checkpoint writes them with the new one."""
        values = _values(saved)
        layouts = _decode_layouts(saved["layouts"])
        known = {each.name: each for each in declared}
        names = {name for pieces in values.values() for name in pieces}
        if PAGES in names:
            names |= {name for name in layouts if name in known and known[name].archived}
        for name in sorted(names):
            saved_version, layout = layouts[name]
            piece = known.get(name)
            if piece is None or saved_version > piece.version:
                raise NewerState(f"version {saved_version} of the state {name}")
            same_layout = list(layout.items()) == list(piece.codec.layout.items())
            if layout and (saved_version < piece.version or not same_layout):
                self._convert(values, piece, layout, saved_version)
        self.states = {owner: State(values[owner]) for owner in sorted(values)}

    def _convert(
        self,
        values: dict[str, dict[str, dict[str, bytes]]],
        piece: Declared[Any],
        layout: Layout,
        version: int,
    ) -> None:
        convert = piece.codec.converter(layout, version, piece.upgrade)

        def convert_page(packed: bytes) -> bytes:
            page = expand(packed)
            page[piece.name] = {key: convert(old) for key, old in page.get(piece.name, {}).items()}
            return compress(page)

        for owner, pieces in values.items():
            self._rewrite(owner, piece.name, pieces.get(piece.name, {}), convert)
            if piece.archived:
                self._rewrite(owner, PAGES, pieces.get(PAGES, {}), convert_page)

    def _rewrite(
        self, owner: str, name: str, by_key: dict[str, bytes], convert: Callable[[bytes], bytes]
    ) -> None:
        changes: list[Change] = [(key, old, convert(old)) for key, old in by_key.items()]
        by_key.update({key: new or b"" for key, _, new in changes})
        self.converted += records(owner, name, iter(changes))


def _values(saved: Mapping[str, bytes]) -> dict[str, dict[str, dict[str, bytes]]]:
    """The whole values, by owner, state and key."""
    values: dict[str, dict[str, dict[str, bytes]]] = {}
    # A player's id is the key of several records, which can share one copy of it.
    keys: dict[str, str] = {}
    for name, value in saved.items():
        if name.startswith("[") and len(parts := _decode_name(name)) == 3:
            chunks = [value]
            while len(chunks[-1]) == CHUNK_BYTES:
                chunks.append(saved.get(_json([*parts, len(chunks)]).decode(), b""))
            _check_whole(whole := b"".join(chunks))
            owner, state, key = str(parts[0]), str(parts[1]), str(parts[2])
            values.setdefault(owner, {}).setdefault(state, {})[keys.setdefault(key, key)] = whole
    return values
