"""Imported once, by the process that workers are forked from, to spare each a slow start."""

import gc

import streams.live.start
import streams.live.worker  # noqa: F401
from benchmarks.chaos import forks  # noqa: F401
from playpulse.simulator import Game, Scenario
from processors.engine import Engine
from schemas.event_parser import parse_event
from schemas.settings import Analysis, ChurnSettings


def _load_the_kernels() -> None:
    engine = Engine(Analysis(churn=ChurnSettings(horizon_days=2)))
    for line in Game(Scenario(players=20, days=7)).lines():
        event = parse_event(line)
        engine.process(event, event.ts)


_load_the_kernels()
gc.freeze()
