"""Several processes under one command. They start together, and stop together.

Each joins the group as a worker of its own. None is restarted here: a worker that cannot go on
exits, so that whatever runs the command sees each failure and decides when to try again.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from multiprocessing.connection import Connection

from prometheus_client import CollectorRegistry

from schemas.errors import PlaypulseError
from schemas.settings.web import WebSettings
from streams.forced_exit import STOP_SECONDS
from streams.worker.combined_routes import CombinedRoutes
from streams.worker.health import Announce, announce, give_up, serving
from streams.worker.logs import log_to_stderr

log = logging.getLogger(__name__)

OWN_ADDRESS = WebSettings(host="127.0.0.1", port=0)
"""Where each process serves its routes. Only the supervisor asks there."""
KILL_SECONDS = STOP_SECONDS + 2
POLL_SECONDS = 0.1

Work = Callable[[Announce], None]
Guard = Callable[[], AbstractContextManager[None]]
"""Wraps all that a process does, as the command line does for the supervisor."""


def supervise(work: Work, count: int, web: WebSettings, guard: Guard) -> None:
    """Until SIGTERM or SIGINT, or until a process ends. The first failure is raised."""
    routes, registry = CombinedRoutes(count), CollectorRegistry()
    registry.register(routes)
    children: list[_Child] = []
    signals: list[int] = []
    with serving(web, registry, routes.check, announce):
        signal.signal(signal.SIGTERM, lambda number, _: signals.append(number))
        # The processes inherit this. Ctrl-C would give those that still import a traceback.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            for number in routes.addresses:
                children.append(_Child(number, work, guard, routes))
            signal.signal(signal.SIGINT, lambda number, _: signals.append(number))
            while not (ended := [child for child in children if not child.poll()]) and not signals:
                time.sleep(POLL_SECONDS)
            unasked = not signals
            if unasked:
                log.error("Stopping all processes, since %s", ended[0].ending())
        finally:
            _stop(children)
    failed = ended if unasked else [child for child in children if not child.stopped_well()]
    if failed:
        error = PlaypulseError(failed[0].ending())
        error.exit_status = (failed[0].error or error).exit_status
        raise error


def _stop(children: list["_Child"]) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + KILL_SECONDS
    while [child for child in children if child.poll()] and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    for child in children:
        if child.poll():
            log.error("Killing %s, which has not stopped in %d s", child.name, KILL_SECONDS)
            child.process.kill()
        child.process.join()


class _Child:
    def __init__(self, number: int, work: Work, guard: Guard, routes: CombinedRoutes) -> None:
        self.name, self._number, self._routes = f"process {number}", number, routes
        self.error: PlaypulseError | None = None
        # A fork would copy the locks of the running threads, and is unsafe on macOS.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe(duplex=False)
        self.process = context.Process(target=_run, args=(self.name, work, guard, theirs))
        with theirs:
            self.process.start()
        log.info("Started %s, with the pid %d", self.name, self.process.pid)

    def poll(self) -> bool:
        """Take what it has reported. True while it runs."""
        runs = self.process.is_alive()
        with suppress(EOFError):
            while self._pipe.poll():
                if isinstance(report := self._pipe.recv(), PlaypulseError):
                    self.error = report
                else:
                    self._routes.addresses[self._number] = report
        return runs

    def stopped_well(self) -> bool:
        # SIGTERM kills a process only before it has joined the group, or after it has left.
        return self.error is None and self.process.exitcode in (0, -signal.SIGTERM)

    def ending(self) -> str:
        if self.error:
            return f"{self.name} failed: {self.error}"
        if (status := self.process.exitcode or 0) < 0:
            return f"{self.name} was killed by signal {-status} ({signal.strsignal(-status)})"
        return f"{self.name} exited with status {status}"


def _run(name: str, work: Work, guard: Guard, pipe: Connection) -> None:
    def report(news: object) -> None:
        with suppress(BrokenPipeError):
            pipe.send(news)

    with guard():
        log_to_stderr(name)
        threading.Thread(target=_stop_with_supervisor, daemon=True).start()
        try:
            work(lambda host, port: report((host, port)))
        except PlaypulseError as error:
            log.error("%s", error)
            # Not every subclass can be unpickled.
            plain = PlaypulseError(str(error))
            plain.exit_status = error.exit_status
            report(plain)
            sys.exit(error.exit_status)
        except Exception:
            log.exception("Exiting after a fault in playpulse")
            sys.exit(1)


def _stop_with_supervisor() -> None:
    """The system closes a pipe however the supervisor ends, so this notices SIGKILL too."""
    if (supervisor := multiprocessing.parent_process()) is not None:
        supervisor.join()
        log.error("The supervisor is gone")
        give_up("it took too long to stop", STOP_SECONDS)
        os.kill(os.getpid(), signal.SIGTERM)
