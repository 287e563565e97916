import pytest

from playpulse.simulator import Game, Scenario


@pytest.fixture(scope="package")
def game():
    return Game(Scenario(players=400, days=21, seed=2, servers=2))


@pytest.fixture(scope="package")
def log(game):
    return list(game.events())


@pytest.fixture(scope="package")
def truth(game, log):
    return game.truth
