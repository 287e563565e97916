"""The engine's records as bytes, and back. Loading builds only the classes declared as `Saved`.

In MessagePack, each array begins with what it is: a list, a tuple, a bytearray, a folded value, or
the name of a class, whose fields follow in their order. So a class keeps its name, and gains fields
only at its end and with defaults.
"""

import dataclasses
from collections.abc import Callable
from operator import attrgetter
from typing import Any, Final, cast

import msgspec
from cramjam import lz4
from mypy_extensions import mypyc_attr

_LIST: Final = 0
_TUPLE: Final = 1
_BYTEARRAY: Final = 2
_FOLDED: Final = 3

Reader = tuple[str, Callable[[object], tuple[object, ...]]]

encode: Final = msgspec.msgpack.Encoder().encode
_decode: Final = msgspec.msgpack.Decoder().decode
_split: Final = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode
_readers: Final[dict[type, Reader]] = {}
_classes: Final[dict[str, Any]] = {}


@mypyc_attr(acyclic=True)
class Saved:
    """A dataclass that a checkpoint can hold.

    Each is marked acyclic, or the garbage collector would walk millions of them in one pause.
    A generated `__init__` is not compiled, so a class that is built for most events has its own.
    """

    __slots__ = ()


@mypyc_attr(acyclic=True)
class Folded:
    """A record that stays packed and compressed, when its owner is unpacked, until it is needed."""

    def __init__(self, value: Saved | None, compressed: bytes) -> None:
        self.value = value
        self._compressed = compressed

    def unfold(self) -> Saved:
        value = self.value
        if value is None:
            value = self.value = cast(Saved, unpack(bytes(lz4.decompress_block(self._compressed))))
            self._compressed = b""
        return value

    def compressed(self) -> bytes:
        return self._compressed or bytes(lz4.compress_block(pack(self.value)))


def pack(value: object) -> bytes:
    """
    >>> unpack(pack({("a", None): [1.5, (2, bytearray(b"x"))]}))
    {('a', None): [1.5, (2, bytearray(b'x'))]}
    """
    return encode(_plain(value))


def unpack(packed: bytes) -> Any:
    """Raises ValueError, KeyError or TypeError if these are not bytes that `pack` gave."""
    return _revived(_decode(packed))


def check(packed: bytes, kind: type) -> None:
    """Raise ValueError unless this is one whole record of that class. It is not unpacked."""
    if [bytes(part) for part in _split(packed)[:1]] != [encode(kind.__name__)]:
        raise ValueError(f"a record is no {kind.__name__}")


def _plain(value: object) -> object:
    if value is None or isinstance(value, (float, int, str, bytes)):
        return value
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list):
        return _plain_parts(_LIST, [None, *value])
    if isinstance(value, tuple):
        return _plain_parts(_TUPLE, [None, *value])
    if isinstance(value, bytearray):
        return [_BYTEARRAY, value]
    if isinstance(value, Folded):
        return [_FOLDED, value.compressed()]
    kind = type(value)
    name, read = _readers.get(kind) or _reader(kind)
    return _plain_parts(name, list(read(value)))


def _plain_parts(kind: object, parts: list[object]) -> list[object]:
    """In place. The first part only keeps a place for the kind."""
    parts[0] = kind
    for index in range(1, len(parts)):
        parts[index] = _plain(parts[index])
    return parts


def _revived(value: object) -> object:
    if isinstance(value, dict):
        return {key: _revived(part) for key, part in value.items()}
    if not isinstance(value, list):
        return value
    kind = value.pop(0)
    for index in range(len(value)):
        part = value[index]
        if isinstance(part, (list, dict)):
            value[index] = _revived(part)
    if isinstance(kind, str):
        return (_classes.get(kind) or _class(kind))(*value)
    if kind == _LIST:
        return value
    if kind == _TUPLE:
        return tuple(value)
    return bytearray(value[0]) if kind == _BYTEARRAY else Folded(None, value[0])


def _reader(kind: Any) -> Reader:
    names = [field.name for field in dataclasses.fields(kind)]
    reader = _readers[kind] = kind.__name__, attrgetter(names[0], *names)
    return reader


def _class(name: str) -> Any:
    # `slots=True` makes a class anew, and its first draft may not have been collected yet.
    _classes.update({kind.__name__: kind for kind in Saved.__subclasses__()})
    return _classes[name]
