import pytest

from tests.delivery.receiver import Receiver


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server
