"""State as bytes, and back. Loading builds only the classes that the state's declaration names.

A value is MessagePack in which each array begins with a tag: a list, a tuple, a bytearray, or one
of the declared records, whose fields follow. The checkpoint holds a `Layout` that names those
records and fields, so neither a class's name nor the order of its fields is part of the format.
"""

import dataclasses
from collections.abc import Callable
from operator import attrgetter
from typing import Any, Final

import msgspec

from online_models import snapshot

_LIST: Final = 0
_TUPLE: Final = 1
_BYTEARRAY: Final = 2
FIRST_RECORD: Final = 3

Layout = dict[str, list[str]]
"""Each record's fields, by the record's declared name, in the order of their tags."""
Upgrade = Callable[[int, str, dict[str, Any]], None]
"""Is given the version that saved a record, its name and its fields, and mends the fields."""

pack: Final = msgspec.msgpack.Encoder().encode
unpack: Final = msgspec.msgpack.Decoder().decode


class Codec:
    """For numbers and text, which need no tags."""

    def encode(self, value: object) -> bytes:
        return pack(value)

    def decode(self, packed: bytes) -> Any:
        return unpack(packed)


class ModelCodec(Codec):
    """What a model has learnt. Its parameters come from `build`, so the settings decide them."""

    def __init__(self, build: Callable[[], object]) -> None:
        self._build = build

    def encode(self, value: object) -> bytes:
        return pack(snapshot.dump(value))

    def decode(self, packed: bytes) -> Any:
        return snapshot.load(unpack(packed), into=self._build())


class RecordCodec(Codec):
    """For dataclasses, and the containers in them.

    >>> codec = RecordCodec({})
    >>> codec.decode(codec.encode({("a", None): [1.5, (2, bytearray(b"x"))]}))
    {('a', None): [1.5, (2, bytearray(b'x'))]}
    """

    def __init__(self, records: dict[str, Any]) -> None:
        self.layout: Layout = {}
        self._records = records
        self._builders: list[Any] = list(records.values())
        self._readers: dict[type, tuple[int, Callable[[object], tuple[object, ...]]]] = {}
        for tag, (name, kind) in enumerate(records.items(), FIRST_RECORD):
            names = self.layout[name] = [field.name for field in dataclasses.fields(kind)]
            # The first name is repeated to keep a place for the tag.
            self._readers[kind] = tag, attrgetter(names[0], *names)

    def encode(self, value: object) -> bytes:
        return pack(self._plain(value))

    def decode(self, packed: bytes) -> Any:
        return _revived(unpack(packed), self._builders)

    def converter(
        self, saved: Layout, version: int, upgrade: Upgrade | None
    ) -> Callable[[bytes], bytes]:
        """Rewrites values of another layout. A new field takes its default, and a gone one goes."""

        def builder(name: str, fields: list[str]) -> Callable[..., object]:
            def build(*values: object) -> object:
                named: dict[str, Any] = dict(zip(fields, values, strict=True))
                if upgrade is not None:
                    upgrade(version, name, named)
                known = self.layout[name]
                return self._records[name](**{key: named[key] for key in known if key in named})

            return build

        builders: list[Any] = [builder(name, fields) for name, fields in saved.items()]
        return lambda packed: self.encode(_revived(unpack(packed), builders))

    def _plain(self, value: object) -> object:
        if isinstance(value, dict):
            for part in value.values():
                if not _is_scalar(part):
                    return {key: self._plain(part) for key, part in value.items()}
            return value
        if isinstance(value, list):
            return self._tagged(_LIST, [None, *value])
        if isinstance(value, tuple):
            return self._tagged(_TUPLE, [None, *value])
        if (reader := self._readers.get(type(value))) is not None:
            return self._tagged(reader[0], list(reader[1](value)))
        if isinstance(value, bytearray):
            return [_BYTEARRAY, value]
        if _is_scalar(value):
            return value
        raise TypeError(f"{type(value).__name__} is not among the state's declared records")

    def _tagged(self, tag: int, parts: list[object]) -> list[object]:
        parts[0] = tag
        for index, part in enumerate(parts):
            if not _is_scalar(part):
                parts[index] = self._plain(part)
        return parts


def _is_scalar(value: object) -> bool:
    # Asking whether something is a float takes longest.
    return value is None or isinstance(value, (int, str, bytes, float))


def _revived(value: object, builders: list[Any]) -> object:
    if isinstance(value, dict):
        for key, part in value.items():
            if isinstance(part, (list, dict)):
                value[key] = _revived(part, builders)
        return value
    if not isinstance(value, list):
        return value
    tag: int = value.pop(0)
    for index, part in enumerate(value):
        if isinstance(part, (list, dict)):
            value[index] = _revived(part, builders)
    if tag >= FIRST_RECORD:
        return builders[tag - FIRST_RECORD](*value)
    if tag == _LIST:
        return value
    return tuple(value) if tag == _TUPLE else bytearray(value[0])
