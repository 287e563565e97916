"""When checkpoints are taken."""

import pytest

from streams.partition.schedule import Schedule, Workload


def checkpoints(records_a_second, load, seconds=None, hurried_at=None):
    workload, times = Workload(), []
    schedule = Schedule(seconds, workload, 0, [0])
    for now in range(1, 1_201):
        workload.seconds += load
        if now == hurried_at:
            schedule.hurry()
        if schedule.is_due(now, offsets := [now * records_a_second(now)]):
            schedule.restart(now, offsets)
            times.append(now)
    return times


@pytest.mark.parametrize(
    ("rate", "load", "apart"),
    [(1, 0, 30), (300, 0.01, 600), (1_000, 0.125, 120), (8_000, 0.5, 30), (16_000, 1, 30)],
)
def test_a_checkpoint_waits_while_a_takeover_stays_short(rate, load, apart):
    assert checkpoints(lambda _: rate, load) == [*range(apart, 1_201, apart)]


def test_the_setting_fixes_the_interval():
    assert checkpoints(lambda _: 300, 0.01, seconds=500) == [500, 1_000]


def test_an_erasure_is_saved_at_the_next_look():
    assert checkpoints(lambda _: 300, 0.01, hurried_at=100) == [120, 720]


def test_a_feed_that_ends_is_saved_within_a_minute():
    assert checkpoints(lambda now: 300 * min(now, 100) / now, 0.01)[0] == 150
