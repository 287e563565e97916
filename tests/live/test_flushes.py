"""A flush that takes several turns still ends, and still respects the buffer."""

import asyncio
from types import SimpleNamespace

import orjson
import pytest

from processors.play.stage import PlayStage
from schemas.event import Event
from schemas.event_parser import parse_event
from schemas.settings import Analysis
from schemas.settings.kafka import KafkaSettings
from streams.partition import commits
from streams.partition.schedule import Workload
from streams.partition.withheld import Withheld
from tests.driving import at

PLAYERS, EVENTS_A_TURN = 300, 150


@pytest.fixture
def stored(monkeypatch):
    """The events that each turn hands over. Each turn is one record, as when it was forwarded."""
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(commits, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(commits, "LEAST_FLUSHED", 10)

    async def nothing(*_):
        pass

    async def run(turn_seconds, capacity):
        async def put(blocks):
            turns[-1] += blocks.by_kind[Event].rows

        stage, turns = PlayStage(Analysis()), []
        intake = SimpleNamespace(stage=stage, offsets=[0], position=0, fill=nothing)
        intake.task, intake.topics = (
            SimpleNamespace(is_people=False),
            SimpleNamespace(incarnation=""),
        )
        state = SimpleNamespace(intake=intake, marker=SimpleNamespace(saved=0), withheld=Withheld())
        rows = SimpleNamespace(capacity=capacity, put=put)
        owner = commits.Commits(state, None, rows, None, KafkaSettings(), Workload())
        for number in range(12 * EVENTS_A_TURN):
            fields = {"ts": at() + number, "player": f"p{number % PLAYERS}"}
            stage.process(event := parse_event(orjson.dumps(fields)), event.ts)
            if (number + 1) % EVENTS_A_TURN == 0:
                turns.append(0)
                intake.position += 1
                clock.now += turn_seconds
                owner.gather()
                await owner.advance()
        return turns

    return lambda *given: asyncio.run(run(*given))


def test_a_flush_ends_though_players_change_faster_than_it_takes_them(stored):
    assert stored(1, 100_000) == [0, 0, 0, 0, 5 * EVENTS_A_TURN] * 2 + [0, 0]


def test_rows_do_not_pile_up_beyond_the_buffer_meanwhile(stored):
    assert stored(0.01, EVENTS_A_TURN) == [EVENTS_A_TURN] * 12
