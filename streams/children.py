"""Child processes, for work that holds the GIL and so gains nothing from a thread."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, Self, TypeVar

from schemas.errors import PlaypulseError

K = TypeVar("K")


def can_fork() -> bool:
    """A child would inherit the locks that other threads hold, and chDB runs dozens."""
    return sys.platform == "linux" and threading.active_count() == 1 and "chdb" not in sys.modules


def deal(weights: Mapping[K, float], hands: int) -> list[list[K]]:
    """Share out work evenly, the heaviest first. No hand is empty.

    >>> deal({"a": 2, "b": 5, "c": 2}, 2), deal({"a": 2}, 2)
    ([['b'], ['a', 'c']], [['a']])
    """
    dealt: list[list[K]] = [[] for _ in range(hands)]
    loads = [0.0] * hands
    for key in sorted(weights, key=lambda key: -weights[key]):
        lightest = loads.index(min(loads))
        dealt[lightest].append(key)
        loads[lightest] += weights[key]
    return [hand for hand in dealt if hand]


class Channel:
    """One end of a pipe. A thread does the writing, so that two full pipes can't deadlock."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        self._writer = threading.Thread(target=self._write, name="pipe", daemon=True)

    def send(self, message: object) -> None:
        self._outbox.put(pickle.dumps(message))
        # A process that has not sent anything yet can still fork.
        if self._writer.ident is None:
            self._writer.start()

    def receive(self) -> Any:
        return self.connection.recv()

    def close(self) -> None:
        """The other end must be gone."""
        if self._writer.is_alive():
            self._outbox.put(b"")
            self._writer.join()
        self.connection.close()

    def _write(self) -> None:
        # If the other end is gone, `receive` will say so.
        with suppress(OSError):
            while message := self._outbox.get():
                self.connection.send_bytes(message)


class Child(Channel):
    """Runs `serve` in a process that ends when this is closed, or this process ends in any way.

    Unless `can_fork()`, it is a new interpreter, and `serve` must be a module's function.
    """

    def __init__(self, serve: Callable[[Channel], None], job: str) -> None:
        ours, theirs = multiprocessing.Pipe()
        super().__init__(ours)
        self.job = job
        context: Any = multiprocessing.get_context("fork" if can_fork() else "spawn")
        self.process = context.Process(target=_main, args=(serve, theirs), daemon=True)
        with theirs:
            self.process.start()

    def receive(self) -> Any:
        """Raises the child's PlaypulseError, or one that says how it died."""
        try:
            message = super().receive()
        except (EOFError, OSError):
            self.process.join()
            raise PlaypulseError(
                f"the process that {self.job} {_ending(self.process.exitcode)}. "
                "Nothing is lost: run this again to go on"
            ) from None
        if isinstance(message, PlaypulseError):
            raise message
        return message

    def close(self) -> None:
        self.process.terminate()
        self.process.join(timeout=1)
        self.process.kill()
        self.process.join()
        super().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _ending(status: int) -> str:
    if status == -signal.SIGKILL:
        return "was killed, perhaps for lack of memory, which a lower replay.processes would ease"
    return f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"


def _main(serve: Callable[[Channel], None], connection: Connection) -> None:
    # Ctrl-C is left to the parent. Its SIGTERM then lets a progress bar give the cursor back.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        threading.Thread(target=_end_with_parent, daemon=True).start()
        parent = Channel(connection)
        try:
            serve(parent)
        except PlaypulseError as error:
            parent.send(error)
        # The parent has yet to read the last message.
        threading.Event().wait()
    except (KeyboardInterrupt, EOFError, ConnectionError):
        pass
    except Exception:
        traceback.print_exc()
    finally:
        # Freeing an engine's objects one by one would take seconds.
        os._exit(1)


def _end_with_parent() -> None:
    """Waits on a pipe that the system closes however the parent ends, SIGKILL included."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
