"""An event as it is sent, with its times in any spelling."""

from datetime import datetime
from typing import Annotated, Any, cast, get_args

import msgspec
from msgspec import Meta, inspect

from schemas.event import SET_BY_ENGINE, TIME_FIELDS, Event
from schemas.fields import bare, declared_fields

WireTime = Annotated[datetime, Meta(tz=True)] | int | Annotated[float, Meta(ge=-1e20, le=1e20)]


def _as_sent(field: msgspec.structs.FieldInfo) -> tuple[str, Any, Any]:
    kind = field.type
    if field.name in TIME_FIELDS:
        kind = Annotated[WireTime if field.required else WireTime | None, get_args(kind)[-1]]
    elif field.name in SET_BY_ENGINE:
        kind = Any
    return field.name, kind, msgspec.field(default=field.default, name=field.encode_name)


# A subclass that takes times in any spelling. Normalising it in place saves a copy per event.
WireEvent = cast(
    type[Event],
    msgspec.defstruct(
        "WireEvent", [_as_sent(field) for field in msgspec.structs.fields(Event)], bases=(Event,)
    ),
)


class _Timed(msgspec.Struct, gc=False):
    ts: WireTime


decode_event = msgspec.json.Decoder(WireEvent).decode
decode_time = msgspec.json.Decoder(_Timed).decode


def _takes(kind: inspect.Type, wanted: type[inspect.Type]) -> bool:
    kind = bare(kind)
    options = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
    return any(isinstance(bare(option), wanted) for option in options)


TEXT_FIELDS = frozenset(f.name for f in declared_fields(Event) if _takes(f.type, inspect.StrType))
WHOLE_FIELDS = frozenset(f.name for f in declared_fields(Event) if _takes(f.type, inspect.IntType))
