"""Forecasts each level as a player enters it, and scores the forecast as they leave."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isinf, isnan
from typing import Final

from mypy_extensions import mypyc_attr

from processors.forecasts.forecaster import CANDIDATES, LAST_LEVEL, METHODS, Forecaster
from processors.forecasts.next_level import NextLevels
from processors.forecasts.state import Forecast, ForecastState, Track
from processors.levels.processor import Levels
from processors.levels.stay import Stay
from processors.player import Player
from processors.saving import Saved
from processors.sessions.processor import Sessions
from processors.sessions.session import Session
from processors.world import World
from schemas.tables.forecasts import ForecastRow, Metric, SlumpRow
from schemas.tables.models import ModelRow

METRICS: Final[tuple[Metric, ...]] = ("efficiency", "success")


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Reported(Saved):
    day: int = 0


class Forecasts:
    def __init__(self, world: World, sessions: Sessions, levels: Levels) -> None:
        self.slumped: list[Callable[[Player, str], None]] = []
        """A player has fallen well below their interval, for the reason given in plain words."""
        self._world = world
        self._settings = settings = world.settings.forecasts
        self._combat_kinds = levels.combat_kinds
        self._forecasters = {name: Forecaster(world.state, settings, name) for name in METRICS}
        self._reported = world.state.single("forecasts/reported", Reported)
        world.saving += [each.finishers.save for each in self._forecasters.values()]
        world.erasing.append(self.forget)
        # Forecasts that were made before the analysis was switched off stay as they are.
        if settings.enabled:
            levels.stepped.append(self._on_step)
            sessions.closed.append(self._on_session_end)
            world.provisional_play.append(self._emit_if_new)
            NextLevels(world, sessions, levels)

    def forget(self, player: str) -> None:
        for forecaster in self._forecasters.values():
            forecaster.forget(player)

    def _on_step(self, player: Player, left: Stay | None, stay: Stay) -> None:
        state = player.play.forecast
        if state is None:
            state = player.play.forecast = ForecastState(tracks={name: Track() for name in METRICS})
        if left is not None and left.complete:
            self._score(player, state, left)
        else:
            self._emit_if_new(player)
        state.level, state.at, state.entered_step = stay.level, stay.end, player.version
        for metric, forecaster in self._forecasters.items():
            track = state.tracks[metric]
            track.forecast = forecaster.forecast(track, stay.level, player.class_)
        if (day := self._world.calendar.day(self._world.now)) != self._reported.day:
            self._reported.day = day
            self._report()

    def _score(self, player: Player, state: ForecastState, left: Stay) -> None:
        traits = self._traits(player, left)
        for metric, actual in _indices(left):
            track = state.tracks[metric]
            if (forecast := track.forecast) is not None and forecast.level == left.level:
                self._emit(player, state, metric, forecast, actual, player.version)
                self._check_slump(player, metric, track, actual)
            if actual is not None:
                self._forecasters[metric].learn(
                    track, player.id, left.level, left.class_, actual, traits, player.version
                )
        state.last_millis, state.last_xp = left.millis, left.xp

    def _traits(self, player: Player, stay: Stay) -> tuple[float, ...]:
        """As `TRAITS` lists them. One that is undefined is 0."""
        fights = stay.fights(self._combat_kinds) or 1
        characters = classes = None
        if player.mentoring is not None:
            for role in ("mentor", "apprentice"):
                service = player.mentoring.by_level.get(role)
                if service is not None and service.level == stay.level:
                    characters, classes = service.character_diversity, service.class_diversity
                    break
        return (
            stay.mentor_fights / fights,
            stay.apprentice_fights / fights,
            stay.grouped.tasks / (stay.tasks or 1),
            characters or 0.0,
            classes or 0.0,
        )

    def _on_session_end(self, player: Player, _: Session) -> None:
        """One who slumps may never finish the level, so look once it has outlasted their last."""
        stay, state = player.play.stay, player.play.forecast
        if stay and state and state.level == stay.level and stay.millis >= state.last_millis:
            for metric, actual in _indices(stay):
                self._check_slump(player, metric, state.tracks[metric], actual)

    def _check_slump(
        self, player: Player, metric: Metric, track: Track, actual: float | None
    ) -> None:
        forecast = track.forecast
        # With no level of their own behind it, a forecast says only what others do.
        if forecast is None or forecast.slumped or actual is None or not track.levels:
            return
        if not actual < forecast.low - self._settings.slump_margin * (forecast.best - forecast.low):
            return
        forecast.slumped = True
        if metric == "efficiency":
            fall = f"earned {actual:,.1f} XP a minute", f"{forecast.best:,.1f}"
        else:
            fall = f"succeeded in {actual:.0%} of tasks", f"{forecast.best:.0%}"
        reason = f"{fall[0]} at level {forecast.level}, where {fall[1]} was expected"
        self._world.emit(
            SlumpRow(
                server=self._world.server,
                player=player.id,
                level=forecast.level,
                metric=metric,
                class_=player.class_,
                at=self._world.now,
                actual=actual,
                predicted=forecast.best,
                low=forecast.low,
                reason=reason,
                version=player.version,
            )
        )
        for notify in self.slumped:
            notify(player, reason)

    def _emit_if_new(self, player: Player) -> None:
        """Waiting for the flush spares the first rows of each level that is scored before it."""
        state = player.play.forecast
        if state is not None and state.entered_step > self._world.flushed_step:
            for metric, track in state.tracks.items():
                if track.forecast is not None:
                    self._emit(player, state, metric, track.forecast, None, state.entered_step)

    def _emit(
        self,
        player: Player,
        state: ForecastState,
        metric: Metric,
        forecast: Forecast,
        actual: float | None,
        version: int,
    ) -> None:
        server, who, level, at = self._world.server, player.id, forecast.level, state.at
        rows = self._world.output.rows_of(ForecastRow)
        for index, method in enumerate(METHODS):
            if metric == "efficiency" or method != "adjusted_marcel2":
                value = _known(forecast.candidates[index])
                rows.append(
                    ForecastRow(server, who, level, metric, method, at, version, value, actual)
                )
        best = ForecastRow(server, who, level, metric, "best", at, version, forecast.best, actual)
        best.low, best.high = _known(forecast.low), _known(forecast.high)
        best.previous = _known(forecast.candidates[LAST_LEVEL])
        rows.append(best)

    def _report(self) -> None:
        world = self._world
        for metric, forecaster in self._forecasters.items():
            for footing, blend in forecaster.blends.items():
                if blend.examples:
                    world.emit(
                        ModelRow(
                            server=world.server,
                            model=f"forecasts/{metric}/{footing}",
                            at=world.now,
                            examples=blend.examples,
                            ready=blend.examples >= blend.min_errors,
                            parameters=dict(zip(CANDIDATES, blend.weights(), strict=True)),
                            version=world.clock.step,
                        )
                    )


def _indices(stay: Stay) -> tuple[tuple[Metric, float | None], ...]:
    return ("efficiency", stay.efficiency), ("success", stay.success)


def _known(value: float) -> float | None:
    return None if isnan(value) or isinf(value) else value
