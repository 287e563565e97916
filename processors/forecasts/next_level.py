"""The XP that a level takes, and the play time that a player still needs for it."""

from dataclasses import dataclass, field
from typing import Final

from mypy_extensions import mypyc_attr

from online_models.log_regression import NEGLIGIBLE
from processors.forecasts.recency import make_room, outward
from processors.forecasts.state import ForecastState
from processors.levels.processor import Levels
from processors.levels.stay import Stay
from processors.player import Player
from processors.saving import Saved
from processors.sessions.processor import Sessions
from processors.sessions.session import Session
from processors.world import World
from schemas.tables.forecasts import NextLevelRow, XpSource

FINISHERS_KEPT: Final = 31


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Earnings(Saved):
    used: int = 0
    xp: list[float] = field(default_factory=list)
    """What a level's newest finishers earned in it."""
    median: float = 0.0


class NextLevels:
    """A requirement is looked up on entry and at each session, so a row depends on one player."""

    def __init__(self, world: World, sessions: Sessions, levels: Levels) -> None:
        self._world = world
        self._table = world.settings.forecasts.required_xp
        self._top = max(self._table, default=None)
        self._earnings = world.state.keyed("forecasts/earnings", Earnings)
        levels.stepped.append(self._on_step)
        sessions.opened.append(self._on_session)
        world.provisional_play.append(self._emit_if_changed)

    def _on_step(self, player: Player, left: Stay | None, _: Stay) -> None:
        if left is not None and left.complete and left.xp > 0:
            key = str(left.level)
            if (earnings := self._earnings.items.get(key)) is None:
                make_room(self._earnings, self._world.settings.forecasts.max_levels)
            earlier = earnings.xp[1 - FINISHERS_KEPT :] if earnings else []
            xp = [*earlier, left.xp]
            ordered = sorted(xp)
            median = (ordered[len(xp) // 2] + ordered[(len(xp) - 1) // 2]) / 2
            self._earnings.put(key, Earnings(player.version, xp, median))
        self._look_up(player)

    def _on_session(self, player: Player, _: Session) -> None:
        self._look_up(player)

    def _look_up(self, player: Player) -> None:
        if (state := player.play.forecast) is not None:
            state.xp_required, state.xp_source = self._required(state)

    def _required(self, state: ForecastState) -> tuple[float | None, XpSource | None]:
        level, earned = state.level, self._earnings.items
        if level in self._table:
            return self._table[level], "table"
        if earnings := earned.get(str(level)):
            return earnings.median, "median"
        # Past the end of the table, a level that nobody has finished is taken for the cap.
        if self._top is not None and level > self._top:
            return None, None
        for near in outward(level):
            if earnings := earned.get(str(near)):
                return earnings.median, "nearby_level"
        return (state.last_xp, "own_last_level") if state.last_xp > 0 else (None, None)

    def _emit_if_changed(self, player: Player) -> None:
        stay, state = player.play.stay, player.play.forecast
        if stay is None or state is None or state.level != stay.level:
            return
        if not stay.earns_xp or stay.version <= self._world.flushed_step:
            return
        track = state.tracks.get("efficiency")
        forecast = track.forecast if track else None
        efficiency = forecast.best if forecast else stay.efficiency
        left = None if state.xp_required is None else max(state.xp_required - stay.xp, 0.0)
        # An estimate that they have passed was wrong for them, and this may be the level cap.
        if left == 0 and state.xp_source != "table":
            left = None
        self._world.emit(
            NextLevelRow(
                server=self._world.server,
                player=player.id,
                level=stay.level,
                xp=stay.xp,
                xp_required=state.xp_required,
                xp_source=state.xp_source,
                efficiency=efficiency,
                seconds=_seconds(left, efficiency),
                seconds_low=_seconds(left, forecast.high) if forecast else None,
                seconds_high=_seconds(left, forecast.low) if forecast else None,
                entered=stay.entered,
                version=stay.version,
            )
        )


def _seconds(xp: float | None, per_minute: float | None) -> float | None:
    if xp is None or per_minute is None or not per_minute > NEGLIGIBLE:
        return None
    return 60 * xp / per_minute
