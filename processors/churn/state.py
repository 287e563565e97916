"""What is remembered about one player."""

import msgspec


class Pending(msgspec.Struct, gc=False, array_like=True):
    at: int
    absent: float
    traits: bytes
    horizon: int
    returned: bool = False


class ChurnState(msgspec.Struct, gc=False, omit_defaults=True):
    habits: list[float] = []
    seen: int = 0
    played: int = 0
    traits: bytes = b""
    day: int = 0
    watched: Pending | None = None
    pending: list[Pending] = []
