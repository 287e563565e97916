"""Settings of webhook delivery."""

from schemas.settings.section import Section


class DeliverySettings(Section, frozen=True):
    pass
