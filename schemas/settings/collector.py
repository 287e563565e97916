"""Settings of the HTTP collector."""

from schemas.settings.section import Section


class CollectorSettings(Section, frozen=True):
    pass
