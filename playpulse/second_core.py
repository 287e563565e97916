"""Work in a forked process, for what holds the GIL and so gains nothing from a thread."""

import multiprocessing
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from schemas.errors import PlaypulseError

T = TypeVar("T")


def run_beside(work: Callable[[], T], chores: Sequence[Callable[[], object]]) -> T:
    """The work's result, or its PlaypulseError. Chores are begun here only until that is known.

    No other thread may be running.
    """
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def answer() -> None:
        receiver.close()
        # Ctrl-C reaches both processes, and the first one may have been killed.
        with suppress(KeyboardInterrupt, BrokenPipeError):
            try:
                sender.send(work())
            except PlaypulseError as error:
                sender.send(error)

    process = multiprocessing.get_context("fork").Process(target=answer)
    with receiver:
        with sender:
            process.start()
        try:
            for chore in chores:
                if not receiver.poll():
                    chore()
            try:
                result: T | PlaypulseError = receiver.recv()
            except EOFError:
                process.join()
                result = PlaypulseError(f"a second process ended with status {process.exitcode}")
            process.join()
        finally:
            process.kill()
            process.join()
    if isinstance(result, PlaypulseError):
        raise result
    return result
