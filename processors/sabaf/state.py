"""What is remembered about a player's strings."""

from dataclasses import dataclass, field

from mypy_extensions import mypyc_attr

from processors.saving import Saved
from schemas.tables.sabaf import Verdict


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Judgement(Saved):
    band: str
    verdict: Verdict
    margin: float
    baseline_margin: float


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Case(Saved):
    """One finished level."""

    player: str
    level: int
    at: int
    letters: bytes
    judgement: Judgement | None = None
    left: bool = False


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class SabafState(Saved):
    letters: bytearray = field(default_factory=bytearray)
    """The last tasks at their current level."""
    case: Case | None = None
    """Their newest finished level, until its outcome is known."""
    margin: float | None = None
    """Positive if their newest finished level looks like a leaver's."""
