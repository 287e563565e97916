"""All that is remembered about one character. Each processor has its own fields."""

from dataclasses import dataclass, field
from typing import cast

from mypy_extensions import mypyc_attr

from processors.anomalies.state import AnomalyState
from processors.churn.state import ChurnState
from processors.enjoyment.state import EnjoymentState
from processors.flow.state import FlowState
from processors.forecasts.state import ForecastState
from processors.groups.state import GroupingState
from processors.levels.stay import Stay
from processors.mentoring.state import MentoringState
from processors.sabaf.state import SabafState
from processors.saving import Folded, Saved
from processors.sessions.session import Session


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Play(Saved):
    """The larger part, which nothing needs while they are away."""

    stay: Stay | None = None
    grouping: GroupingState | None = None
    flow: FlowState | None = None
    enjoyment: EnjoymentState | None = None
    sabaf: SabafState | None = None
    forecast: ForecastState | None = None
    anomaly: AnomalyState | None = None


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Player(Saved):
    id: str
    version: int = 0

    heard_at: int = 0
    id_marks: str = ""
    id_digests: bytearray = field(default_factory=bytearray)

    described_at: int = 0
    account: str | None = None
    name: str | None = None
    class_: str | None = None
    guild: str | None = None
    created: int | None = None
    tags: dict[str, str] = field(default_factory=dict)
    """Replaced, never changed in place: rows, sessions and levels share it."""
    purchases: int = 0
    spend: float = 0.0
    unconverted_spend: dict[str, float] | None = None

    first_seen: int | None = None
    last_seen: int | None = None
    """The end of their newest activity."""
    previous_seen: int | None = None
    """What `last_seen` was before the activity in hand."""
    sessions: int = 0
    played: int = 0
    session: Session | None = None
    snapshot_at: int = 0
    xp_total: float | None = None

    level: int | None = None
    folded_play: Folded = field(default_factory=lambda: Folded(Play(), b""))
    mentoring: MentoringState | None = None
    """Not folded, so that an erasure finds the partners' names."""
    flow_state: str | None = None

    churn: ChurnState | None = None
    risk: float | None = None
    risk_at: int | None = None
    reasons: tuple[str, ...] = ()
    active_elsewhere: tuple[str, ...] = ()

    error_at: int = 0
    failure_streak: int = 0
    treated_until: int = 0
    """Until then an experiment may be changing what they do, so churn learns nothing from it."""

    @property
    def play(self) -> Play:
        return cast(Play, self.folded_play.unfold())
