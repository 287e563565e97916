"""The engine's records as bytes, and back. Loading builds only the classes declared as `Saved`.

In MessagePack, each array begins with what it is: a list, a tuple, a bytearray, or the name of a
class, whose fields follow in their order. So a class keeps its name, and gains fields only at its
end and with defaults.
"""

import dataclasses
from collections.abc import Callable
from operator import attrgetter
from typing import Any, Final

import msgspec

_LIST: Final = 0
_TUPLE: Final = 1
_BYTEARRAY: Final = 2

encode: Final = msgspec.msgpack.Encoder().encode
_decode: Final = msgspec.msgpack.Decoder().decode
_split: Final = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode
_readers: Final[dict[type, Callable[[object], tuple[object, ...]]]] = {}
_classes: Final[dict[str, Any]] = {}


class Saved:
    """A dataclass that a checkpoint can hold.

    A generated `__init__` is not compiled, so a class that is built for most events has its own.
    """

    __slots__ = ()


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
    if isinstance(value, Saved):
        kind = type(value)
        parts: list[object] = [kind.__name__]
        for part in (_readers.get(kind) or _reader(kind))(value)[1:]:
            parts.append(_plain(part))
        return parts
    if isinstance(value, list):
        return [_LIST, *[_plain(part) for part in value]]
    if isinstance(value, tuple):
        return [_TUPLE, *[_plain(part) for part in value]]
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, bytearray):
        return [_BYTEARRAY, value]
    return value


def _revived(value: object) -> object:
    if isinstance(value, dict):
        return {key: _revived(part) for key, part in value.items()}
    if not isinstance(value, list):
        return value
    kind = value[0]
    parts = [_revived(value[index]) for index in range(1, len(value))]
    if isinstance(kind, str):
        return (_classes.get(kind) or _class(kind))(*parts)
    return parts if kind == _LIST else tuple(parts) if kind == _TUPLE else bytearray(value[1])


def _reader(kind: Any) -> Callable[[object], tuple[object, ...]]:
    # With one name alone, attrgetter would give no tuple.
    names = [field.name for field in dataclasses.fields(kind)]
    reader = _readers[kind] = attrgetter(names[0], *names)
    return reader


def _class(name: str) -> Any:
    # `slots=True` makes a class anew, and its first draft may not have been collected yet.
    _classes.update({kind.__name__: kind for kind in Saved.__subclasses__()})
    return _classes[name]
