"""All of a scenario's servers, as one log."""

import heapq
from collections.abc import Iterator

import msgspec

from playpulse.simulator.bots import bot_events
from playpulse.simulator.content import XP_TABLE, choose_walls
from playpulse.simulator.journal import TIME, Fields
from playpulse.simulator.scenario import Scenario
from playpulse.simulator.server import Server
from playpulse.simulator.truth import Truth
from schemas.time import MINUTE, SECOND, to_text

_WITHIN_MINUTE = [f"{ms // SECOND:02}.{ms % SECOND:03}Z" for ms in range(MINUTE)]


class Game:
    """Plays a scenario. `truth` is complete once the events have been read to their end.

    Without `keep_truth` it holds only the walls and the XP table, and memory doesn't grow.

    >>> game = Game(Scenario(players=20, days=2))
    >>> next(game.events())["type"]
    'presence'
    """

    def __init__(self, scenario: Scenario, *, keep_truth: bool = True) -> None:
        self.scenario = scenario
        self._keep_truth = keep_truth
        self.truth = self._design()

    def events(self) -> Iterator[Fields]:
        """JSON-ready events in time order. Each call plays the same game from its start."""
        scenario = self.scenario
        self.truth = self._design()
        truth = self.truth if self._keep_truth else None
        logs = [Server(scenario, index, truth).events() for index in range(scenario.servers)]
        if scenario.bots:
            logs += [bot_events(scenario, index, truth) for index in range(scenario.servers)]
        minute, minute_text = 0, ""
        for number, event in enumerate(heapq.merge(*logs, key=TIME), 1):
            ts = event["ts"]
            if ts - minute >= MINUTE:
                minute = ts - ts % MINUTE
                minute_text = to_text(minute).removesuffix(_WITHIN_MINUTE[0])
            event["ts"] = minute_text + _WITHIN_MINUTE[ts - minute]
            event["id"] = f"e{scenario.seed}-{number}"
            yield event

    def lines(self) -> Iterator[bytes]:
        """The events as JSON, each with its newline."""
        encode = msgspec.json.Encoder().encode
        return (encode(event) + b"\n" for event in self.events())

    def _design(self) -> Truth:
        return Truth(choose_walls(self.scenario.seed), dict(XP_TABLE))
