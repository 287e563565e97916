"""Settings of clusters and anomalies."""

from typing import Annotated

from schemas.fields import doc
from schemas.settings.section import Section


class AnomalySettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True


class ClusterSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
