"""Settings of alerts and of the rules that raise them."""

from typing import Annotated, Literal

from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import NonNegative, Positive, Section, Share


class AlertSettings(Section, frozen=True):
    expiry_minutes: Annotated[Positive, doc("How long an alert is worth acting on")] = 60


class OutageSettings(Section, frozen=True):
    min_hours: Annotated[
        float, Meta(ge=2, le=1e6), doc("A shorter silence of a server is never an outage")
    ] = 6


class Rule(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether the rule raises alerts")] = True
    trigger: Annotated[Literal["churn_risk"], doc("What the rule listens to")] = "churn_risk"
    min_risk: Annotated[Share, doc("The least risk that raises an alert")] = 0.5
    max_absent_days: Annotated[NonNegative, doc("Players absent for longer are left alone")] = 7
    cooldown_days: Annotated[NonNegative, doc("The least time between a player's alerts")] = 14


DEFAULT_RULES = {"high_churn_risk": Rule()}
