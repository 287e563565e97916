import subprocess
import sys

import pytest

PLAY = """
import gc
from numba.core.dispatcher import Dispatcher
from online_models.warm_up import warm_up
from playpulse.simulator import Game, Scenario
from tests.driving import Run

def loaded():
    return sum(len(each.signatures) for each in gc.get_objects() if isinstance(each, Dispatcher))

run = Run("churn.horizon_days=1", "churn.min_examples=5", "sabaf.min_leavers=1")
warm_up(run.engine.settings)
before = loaded()
run.feed(Game(Scenario(100, 8), keep_truth=False).lines())
print(before > 0, loaded() - before, any(row["verdict"] for row in run.rows("alignment_verdicts")))
"""


@pytest.mark.slow
def test_a_game_needs_no_kernel_that_the_warm_up_left_out():
    answer = subprocess.run([sys.executable, "-c", PLAY], capture_output=True, text=True)
    assert answer.stdout.split() == ["True", "0", "True"], answer.stderr
