"""A player's newest session."""

import msgspec


class Session(msgspec.Struct, gc=False, omit_defaults=True):
    start: int
    end: int
    closes_at: int = 0
    open: bool = False
    tasks: int = 0
    xp: float = 0.0
    successes: int = 0
    failures: int = 0
    counts: dict[str, float] = {}
    tags: dict[str, str] = {}
    version: int = 0
