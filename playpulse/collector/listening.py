"""The collector's socket."""

import ipaddress
import socket

from schemas.errors import PlaypulseError, SettingsError
from schemas.settings import Settings

DEFAULT_PORT = 8060


def listen(settings: Settings, port: int | None) -> socket.socket:
    """Off loopback it needs keys."""
    host = settings.web.host
    port = next(each for each in (port, settings.web.port, DEFAULT_PORT) if each is not None)
    try:
        loopback = ipaddress.ip_address(host).is_loopback
    except ValueError:
        loopback = host == "localhost"
    if not (loopback or settings.collector.api_keys):
        raise SettingsError(
            f"web.host is {host!r}, where anyone on the network could post events: "
            "set keys in PLAYPULSE_COLLECTOR_API_KEYS, or listen on 127.0.0.1"
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise PlaypulseError(
            f"cannot listen on {host}:{port} ({cause}): choose another web.host or --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
