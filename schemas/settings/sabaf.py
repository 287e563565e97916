"""Settings of sequence alignment."""

from typing import Annotated

from schemas.fields import doc
from schemas.settings.section import Section


class SabafSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
