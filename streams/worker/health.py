"""A worker's routes and its watchdog. They have threads, since a stuck event loop can't answer."""

import errno
import logging
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, Protocol
from wsgiref.simple_server import WSGIRequestHandler

from prometheus_client import CollectorRegistry, make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from schemas import metrics
from schemas.errors import PlaypulseError
from schemas.settings.web import WebSettings
from streams.forced_exit import exit_after

log = logging.getLogger(__name__)

DEFAULT_PORTS = range(9464, 9496)

Announce = Callable[[str, int], None]
"""Is told the host and the port, once they are listened on."""
Verdict = tuple[bool, str]
"""Whether all is well, and the words for it."""


class Vitals(Protocol):
    def stall(self) -> tuple[float, str]:
        """The longest that anything has gone without progress, in seconds, and what that is.

        Waiting for ClickHouse is not counted, since a restart would not end it.
        """

    def trouble(self) -> str:
        """Why rows are not being stored; empty if they are."""

    def ready(self) -> bool: ...


@contextmanager
def watching(
    vitals: Vitals, web: WebSettings, stall_seconds: float, listening: Announce
) -> Iterator[None]:
    """Serve the routes of this process, and end it if it stalls."""

    def check(path: str) -> Verdict:
        seconds, what = vitals.stall()
        if seconds > stall_seconds / 2:
            return False, f"no progress for {seconds:.0f} s in {what}"
        if trouble := vitals.trouble():
            return path == "/healthz", trouble
        if path == "/readyz" and not vitals.ready():
            return False, "joining the group, or loading partitions"
        return True, "ok"

    with serving(web, metrics.REGISTRY, check, listening):
        threading.Thread(target=_watch, args=[vitals, stall_seconds], daemon=True).start()
        yield


@contextmanager
def serving(
    web: WebSettings,
    registry: CollectorRegistry,
    check: Callable[[str], Verdict],
    listening: Announce,
) -> Iterator[None]:
    """Serve /metrics from the registry, and /healthz and /readyz from `check`."""
    serve_metrics = make_wsgi_app(registry)

    def route(request: dict[str, Any], respond: Any) -> Iterable[bytes]:
        path = request["PATH_INFO"]
        if path == "/metrics":
            return list(serve_metrics(request, respond))
        if path in ("/healthz", "/readyz"):
            well, text = check(path)
            status = HTTPStatus.OK if well else HTTPStatus.SERVICE_UNAVAILABLE
        else:
            status, text = HTTPStatus.NOT_FOUND, "a worker serves /metrics, /healthz and /readyz"
        respond(f"{status.value} {status.phrase}", [("Content-Type", "text/plain")])
        return [f"{text}\n".encode()]

    with _listen(web) as server:
        server.set_app(route)
        listening(web.host, server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def announce(host: str, port: int) -> None:
    log.info("Metrics and health are at http://%s:%d/metrics", host, port)


def give_up(reason: str, seconds: float = 0) -> None:
    """End the process after this long. The last checkpoint stands."""
    exit_after(seconds, 1, lambda: log.critical("Exiting: %s", reason))


def _watch(vitals: Vitals, stall_seconds: float) -> None:
    while (stall := vitals.stall())[0] < stall_seconds:
        time.sleep(0.25)
    give_up(f"no progress for {stall[0]:.0f} s (kafka.stall_seconds) in {stall[1]}")


class _Unlogged(WSGIRequestHandler):
    timeout = 10

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _listen(web: WebSettings) -> ThreadingWSGIServer:
    """Without `web.port`, the first free of a few ports, so that workers can share a machine."""

    class Server(ThreadingWSGIServer):
        address_family = socket.AF_INET6 if ":" in web.host else socket.AF_INET

    ports = DEFAULT_PORTS if web.port is None else [web.port]
    for port in ports:
        try:
            return Server((web.host, port), _Unlogged)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or port == ports[-1]:
                raise PlaypulseError(
                    f"cannot listen on {web.host}:{port} ({error.strerror}): "
                    "choose another web.host or web.port"
                ) from None
    raise AssertionError("unreachable")
