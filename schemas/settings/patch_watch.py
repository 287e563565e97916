"""Settings of patch watch."""

from typing import Annotated

from schemas.fields import doc
from schemas.settings.section import Positive, Section


class PatchWatchSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
    build_tag: Annotated[str, doc("The tag that names the client's version")] = "build"
    platform_tag: Annotated[str, doc("The tag that names its platform")] = "platform"
    threshold: Annotated[
        Positive, doc("The evidence for a warning, as a natural log of the likelihood ratio")
    ] = 14
