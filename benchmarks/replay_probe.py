"""Runs the command line, and then prints the CPU seconds of a replay's parts as JSON."""

import json
import os
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from playpulse.cli import main
from playpulse.replay_start import Start
from streams.children import Child

seconds = dict.fromkeys(("readers", "play", "busiest", "start", "people"), 0.0)


def of_children() -> float:
    """A child counts once it has been waited for."""
    return sum(os.times()[2:4])


def timed(method: Callable[..., Any], clock: Callable[[], float], note: Callable[..., None]) -> Any:
    @wraps(method)
    def run(owner: object, *given: object) -> Any:
        before = clock()
        result = method(owner, *given)
        note(owner, clock() - before)
        return result

    return run


def note_child(child: Child, spent: float) -> None:
    part = "readers" if "reads" in child.job else "play"
    seconds[part] += spent
    if part == "play":
        seconds["busiest"] = max(seconds["busiest"], spent)


def note_people(_: object, spent: float) -> None:
    seconds["people"] += spent


def note_start(_: object, spent: float) -> None:
    """The engine is imported by now. Doing that earlier would hold the readers up."""
    from streams.replay.feed import Feed

    if not seconds["start"]:
        Feed._hear = timed(Feed._hear, time.thread_time, note_people)  # type: ignore[method-assign]
    seconds["start"] = time.thread_time()


if __name__ == "__main__":
    Child.close = timed(Child.close, of_children, note_child)  # type: ignore[method-assign]
    Start.store = timed(Start.store, time.thread_time, note_start)  # type: ignore[method-assign]
    main(standalone_mode=False)
    seconds["main"] = time.thread_time() - seconds["start"] - seconds["people"]
    seconds["threads"] = time.process_time() - time.thread_time()
    print(json.dumps(seconds))
