"""What is remembered about a player's recent tasks, and about everyone's at a level."""

import msgspec


class FlowState(msgspec.Struct, gc=False, omit_defaults=True):
    # The tasks since they were last judged.
    tasks: int = 0
    gaps: int = 0
    gap_sum: float = 0.0
    gap_squares: float = 0.0
    successes: int = 0
    failures: int = 0

    # All tasks before those, the older ones counting less.
    gaps_seen: int = 0
    gap_weight: float = 0.0
    gap: float = 0.0
    outcomes_seen: int = 0
    outcome_weight: float = 0.0
    failure_rate: float = 0.0
    peer_failure_rate: float = 0.0

    gap_strain: float | None = None
    """How far their gap is from the peers': 1 is the limit of anxiety, -1 that of boredom."""
    failure_strain: float | None = None
    """The same for their failure rate."""
    changed_at: int = 0


class Peers(msgspec.Struct, gc=False, omit_defaults=True):
    gaps: float = 0.0
    gap_sum: float = 0.0
    gap_squares: float = 0.0
    outcomes: float = 0.0
    failures: float = 0.0

    @property
    def gap_and_deviation(self) -> tuple[float, float]:
        mean = self.gap_sum / self.gaps
        variance = self.gap_squares / self.gaps - mean * mean
        # What is left of equal gaps is rounding error.
        return mean, variance**0.5 if variance > 1e-10 * mean * mean else 0.0
