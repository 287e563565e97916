"""A player's newest session."""

from dataclasses import dataclass, field

from mypy_extensions import mypyc_attr

from processors.saving import Saved


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Session(Saved):
    start: int
    end: int
    closes_at: int = 0
    open: bool = False
    tasks: int = 0
    xp: float = 0.0
    successes: int = 0
    failures: int = 0
    counts: dict[str, float] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    version: int = 0
