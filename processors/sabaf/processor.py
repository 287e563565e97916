"""Spells each level's tasks as a string, judges it, and waits to see whether the player leaves."""

from typing import Final

from processors.happening import Happening
from processors.levels.processor import Levels
from processors.levels.stay import Stay
from processors.outages import Outages
from processors.player import Player
from processors.sabaf.alphabet import Alphabet
from processors.sabaf.bands import Bands
from processors.sabaf.state import Case, SabafState
from processors.sessions.processor import Follower, Sessions
from processors.sessions.session import Session
from processors.world import World
from schemas.tables.sabaf import Outcome, VerdictRow
from schemas.time import DAY

MAX_OUTAGE: Final = 0.2
CASES_HELD: Final = 64
"""A player's outcomes that wait to be learnt. A further one replaces an older one."""

# A success, then a death.
SOLO: Final = b"SU"
GROUPED: Final = b"GV"
ROLES: Final = {"mentor": b"TB", "apprentice": b"AC"}


class Sabaf(Follower):
    def __init__(self, world: World, sessions: Sessions, levels: Levels, outages: Outages) -> None:
        self._world = world
        self._outages = outages
        self._length = world.settings.sabaf.length
        self._horizon = world.settings.churn.horizon_days * DAY
        self._combat_kinds = levels.combat_kinds
        self._alphabet = Alphabet(world)
        self._bands = Bands(world)
        self._held = world.state.crowd("sabaf/held", Case)
        self._absence = world.timers.add("sabaf/absence", self._check_absence, per_player=True)
        self._holding = world.timers.add("sabaf/held", self._release)
        world.erasing.append(self._erase)
        if world.settings.sabaf.enabled:
            sessions.followers.append(self)
            sessions.opened.append(self._on_return)
            levels.stepped.append(self._on_step)
            world.listen(self._on_cancel, "cancel")

    def on_activity(self, player: Player, event: Happening, stretch: int) -> None:
        if not event.is_task:
            return
        state = player.play.sabaf
        if state is None:
            if player.play.stay is None:
                return
            state = player.play.sabaf = SabafState()
        kind = event.kind
        if kind is None or kind in self._combat_kinds:
            if event.role is not None:
                pair = ROLES[event.role]
            elif event.grouped:
                pair = GROUPED
            else:
                pair = SOLO
            letter = pair[1] if event.failed else pair[0]
        else:
            letter = self._alphabet[kind]
        letters = state.letters
        letters.append(letter)
        if len(letters) > 2 * self._length:
            del letters[: -self._length]

    def _on_step(self, player: Player, left: Stay | None, entered: Stay) -> None:
        state = player.play.sabaf
        if state is None or left is None:
            return
        self._settle(player, "stayed")
        letters = bytes(state.letters[-self._length :])
        state.letters.clear()
        state.margin = None
        # Where the log begins in the middle of a level, a short string is only a part of one.
        if not letters or not (left.entered or left.level <= 1 or len(letters) == self._length):
            return
        judgement = self._bands.judge(player.id, left.level, letters)
        if judgement is not None:
            state.margin = judgement.margin
        state.case = Case(player.id, left.level, entered.end, letters, judgement)
        self._emit(state.case, "pending")
        if player.id not in self._absence.dues.items:
            self._absence.set(player.id, entered.end + self._horizon)

    def _on_cancel(self, player: Player, event: Happening) -> None:
        if player.play.sabaf and player.play.sabaf.case and event.ts >= player.play.sabaf.case.at:
            self._settle(player, "left")

    def _on_return(self, player: Player, session: Session) -> None:
        """An upload of old events can hold a whole absence, which no timer saw."""
        seen = player.last_seen
        if seen is not None and seen + self._horizon < min(session.start, self._world.now):
            self._settle_absent(player, seen)

    def _check_absence(self, key: str) -> None:
        world = self._world
        player = world.players.get(key)
        if player is None or player.play.sabaf is None or player.play.sabaf.case is None:
            return
        assert player.last_seen is not None
        if not world.settings.sabaf.enabled:
            world.players.touch(key)
            self._settle(player, "dropped")
        elif player.last_seen + self._horizon > world.now:
            self._absence.set(key, player.last_seen + self._horizon)
        else:
            world.players.touch(key)
            self._settle_absent(player, player.last_seen)

    def _settle_absent(self, player: Player, since: int) -> None:
        hidden = self._outages.share(since, since + self._horizon) > MAX_OUTAGE
        self._settle(player, "dropped" if hidden else "left")

    def _settle(self, player: Player, outcome: Outcome) -> None:
        state = player.play.sabaf
        if state is None or (case := state.case) is None:
            return
        state.case = None
        self._emit(case, outcome)
        if outcome != "dropped":
            # Staying is known in hours and leaving in weeks. Learnt as they came, the samples
            # would differ in age, and any change to the game would look like a sign of staying.
            key = f"{case.level % CASES_HELD}/{player.id}"
            self._held.put(
                key, Case(case.player, case.level, case.at, case.letters, None, outcome == "left")
            )
            self._holding.set(key, case.at + self._horizon)

    def _release(self, key: str) -> None:
        case = self._held.need(key)
        self._held.remove(key)
        if self._world.settings.sabaf.enabled:
            self._bands.learn(case)

    def _erase(self, player: str) -> None:
        for slot in range(CASES_HELD):
            self._held.remove(f"{slot}/{player}")
            self._holding.cancel(f"{slot}/{player}")
        self._bands.forget(player)

    def _emit(self, case: Case, outcome: Outcome) -> None:
        row = VerdictRow(
            server=self._world.server,
            player=case.player,
            level=case.level,
            at=case.at,
            letters=case.letters.decode(),
            outcome=outcome,
            version=self._world.clock.step,
        )
        if (judgement := case.judgement) is not None:
            row.band, row.verdict, row.margin = judgement.band, judgement.verdict, judgement.margin
            row.baseline = "leaver" if judgement.baseline_margin > 0 else "stayer"
            row.baseline_margin = judgement.baseline_margin
        self._world.emit(row)
