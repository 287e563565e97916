"""The default game beside the figures that Shim (2011) gives for EverQuest II."""

import pytest

from playpulse.simulator import Game, Scenario
from tests.simulator.figures import measure


@pytest.fixture(scope="module")
def default_game():
    return Game(Scenario())


@pytest.fixture(scope="module")
def figures(default_game):
    return measure(default_game.events())


def test_volume(figures):
    assert 500_000 <= figures["events"] <= 700_000
    assert 40 <= figures["session_tasks"] <= 80


def test_most_tasks_are_grouped_and_more_so_at_high_levels(figures):
    assert figures["grouped"] == pytest.approx(0.72, abs=0.04)
    assert figures["grouped_high"] > figures["grouped_low"]


def test_half_are_kills_and_most_are_near_the_players_level(figures):
    assert figures["kills"] == pytest.approx(0.5, abs=0.04)
    assert figures["near"] > 0.7


def test_success_by_class_and_by_level_away_from_the_walls(figures, default_game):
    by_class, by_level = figures["success_by_class"], figures["success_by_level"]
    assert len(by_class) == 24
    assert sorted(by_level) == list(range(1, 71))
    ordinary = [rate for level, rate in by_level.items() if level not in default_game.truth.walls]
    assert all(0.88 <= rate <= 0.997 for rate in [*by_class.values(), *ordinary])


def test_efficiency_rises_with_group_size_up_to_six(figures):
    assert figures["efficiency_by_size"] == sorted(figures["efficiency_by_size"])


def test_mentoring(figures):
    assert 0.09 <= figures["mentors"] <= 0.18
    assert 0.18 <= figures["apprentices"] <= 0.28
    assert (figures["lowest_mentor"], figures["lowest_apprentice"]) == (8, 7)


def test_most_leavers_go_early(figures):
    assert figures["left_by"] == pytest.approx([0.7, 0.8, 0.9], abs=0.06)


@pytest.mark.usefixtures("figures")
def test_a_few_tasks_are_raids(default_game):
    sizes = [len(task.members) for task in default_game.truth.group_tasks]
    assert 0 < sum(size > 6 for size in sizes) < 0.02 * len(sizes)
