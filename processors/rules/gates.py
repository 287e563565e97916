"""What stands between a trigger and an alert. Both arms of an experiment pass the same gates."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Final
from zoneinfo import ZoneInfo

import msgspec
from mypy_extensions import mypyc_attr
from xxhash import xxh3_64_intdigest

from processors.alerts import Details, draft_alert, file_alert
from processors.outages import Outages
from processors.placeholders import Placeholders
from processors.player import Player
from processors.rules.conditions import Test, to_test
from processors.saving import Saved
from processors.world import World
from schemas.conditions import parse_condition
from schemas.settings.rules import Rule
from schemas.tables.alerts import Alert
from schemas.tables.experiments import ExperimentRow
from schemas.time import DAY, to_datetime, to_millis

IN_SHADOW: Final = " in shadow"

Explanation = Callable[[], tuple[list[str], Details | None]]
"""Gives an alert's reasons and details. Most triggers stop at a gate, and never need them."""


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class History(Saved):
    """The alerts about one person, or one wall."""

    newest: dict[str, int] = field(default_factory=dict)
    """By rule."""
    recent: list[int] = field(default_factory=list)
    """The times of those that count toward the cap."""
    player: str | None = None
    """The character of the newest. The history is forgotten with them."""


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Ledger(Saved):
    day: int = 0
    spent: int = 0
    experiment: str | None = None


class ReadyRule:
    """A rule, with all worked out that is the same for each alert."""

    def __init__(self, name: str, rule: Rule, world: World) -> None:
        self.name = name
        self.settings = rule
        self.test: Test | None = None
        if rule.when.strip():
            self.test = to_test(parse_condition(rule.when), world)
        # Two alerts at one moment would share their id.
        self.cooldown = max(round(rule.cooldown_days * DAY), 1)
        self.quiet = rule.quiet_minutes()
        self.payload = msgspec.json.encode(rule.payload, order="sorted").decode()
        self.experiment = rule.experiment(name)
        # So that a rule which leaves shadow mode doesn't find its people cooling down.
        self.history_key = name + IN_SHADOW if rule.shadow else name
        self.capped = not rule.for_operators

    def holds_out(self, person: str) -> bool:
        draw = xxh3_64_intdigest(f"{self.experiment} {person}".encode()) / 2**64
        return draw < self.settings.holdout


class Gates:
    def __init__(self, world: World, outages: Outages) -> None:
        settings = world.settings
        self._world = world
        self._outages = outages
        self._cap = settings.alerts.max_per_person
        self._cap_window = round(settings.alerts.cap_days * DAY)
        self._zone = ZoneInfo(settings.day.timezone)
        self._shared = Placeholders(settings.events)
        self._histories = world.state.crowd("rules/histories", History)
        self._ledgers = world.state.keyed("rules/ledgers", Ledger)
        world.forgetting.append(self._forget)
        world.erasing.append(self._erase)

    def person(self, player: Player) -> str:
        """Their account, which is the same on every server; else the character."""
        account = self._account(player)
        return f"account {account}" if account else self._character(player)

    def subject(self, player: Player) -> str:
        """Whose cooldowns and cap an alert counts toward. No shard sees the whole of an account."""
        return self._character(player) if self._world.shard.split else self.person(player)

    def admits(self, rule: ReadyRule, player: Player, subject: str) -> bool:
        """The gates that depend on whom the alert is about."""
        now = self._world.clock.now
        # Alerts from before their account was known are under the character.
        for key in (subject, self._character(player)) if player.account else (subject,):
            if (history := self._histories.get(key)) is None:
                continue
            if now - history.newest.get(rule.history_key, -rule.cooldown) < rule.cooldown:
                return False
            recent = history.recent
            full = len(recent) >= self._cap and now - recent[-self._cap] < self._cap_window
            if full and rule.capped:
                return False
        return (rule.test is None or rule.test(player)) and not self._outages.ongoing

    def quiet_until(self, rule: ReadyRule) -> int | None:
        """When the rule's quiet hours end, if they are on."""
        if rule.quiet is None:
            return None
        start, end = rule.quiet
        now = self._world.now
        local = to_datetime(now).astimezone(self._zone).replace(second=0, microsecond=0)
        minute, day = local.hour * 60 + local.minute, 24 * 60
        if (minute - start) % day >= (end - start) % day:
            return None
        ends = local + timedelta(minutes=(end - minute) % day)
        # When clocks go back, the end may be in an hour that comes twice.
        return to_millis(ends.replace(fold=local.fold))

    def issue(
        self, rule: ReadyRule, player: Player | None, subject: str, explain: Explanation
    ) -> None:
        """Raise an alert that the other gates have let through, if the budget allows."""
        world, settings = self._world, rule.settings
        ledger, today = self._ledgers.items.get(rule.name, Ledger()), world.calendar.day(world.now)
        spent = ledger.spent if ledger.day == today else 0
        budget = settings.daily_budget
        if budget is not None and spent >= world.shard.share(budget, today):
            return
        reasons, details = explain()
        alert = draft_alert(world, rule.name, reasons, player, subject, details)
        alert.audience = "operator" if settings.for_operators else "player"
        alert.account = self._account(player) if player else None
        alert.action, alert.payload = settings.action or None, rule.payload
        if alert.status != "expired":
            self._ledgers.put(rule.name, Ledger(today, spent + 1, rule.experiment))
            self._remember(rule, subject, player)
            if settings.shadow:
                alert.status = "shadow"
            elif player is not None and rule.experiment is not None:
                if ledger.experiment != rule.experiment:
                    self._start(rule, rule.experiment)
                self._enrol(rule, alert, player)
        file_alert(world, alert)

    def mark_treated(self, player: Player, until: int) -> None:
        player.treated_until = max(player.treated_until, until)
        self._world.players.touch(player.id)

    def _character(self, player: Player) -> str:
        return f"player {self._world.server} {player.id}"

    def _account(self, player: Player) -> str | None:
        account = player.account
        return None if account is None or account in self._shared else account

    def _remember(self, rule: ReadyRule, subject: str, player: Player | None) -> None:
        now, rules = self._world.now, self._world.settings.rules
        history = self._histories.get(subject) or History()
        newest = {
            key: at for key, at in history.newest.items() if key.removesuffix(IN_SHADOW) in rules
        }
        recent = [at for at in history.recent if now - at < self._cap_window]
        if rule.capped and not rule.settings.shadow:
            recent.append(now)
        self._histories.put(
            subject,
            History(newest | {rule.history_key: now}, recent, player.id if player else None),
        )

    def _forget(self, player: Player) -> None:
        for subject in (self.person(player), self._character(player)):
            if (self._histories.get(subject) or History()).player == player.id:
                self._histories.remove(subject)

    def _erase(self, name: str) -> None:
        """They may also have been alerted under an account that they had before."""
        for subject, _ in self._histories.mentioning(name, lambda history: history.player == name):
            self._histories.remove(subject)

    def _start(self, rule: ReadyRule, experiment: str) -> None:
        world = self._world
        world.emit(
            ExperimentRow(
                server=world.server,
                id=experiment,
                rule=rule.name,
                started=world.now,
                holdout=rule.settings.holdout,
                window_days=rule.settings.window_days,
                definition=msgspec.json.encode(rule.settings.edits(), order="sorted").decode(),
                version=world.clock.step,
            )
        )

    def _enrol(self, rule: ReadyRule, alert: Alert, player: Player) -> None:
        alert.experiment = rule.experiment
        if rule.holds_out(self.person(player)):
            alert.arm = alert.status = "held_out"
        else:
            alert.arm = "treated"
            self.mark_treated(player, alert.at + round(rule.settings.window_days * DAY))
