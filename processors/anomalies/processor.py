"""Scores each stretch of play against the player's peers and class."""

from collections.abc import Callable
from math import exp, hypot, log
from typing import Final

from online_models.robust_scores import RobustScores
from processors.anomalies.signs import SIGNS, level_band, logit, repetition
from processors.anomalies.state import AnomalyState, Lessons
from processors.levels.processor import Levels
from processors.levels.stay import Stay
from processors.player import Player
from processors.sessions.processor import Sessions
from processors.sessions.session import Session
from processors.world import World
from schemas.tables.anomalies import AnomalyRow
from schemas.tables.models import ModelRow
from schemas.time import DAY, HOUR, MINUTE

LONGEST_STRETCH: Final = 3 * HOUR
"""A session is also scored this often while it lasts, since a bot's may never end."""
SHORTEST_STRETCH: Final = 10 * MINUTE
"""Rates over less play than this are mostly luck."""
PLAY_MEMORY: Final = 3 * HOUR
PRESENCE_MEMORY: Final = 2 * DAY
NEW_NORMAL: Final = 0.3
"""When more than this share of players is flagged the game has changed, and they are learnt too."""
FLAG_MEMORY: Final = 100


class Anomalies:
    def __init__(self, world: World, sessions: Sessions, levels: Levels) -> None:
        self.found: list[Callable[[Player, float, str], None]] = []
        """A player, their score and its reason, at each scoring that reaches the threshold."""
        self._world = world
        self._settings = settings = world.settings.anomalies
        self._peers = world.state.model("anomalies/peers", RobustScores)
        # A class's members vary about as much as everyone does: only its centre may excuse them.
        self._classes = world.state.model("anomalies/classes", lambda: RobustScores(least_spread=1))
        self._peers.examples = self._classes.examples = settings.peers
        self._lessons = world.state.single("anomalies/lessons", Lessons)
        self._lasting = world.timers.add("anomalies", self._on_lasting, per_player=True)
        if settings.enabled:
            sessions.opened.append(self._on_open)
            sessions.closed.append(self._score)
            sessions.superseded.append(self._score)
            levels.stepped.append(self._on_step)

    def _on_open(self, player: Player, _: Session) -> None:
        self._lasting.set(player.id, self._world.now + LONGEST_STRETCH)

    def _on_lasting(self, key: str) -> None:
        player = self._world.players.get(key)
        if self._settings.enabled and player and player.session and player.session.open:
            self._world.touch(player)
            self._score(player, player.session)
            self._on_open(player, player.session)

    def _on_step(self, player: Player, left: Stay | None, entered: Stay) -> None:
        state = player.play.anomaly = player.play.anomaly or AnomalyState()
        if left is None:
            state.level = entered.level
        elif (repeats := repetition(left)) is not None:
            state.repetition = repeats

    def _score(self, player: Player, session: Session) -> None:
        state = player.play.anomaly = player.play.anomaly or AnomalyState()
        millis = session.end - max(session.start, state.until)
        if millis < SHORTEST_STRETCH:
            return
        level = player.level
        band = level_band(level and (level + (state.level or level)) / 2)
        values = self._measure(player, state, session, millis)
        keys = {sign: f"{sign} {band}" if SIGNS[sign].by_level else sign for sign in values}

        among_peers, deviations = {}, {}
        for sign, value in values.items():
            if (deviation := self._peers.deviation(keys[sign], value)) is None:
                continue
            if player.class_ is not None:
                among_peers[key := f"{sign} {player.class_}"] = deviation
                if (in_class := self._classes.deviation(key, deviation)) is not None:
                    deviation = min(deviation, in_class)
            weight, mean = state.deviations.get(sign, (0.0, 0.0))
            weight = weight * exp(-millis / PLAY_MEMORY) + millis
            state.deviations[sign] = (weight, mean := mean + (deviation - mean) * millis / weight)
            deviations[sign] = mean

        if deviations and player.played >= self._settings.minutes * MINUTE:
            score = hypot(*[max(deviation, 0) for deviation in deviations.values()])
            state.flagged = score >= self._settings.threshold
            reason = self._reason(deviations, values, keys) if state.flagged else None
            self._report(player, session.end, score, deviations, reason)
        # Once a day each, or those who never stop would be most of what is usual.
        if session.end - state.taught_at >= DAY:
            state.taught_at = session.end
            self._classes.learn_one(among_peers)
            self._learn({keys[sign]: value for sign, value in values.items()}, state.flagged)

    def _learn(self, values: dict[str, float], flagged: bool) -> None:
        world, lessons = self._world, self._lessons
        lessons.flagged += (flagged - lessons.flagged) / FLAG_MEMORY
        if not flagged or lessons.flagged > NEW_NORMAL:
            self._peers.learn_one(values)
            lessons.count += 1
        if world.now - lessons.reported_at >= DAY:
            lessons.reported_at = world.now
            ready = lessons.count >= self._settings.peers
            usual = {name: centre for name, (_, centre, _) in self._peers.estimates.items()}
            about = (world.server, "anomalies", world.now, lessons.count)
            world.emit(ModelRow(*about, ready, usual, world.clock.step))

    def _measure(
        self, player: Player, state: AnomalyState, session: Session, millis: int
    ) -> dict[str, float]:
        """The signs over the play since the last scoring, which then leaves off here."""
        tasks, xp = session.tasks, session.xp
        if state.until > session.start:
            tasks, xp = tasks - state.tasks, xp - state.xp
        state.presence *= exp((state.until - session.end) / PRESENCE_MEMORY)
        state.presence += 1 - exp(-millis / PRESENCE_MEMORY)
        state.until, state.tasks, state.xp = session.end, session.tasks, session.xp
        state.level = player.level
        if player.play.stay is not None and (repeats := repetition(player.play.stay)) is not None:
            state.repetition = repeats

        # A newcomer has had fewer days to fill, but always at least one.
        known = max(session.end - (player.first_seen or session.start), DAY)
        values = {"hours": logit(state.presence / (1 - exp(-known / PRESENCE_MEMORY)))}
        if xp > 0:
            values["efficiency"] = log(xp) - log(millis / MINUTE)
        if tasks > 0:
            values["busyness"] = log(tasks * MINUTE / millis)
        if state.repetition is not None:
            values["repetition"] = logit(state.repetition)
        return values

    def _reason(
        self, deviations: dict[str, float], values: dict[str, float], keys: dict[str, str]
    ) -> str:
        """The signs that are at least half as far out as the farthest, farthest first."""
        ranked = sorted(deviations, key=lambda sign: -deviations[sign])
        return "; ".join(
            wording.format(show(values[sign]), show(self._peers.estimates[keys[sign]][1]))
            for sign in ranked
            for _, wording, show in [SIGNS[sign]]
            if deviations[sign] >= deviations[ranked[0]] / 2
        )

    def _report(
        self, player: Player, at: int, score: float, signs: dict[str, float], reason: str | None
    ) -> None:
        self._world.emit(
            AnomalyRow(
                server=self._world.server,
                player=player.id,
                at=at,
                level=player.level,
                score=score,
                deviations=signs,
                flagged=reason is not None,
                reason=reason,
                version=player.version,
            )
        )
        if reason is not None:
            for notify in self.found:
                notify(player, score, reason)
