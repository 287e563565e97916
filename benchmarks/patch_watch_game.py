"""A cheap simulated game for patch watch: builds, platforms, a daily cycle and some nuisances."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from processors.engine import Engine
from schemas.event import Event
from schemas.settings.load import load_settings
from schemas.tables.alerts import Alert
from schemas.time import DAY, HOUR, MINUTE

START = 1_767_571_200_000
PLATFORMS = {"pc": 0.045, "console": 0.055, "mobile": 0.07}
"""Each with its usual share of failures."""
SESSION_MINUTES = 60
OTHER_ANALYSES = ("groups", "mentoring", "flow", "enjoyment", "sabaf", "forecasts", "walls")


def watching_engine() -> Engine:
    off = [f"{name}.enabled=false" for name in (*OTHER_ANALYSES, "anomalies", "churn")]
    return Engine(load_settings(assignments=off).analysis())


@dataclass(slots=True)
class Visit:
    player: str
    tags: dict[str, str]
    clumsiness: float
    party: str | None
    until: int


@dataclass
class Game:
    """Change its fields between calls of `play`."""

    seed: int
    online: float = 500
    """On average. Evenings have half as many again, and weekends a fifth more."""
    cycle: bool = True
    tasks_a_minute: float = 0.5
    build: int = 1
    """What players get at their next login."""
    failures: float = 1.0
    errors: float = 1.0
    purchases: float = 1.0
    logins: float = 1.0
    """These four multiply the usual, on the newest build."""
    only_on: str | None = None

    def __post_init__(self) -> None:
        self.now = START
        self.visits: list[Visit] = []
        self.chance = random.Random(self.seed)
        self._logins = 0

    def patch_everyone(self) -> None:
        self.build += 1
        for visit in self.visits:
            visit.tags = visit.tags | {"build": f"1.{self.build}"}

    def play(self, engine: Engine, minutes: int) -> list[Alert]:
        for minute in range(1, minutes + 1):
            for event in self.minute():
                engine.process(event, event.ts)
            if minute % 30 == 0:
                engine.take_rows()
        return [alert for alert in engine.take_messages() if isinstance(alert, Alert)]

    def minute(self) -> list[Event]:
        now, self.visits = self.now, [visit for visit in self.visits if visit.until > self.now]
        events = [*self._log_in(), *self._tasks()]
        for place, event in enumerate(events):
            event.ts = now + place * MINUTE // len(events)
        self.now += MINUTE
        return events

    def _log_in(self) -> Iterator[Event]:
        chance, online = self.chance, self.online
        if self.cycle:
            online *= 1 + 0.5 * math.cos((self.now % DAY - 19 * HOUR) / DAY * math.tau)
            online *= 1.2 if (self.now - START) // DAY % 7 >= 5 else 1
        due = online if self.now == START else online / SESSION_MINUTES
        waited = chance.expovariate(1)
        while waited < due:
            waited += chance.expovariate(1)
            self._logins += 1
            platform = chance.choices(list(PLATFORMS), (5, 3, 2))[0]
            visit = Visit(
                f"p{self._logins % 20_000}",
                {"build": f"1.{self.build}", "platform": platform},
                chance.gammavariate(2, 0.5),
                f"g{self._logins // 8}" if self._logins % 8 < 4 else None,
                self.now + round(chance.expovariate(1 / SESSION_MINUTES) * MINUTE),
            )
            if chance.random() < self.logins or self.only_on not in (None, platform):
                self.visits.append(visit)
                yield Event(0, visit.player, "presence", tags=visit.tags)

    def _tasks(self) -> list[Event]:
        """Parties wipe together, evenings are harder, and one client in 1,000 loops on errors."""
        draw, wiped, events = self.chance.random, {}, []
        evening = 1.2 if self.cycle and self.now % DAY >= 18 * HOUR else 1.0
        harm, busy = (self.failures, self.errors, self.purchases), self.tasks_a_minute
        newest, only_on = f"1.{self.build}", self.only_on
        for visit in [visit for visit in self.visits if draw() < busy]:
            player, tags, party = visit.player, visit.tags, visit.party
            hit = tags["build"] == newest and only_on in (None, tags["platform"])
            failures, errors, purchases = harm if hit else (1, 1, 1)
            risk = PLATFORMS[tags["platform"]] * evening * failures
            luck = wiped.setdefault(party, draw()) if party else draw() / visit.clumsiness
            outcome = "failure" if luck < risk else "success"
            events.append(Event(0, player, outcome=outcome, group=party, tags=tags))
            if player.endswith("000"):
                events += [Event(0, player, "error") for _ in range(40)]
            elif draw() < 0.004 * errors:
                events.append(Event(0, player, "error"))
            if draw() < 0.003 * purchases:
                events.append(Event(0, player, "purchase", amount=5.0))
        return events
