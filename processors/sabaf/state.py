"""What is remembered about a player's strings."""

import msgspec

from schemas.tables.sabaf import Verdict


class Judgement(msgspec.Struct, gc=False, frozen=True):
    band: str
    verdict: Verdict
    margin: float
    baseline_margin: float


class Case(msgspec.Struct, gc=False, frozen=True, omit_defaults=True):
    """One finished level."""

    player: str
    level: int
    at: int
    letters: bytes
    judgement: Judgement | None = None
    left: bool = False


class SabafState(msgspec.Struct, gc=False, omit_defaults=True):
    letters: bytearray = msgspec.field(default_factory=bytearray)
    """The last tasks at their current level."""
    case: Case | None = None
    """Their newest finished level, until its outcome is known."""
    margin: float | None = None
    """Positive if their newest finished level looks like a leaver's."""
