"""Settings of the HTTP servers."""

from typing import Annotated

from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import Section


class WebSettings(Section, frozen=True):
    host: Annotated[str, doc("The address to listen on")] = "127.0.0.1"
    port: Annotated[
        Annotated[int, Meta(ge=0, le=65535)] | None,
        doc("The port: by default 8050 for the dashboard, 8060 the collector, 9464 a worker"),
    ] = None
    password: Annotated[str, doc("The dashboard's password. Empty means none")] = ""
    tokens: Annotated[
        tuple[Annotated[str, Meta(min_length=16)], ...],
        doc("Bearer tokens that the API accepts, each of 16 characters or more"),
    ] = ()
    allowed_hosts: Annotated[
        tuple[str, ...], doc("Further names by which a proxy may reach a dashboard on loopback")
    ] = ()
    query_seconds: Annotated[
        int, Meta(ge=1, le=3600), doc("The dashboard stops a query that runs for longer")
    ] = 30
    veteran_days: Annotated[
        int,
        Meta(ge=0, le=3650),
        doc(
            "A player with no `created` who appears in this many first days of the log is a "
            "veteran, not a new player. Give 0 if the log begins at the game's launch"
        ),
    ] = 7

    def __repr__(self) -> str:
        """Leaves out the password and the tokens."""
        return f"WebSettings(host={self.host!r}, port={self.port!r}, ...)"
