"""Hears each trigger that an enabled rule needs, and takes it to the gates."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from processors.anomalies.processor import Anomalies
from processors.churn.processor import Churn
from processors.enjoyment.processor import Enjoyment
from processors.flow.processor import Flow
from processors.forecasts.processor import Forecasts
from processors.groups.processor import Groups
from processors.happening import Happening
from processors.outages import Outages
from processors.player import Player
from processors.rules import wording
from processors.rules.gates import Explanation, Gates, ReadyRule
from processors.sessions.processor import Follower, Sessions
from processors.sessions.session import Session
from processors.suggestions import Suggestions
from processors.walls.processor import Walls
from processors.world import World
from schemas.settings.rules import Trigger
from schemas.tables.groups import GroupTaskRow
from schemas.tables.walls import WallRow
from schemas.time import DAY, MINUTE


class Rules(Follower):
    def __init__(
        self,
        world: World,
        outages: Outages,
        *,
        sessions: Sessions,
        churn: Churn,
        flow: Flow,
        suggestions: Suggestions,
        enjoyment: Enjoyment,
        forecasts: Forecasts,
        groups: Groups,
        walls: Walls,
        anomalies: Anomalies,
    ) -> None:
        self._world = world
        self._gates = Gates(world, outages)
        self._suggestions = suggestions
        self._fresh_for = sessions.idle + world.settings.alerts.expiry_minutes * MINUTE
        self._morning = world.timers.add("rules/morning", self._after_quiet_hours)
        world.forgetting.append(self._forget)
        self._rules: dict[Trigger, list[ReadyRule]] = defaultdict(list)
        for name, rule in sorted(world.settings.rules.items()):
            if rule.enabled:
                self._rules[rule.trigger].append(ReadyRule(name, rule, world))

        hooks: list[tuple[Trigger, list[Callable[..., None]], Callable[..., None]]] = [
            ("churn_risk", churn.scored, self._on_score),
            ("flow_change", flow.changed, self._on_flow),
            ("slump", forecasts.slumped, self._on_slump),
            ("predicted_fun", enjoyment.scored, self._on_fun),
            ("predicted_quit", enjoyment.scored, self._on_quit),
            ("risky_group", groups.settled, self._on_group),
            ("level_wall", walls.found, self._on_wall),
            ("anomaly", anomalies.found, self._on_anomaly),
        ]
        for trigger, subscribers, hear in hooks:
            if trigger in self._rules:
                subscribers.append(partial(hear, self._rules[trigger]))
        if "failure_streak" in self._rules:
            sessions.followers.append(self)
            sessions.superseded.append(self._end_streak)

    def _on_score(self, rules: list[ReadyRule], player: Player) -> None:
        risk, seen = player.risk, player.last_seen
        if risk is None or seen is None:
            return
        for rule in rules:
            settings = rule.settings
            if (
                risk >= settings.min_risk
                and self._world.clock.now - seen <= settings.max_absent_days * DAY
            ):
                self._offer_at_risk(rule, player)

    def _offer_at_risk(self, rule: ReadyRule, player: Player) -> None:
        gates, players = self._gates, self._world.players
        subject = gates.subject(player)
        if not gates.admits(rule, player, subject):
            return
        # The alert is for the character that the person played last.
        for name in player.active_elsewhere:
            if (other := players.get(name)) and (other.last_seen or 0) > (player.last_seen or 0):
                return
        if (morning := gates.quiet_until(rule)) is None:
            gates.issue(rule, player, subject, lambda: (list(player.reasons), None))
            return
        # They are scored at this hour every day, so dropping the alert would drop it for good.
        self._morning.set(f"{rule.name} {player.id}", morning)
        # Whether they are treated in the morning depends on whether they return by then. Marking
        # them now keeps the churn model from learning only from those who did.
        if rule.experiment is not None and not rule.holds_out(gates.person(player)):
            gates.mark_treated(player, morning)

    def _after_quiet_hours(self, key: str) -> None:
        name, _, who = key.partition(" ")
        player = self._world.players.get(who)
        if player is not None and player.session is not None and not player.session.open:
            self._on_score([r for r in self._rules["churn_risk"] if r.name == name], player)

    def _forget(self, player: Player) -> None:
        for rule in self._rules["churn_risk"]:
            self._morning.cancel(f"{rule.name} {player.id}")

    def _offer(self, rule: ReadyRule, player: Player, explain: Explanation) -> None:
        """For a trigger about the play in hand, which an upload of old events is not."""
        gates = self._gates
        if self._world.now - (player.last_seen or 0) <= self._fresh_for:
            subject = gates.subject(player)
            if gates.admits(rule, player, subject) and gates.quiet_until(rule) is None:
                gates.issue(rule, player, subject, explain)

    def _on_flow(self, rules: list[ReadyRule], player: Player) -> None:
        for rule in rules:
            self._offer(rule, player, partial(wording.flow, player, self._suggestions))

    def _on_slump(self, rules: list[ReadyRule], player: Player, reason: str) -> None:
        for rule in rules:
            self._offer(rule, player, lambda: ([reason], None))

    def _on_fun(self, rules: list[ReadyRule], player: Player) -> None:
        self._on_answer(
            rules, player, "fun", player.play.enjoyment.fun if player.play.enjoyment else None
        )

    def _on_quit(self, rules: list[ReadyRule], player: Player) -> None:
        self._on_answer(
            rules, player, "quit", player.play.enjoyment.quit if player.play.enjoyment else None
        )

    def _on_answer(
        self, rules: list[ReadyRule], player: Player, question: str, answer: float | None
    ) -> None:
        for rule in rules:
            if answer is not None and answer <= rule.settings.max_answer:
                self._offer(rule, player, partial(wording.answer, question, answer))

    def on_activity(self, player: Player, event: Happening, stretch: int) -> None:
        if event.succeeded:
            player.failure_streak = 0
        elif event.failed and event.is_task:
            streak = player.failure_streak = player.failure_streak + 1
            for rule in self._rules["failure_streak"]:
                if streak >= rule.settings.failures:
                    self._offer(rule, player, partial(wording.streak, streak, event.task))

    def _end_streak(self, player: Player, _: Session) -> None:
        player.failure_streak = 0

    def _on_group(self, rules: list[ReadyRule], task: GroupTaskRow) -> None:
        if task.success_all is None or task.size < 2:
            return
        for rule in rules:
            if task.success_all <= rule.settings.max_success:
                for name in task.members:
                    if (player := self._world.players.get(name)) is not None:
                        self._offer(rule, player, partial(wording.group, task))

    def _on_wall(self, rules: list[ReadyRule], wall: WallRow) -> None:
        gates, subject = self._gates, f"wall {wall.unit} {wall.place}"
        anyone_there = Player("", level=wall.level)
        for rule in rules:
            if gates.admits(rule, anyone_there, subject) and gates.quiet_until(rule) is None:
                gates.issue(rule, None, subject, partial(wording.wall, wall))

    def _on_anomaly(
        self, rules: list[ReadyRule], player: Player, score: float, reason: str
    ) -> None:
        for rule in rules:
            self._offer(rule, player, lambda: ([reason], {"score": score}))
