"""Settings of how long data is kept."""

from schemas.settings.section import Section


class RetentionSettings(Section, frozen=True):
    pass
