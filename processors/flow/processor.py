"""Compares each player's recent challenge and failures with their peers'."""

import math
from collections.abc import Callable
from typing import Final

from processors.flow.state import PEER_MEMORY, FlowState, Peers
from processors.happening import Happening
from processors.levels.processor import Levels
from processors.levels.stay import Stay
from processors.player import Player
from processors.sessions.processor import Follower, Sessions
from processors.world import World
from schemas.tables.flow import FlowRow, State

JUDGINGS_PER_WINDOW: Final = 4
"""Tasks are added up and judged a few at a time, which keeps most of the work off each one."""
STANDARD_ERRORS: Final = 3
"""A failure rate nearer to the peers' than this may be bad luck."""


def peer_group(level: int | None) -> str:
    """Levels from 1,000 up are pooled by their first two digits, so the groups stay few.

    >>> peer_group(None), peer_group(16), peer_group(12_345)
    ('None', '16', '1.2e+04')
    """
    return str(level) if level is None or level < 1_000 else f"{level:.1e}"


class Flow(Follower):
    def __init__(self, world: World, sessions: Sessions, levels: Levels) -> None:
        self.changed: list[Callable[[Player], None]] = []
        """A player's `flow_state` is new."""
        self._world = world
        settings = world.settings.flow
        self._tasks, self._peer_tasks = settings.tasks, settings.peer_tasks
        self._deviations, self._margin = settings.deviations, settings.margin
        self._failure_odds = settings.failure_odds
        self._stride = max(1, settings.tasks // JUDGINGS_PER_WINDOW)
        # The mean age of the gaps is that of a window of `tasks`. A failure says less than a gap,
        # so failures are remembered twice as long.
        self._gap_decay = 1 - 2 / (settings.tasks + 1)
        self._outcome_decay = 1 - 2 / (2 * settings.tasks + 1)
        self._peers = world.state.keyed("flow/peers", Peers)
        if settings.enabled:
            sessions.followers.append(self)
            levels.stepped.append(self._on_step)

    def on_activity(self, player: Player, event: Happening, stretch: int) -> None:
        if not event.is_task:
            return
        recent = player.play.flow
        if recent is None:
            recent = player.play.flow = FlowState()
        challenge = event.challenge
        # A mentor's tasks are chosen for the apprentice.
        if challenge is not None and event.role != "mentor":
            level = event.level
            recent.gaps.append(challenge - ((player.level or 0) if level is None else level))
        if event.succeeded:
            recent.successes += 1
        elif event.failed:
            recent.failures += 1
        recent.tasks += 1
        if recent.tasks >= self._stride:
            self._judge(player, recent, self._absorb(recent, player.level), event.ts)

    def _on_step(self, player: Player, left: Stay | None, _: Stay) -> None:
        if (recent := player.play.flow) is None:
            return
        self._absorb(recent, None if left is None else left.level)
        if left is None:
            # Gaps taken without a level are on another scale.
            recent.gaps_seen, recent.gap_weight, recent.gap_strain = 0, 0.0, None

    def _absorb(self, recent: FlowState, level: int | None) -> Peers:
        """Move the newest tasks into the player's recent means and into their level's sums."""
        key = peer_group(level)
        peers = self._peers.items.get(key)
        if peers is None:
            self._peers.put(key, peers := Peers())
        self._peers.touch(key)
        recent.tasks = 0

        if gaps := len(recent.gaps):
            total = peers.take_gaps(recent.gaps)
            weight = recent.gap_weight = recent.gap_weight * math.pow(self._gap_decay, gaps) + gaps
            recent.gap += (total - gaps * recent.gap) / weight
            recent.gaps_seen += gaps
            recent.gaps.clear()

        failures = recent.failures
        if outcomes := recent.successes + failures:
            if peers.outcomes >= PEER_MEMORY:
                peers.outcomes /= 2
                peers.failures /= 2
            peers.outcomes += outcomes
            peers.failures += failures
            # The half failure keeps the rate off 0 and 1, where it would have no odds.
            usual = (peers.failures + 0.5) / (peers.outcomes + 1)
            weight = recent.outcome_weight * math.pow(self._outcome_decay, outcomes) + outcomes
            recent.outcome_weight = weight
            recent.failure_rate += (failures - outcomes * recent.failure_rate) / weight
            recent.peer_failure_rate += outcomes * (usual - recent.peer_failure_rate) / weight
            recent.outcomes_seen += outcomes
            recent.successes = recent.failures = 0
        return peers

    def _judge(self, player: Player, recent: FlowState, peers: Peers, ts: int) -> None:
        if recent.gaps_seen >= self._tasks and peers.gaps >= self._peer_tasks:
            mean, deviation = peers.gap_and_deviation
            limit = deviation * self._deviations
            recent.gap_strain = (recent.gap - mean) / limit if limit else 0.0
        if recent.outcomes_seen >= self._tasks and peers.outcomes >= self._peer_tasks:
            recent.failure_strain = self._failure_strain(recent)
        if recent.gap_strain is None and recent.failure_strain is None:
            return

        gap, failing = recent.gap_strain or 0.0, recent.failure_strain or 0.0
        before = player.flow_state
        margin = 0.0 if before is None else self._margin
        anxious = 1 - margin if before == "anxiety" else 1 + margin
        state: State
        if gap > anxious or failing > anxious:
            state = "anxiety"
        elif -gap > (1 - margin if before == "boredom" else 1 + margin):
            state = "boredom"
        else:
            state = "flow"
        if state != before:
            self._change(player, recent, peers, state, ts)

    def _failure_strain(self, recent: FlowState) -> float:
        usual, odds = recent.peer_failure_rate, self._failure_odds
        variance = usual * (1 - usual)
        far = variance * (odds - 1) / (1 + usual * (odds - 1))
        tasks = min(recent.outcomes_seen, 2 * self._tasks)
        unlucky = STANDARD_ERRORS * math.sqrt(variance / tasks)
        return (recent.failure_rate - usual) / (far if far > unlucky else unlucky)

    def _change(
        self, player: Player, recent: FlowState, peers: Peers, state: State, ts: int
    ) -> None:
        recent.changed_at = max(ts, recent.changed_at + 1)
        mean, deviation = peers.gap_and_deviation if peers.gaps else (None, None)
        self._world.emit(
            FlowRow(
                server=self._world.server,
                player=player.id,
                at=recent.changed_at,
                state=state,
                previous=player.flow_state,
                level=player.level,
                gap=recent.gap if recent.gaps_seen else None,
                peer_gap=mean,
                peer_deviation=deviation,
                failure_rate=recent.failure_rate if recent.outcomes_seen else None,
                peer_failure_rate=recent.peer_failure_rate if recent.outcomes_seen else None,
                version=player.version,
            )
        )
        player.flow_state = state
        for notify in self.changed:
            notify(player)
