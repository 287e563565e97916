"""Settings of the HTTP servers."""

from typing import Annotated

from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import Section


class WebSettings(Section, frozen=True):
    host: Annotated[str, doc("The address to listen on")] = "127.0.0.1"
    port: Annotated[
        Annotated[int, Meta(ge=0, le=65535)] | None,
        doc("The dashboard's port (else 8050), or a worker's for metrics and health (else 9464)"),
    ] = None
