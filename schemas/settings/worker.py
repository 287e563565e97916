"""Settings of `playpulse worker`."""

from typing import Annotated

from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import Section


class WorkerSettings(Section, frozen=True):
    processes: Annotated[
        int,
        Meta(ge=1, le=256),
        doc("How many processes one `worker` command runs. Each can use one core"),
    ] = 1
