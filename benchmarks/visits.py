"""Players who come exactly when they are told to, in the simulated MMO's classes and tasks."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import chain, cycle
from operator import itemgetter
from random import Random

import orjson

from benchmarks.logs import millis
from playpulse.simulator import Game, Scenario
from playpulse.simulator.content import CATALOGUE, CLASSES, MAX_LEVEL, SOLO_MIX, XP_TABLE
from playpulse.simulator.names import server_name
from schemas.time import DAY, HOUR, MINUTE, SECOND, to_datetime, to_text

SERVER = server_name(0)
PLATFORMS, COUNTRIES = ("windows", "mac", "linux"), ("US", "DE", "FR", "GB", "JP", "BR")
PARTY_SIZES = (1, 1, 1, 1, 2, 4)
SESSION_MINUTES, YESTERDAY_MINUTES, LEAVERS_MINUTES = 60, 15, 5
IDLE_MINUTES = 30

Timed = tuple[int, bytes]
"""An event's time, and its JSON."""


class Party:
    """One player, or several who do every task together."""

    def __init__(self, rng: Random, players: list[str], level: int, created: int) -> None:
        self._rng, self._level, self._xp = rng, level, rng.randrange(XP_TABLE[level])
        self._members = [
            {"server": SERVER, "player": each, "account": f"a{each}"}
            | {"class": rng.choice(CLASSES).name}
            for each in players
        ]
        tags = {"build": "1.0", "platform": rng.choice(PLATFORMS), "country": rng.choice(COUNTRIES)}
        self._login = {"type": "presence", "created": to_text(created), "tags": tags}
        self._group = {"group": f"g{players[0]}", "group_size": len(players)} if players[1:] else {}

    def visit(self, start: int, minutes: int) -> Iterator[Timed]:
        """Each member sends a login, and then a task for each further minute."""
        for minute in range(minutes):
            fields = {"level": self._level} | (self._task() if minute else self._login)
            for place, member in enumerate(self._members):
                ts = start + minute * MINUTE + place * SECOND // 4
                unique = {"id": f"{self._rng.getrandbits(64):016x}"}
                yield ts, orjson.dumps({"ts": to_text(ts)} | member | fields | unique)

    def _task(self) -> dict[str, object]:
        task = self._rng.choice(CATALOGUE[self._rng.choice(SOLO_MIX)][self._level])
        xp = 0 if self._rng.random() < task.risk else round(task.xp)
        self._xp += xp
        if self._xp >= XP_TABLE[self._level] and self._level + 1 < MAX_LEVEL:
            self._level, self._xp = self._level + 1, 0
        fields = {"kind": task.kind, "task": task.name, "challenge": task.challenge}
        fields |= {"zone": task.zone, "outcome": "success" if xp else "failure", "xp": xp}
        return fields | self._group


def in_order(visits: Iterable[Iterable[Timed]]) -> Iterator[Timed]:
    return heapq.merge(*visits, key=itemgetter(0))


def steady_crowd(online: int, now: int, minutes: int) -> Iterator[Timed]:
    """So many are online from `now`, for so many minutes, and the history that leads there.

    Parties arrive evenly and stay for an hour, and they played for a quarter of an hour the day
    before. Those who left in the half hour before `now` have only their last few events. They are
    there so that sessions close from the first minute on. A small simulated game has played for
    the two weeks before, so that the models have something to predict with.
    """
    rng, session = Random(1), SESSION_MINUTES * MINUTE
    small = Scenario(200, 14, start=to_datetime(now - 14 * DAY - 2 * HOUR))
    lines = Game(small, keep_truth=False).lines()
    visits = [((millis(orjson.loads(line)["ts"]), line.rstrip()) for line in lines)]
    first, players = now - session - IDLE_MINUTES * MINUTE, 0
    for size in cycle(PARTY_SIZES):
        start = first + players * session // online + rng.randrange(SECOND)
        if start > now + minutes * MINUTE:
            break
        names = [f"p{number}" for number in range(players, players + size)]
        players += size
        party = Party(rng, names, rng.randint(5, 60), now - rng.randrange(20 * DAY, 400 * DAY))
        if start + session <= now:
            visits.append(party.visit(start + session - LEAVERS_MINUTES * MINUTE, LEAVERS_MINUTES))
        else:
            yesterday = party.visit(start - DAY, YESTERDAY_MINUTES)
            visits.append(chain(yesterday, party.visit(start, SESSION_MINUTES)))
    return in_order(visits)
